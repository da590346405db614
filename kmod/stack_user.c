// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a user task's frame pointers. The stack may hold anything, so each step
 * must move up it, read only ordinary memory, and return into code. Whether each
 * function really kept a frame pointer is for the report tools to check.
 */
#include <linux/mutex.h>

#include "sample.h"

static struct op_cookie_set trusted __read_mostly;
static DEFINE_MUTEX(trust_lock);

void op_trust(u64 cookie, bool trust)
{
	mutex_lock(&trust_lock);
	if (trust)
		op_cookie_set_add(&trusted, cookie);
	else
		op_cookie_set_remove(&trusted, cookie);
	mutex_unlock(&trust_lock);
}

void op_trust_reset(void)
{
	memset(&trusted, 0, sizeof(trusted));
}

struct walk {
	struct op_trace *trace;
	struct op_space *space;
	struct op_user_frame frame;
	unsigned int word_size;
	/* For the next frame. */
	unsigned int flags;
	enum op_unwind_method method;
};

static inline bool needs_tables(const struct walk *walk, u64 cookie)
{
	/* Anonymous code has no tables to use. */
	return walk->method == OP_UNWIND_AUTO && !(cookie & OP_COOKIE_ANONYMOUS) &&
	       !op_cookie_set_has(&trusted, cookie);
}

static inline bool is_readable(struct op_space *space, unsigned long address)
{
	const struct op_place *place = op_locate(space, address);

	/* An executable stack looks like anonymous code. */
	return place->kind == OP_PLACE_DATA ||
	       (place->kind == OP_PLACE_CODE && (place->cookie & OP_COOKIE_ANONYMOUS));
}

static __always_inline bool read_stack(struct op_space *space, void *to, unsigned long address,
				       size_t size)
{
	unsigned long last = address + size - 1;

	return is_readable(space, address) &&
	       (!((address ^ last) & PAGE_MASK) || is_readable(space, last)) &&
	       op_copy_from_user(to, address, size);
}

bool op_read_stack(struct op_space *space, void *to, unsigned long address, size_t size)
{
	return read_stack(space, to, address, size);
}

static inline bool read_pair(struct walk *walk, unsigned long address, unsigned long pair[2])
{
	u32 narrow[2];

	if (walk->word_size == sizeof(long))
		return read_stack(walk->space, pair, address, 2 * sizeof(long));
	if (!op_read_stack(walk->space, narrow, address, sizeof(narrow)))
		return false;
	pair[0] = narrow[0];
	pair[1] = narrow[1];
	return true;
}

/* An address within the call that returns to @address. */
static inline unsigned long call_site(const struct walk *walk, unsigned long address)
{
	if (walk->frame.abi == OP_ABI_ARM)
		address &= ~1UL;
	return (address & op_user_address_mask()) - 1;
}

static inline bool is_return_address(struct walk *walk, unsigned long address)
{
	return op_locate(walk->space, call_site(walk, address))->kind == OP_PLACE_CODE;
}

/*
 * 32-bit ARM has no one frame record. Around the word that fp points to, marked *:
 *   clang       *fp  lr
 *   gcc          fp *lr
 *   gcc, leaf   *fp
 *   APCS         fp  sp  lr *pc
 */
static bool read_arm_record(struct walk *walk, bool innermost, unsigned long record[2])
{
	unsigned long fp = walk->frame.fp;
	u32 words[5], *at = words + 3;

	if (!op_read_stack(walk->space, words, fp - 12, sizeof(words)))
		return false;
	record[0] = at[0];
	record[1] = at[1];
	if (walk->frame.thumb)
		return true;
	if (at[0] > fp && at[0] - fp < SZ_1M) {
		if (!innermost)
			return true;
		if (is_return_address(walk, at[1])) {
			walk->flags = OP_FRAME_SECOND_WORD;
			return true;
		}
		walk->frame.fp = at[0];
		return read_arm_record(walk, false, record);
	}
	if (at[-2] - fp - 4 <= 16 && is_return_address(walk, at[-1])) {
		record[0] = at[-3];
		record[1] = at[-1];
	} else if (is_return_address(walk, at[0])) {
		record[0] = at[-1];
		record[1] = at[0];
	}
	return true;
}

/* Returns the candidate's cookie, or OP_COOKIE_NONE if there is none. */
static u64 add_candidate(struct walk *walk)
{
	unsigned long words[2] = { walk->frame.lr }, site;
	unsigned int flags = OP_FRAME_CANDIDATE;
	const struct op_place *place;

	if (walk->frame.abi == OP_ABI_X86_64 || walk->frame.abi == OP_ABI_I386) {
		if (!read_pair(walk, walk->frame.sp, words))
			return OP_COOKIE_NONE;
		/* Between "push %rbp" and the move that follows, the top word is that value. */
		if (words[0] == walk->frame.fp) {
			words[0] = words[1];
			flags |= OP_FRAME_SECOND_WORD;
		}
	}
	site = call_site(walk, words[0]);
	place = op_locate(walk->space, site);
	if (place->kind != OP_PLACE_CODE || !op_trace_add_user(walk->trace, place, site, flags))
		return OP_COOKIE_NONE;
	return place->cookie;
}

static enum op_stack_end follow_records(struct walk *walk, struct pt_regs *regs)
{
	struct op_user_frame *frame = &walk->frame;
	bool innermost = true;

	for (; frame->fp; innermost = false) {
		const struct op_place *place;
		unsigned long record[2], site;

		if (frame->fp < frame->sp + !innermost || frame->fp & (walk->word_size - 1))
			return OP_END_BAD_FRAME;
		if (frame->abi == OP_ABI_ARM ? !read_arm_record(walk, innermost, record) :
					       !read_pair(walk, frame->fp, record))
			return OP_END_UNREADABLE;
		/* How a thread's outermost record may look. */
		if (!record[0] && !record[1])
			break;

		site = call_site(walk, record[1]);
		place = op_locate(walk->space, site);
		if (place->kind != OP_PLACE_CODE) {
			walk->space->cpu->stats[OP_STAT_BT_LOST_NO_MAPPING]++;
			return place->kind == OP_PLACE_BUSY ? OP_END_UNREADABLE : OP_END_BAD_FRAME;
		}
		if (!op_trace_add_user(walk->trace, place, site, walk->flags))
			return OP_END_DEPTH;
		walk->flags = 0;

		frame->pc = record[1] & op_user_address_mask();
		frame->sp = frame->fp;
		frame->fp = record[0];
		if (needs_tables(walk, place->cookie)) {
			op_copy_stack(walk->trace, walk->space, regs, frame);
			return OP_END_NO_UNWINDER;
		}
		/* ARM and Thumb code keep their frame pointers in different registers. */
		if (frame->abi == OP_ABI_ARM && (frame->pc & 1) != frame->thumb)
			return OP_END_NO_FRAME_POINTER;
	}
	return OP_END_WHOLE;
}

enum op_stack_end op_walk_user(struct op_trace *trace, struct op_space *space, struct pt_regs *regs)
{
	struct walk walk = { .trace = trace,
			     .space = space,
			     .method = READ_ONCE(op_active.unwind) };
	unsigned int leaf_end = trace->nr_frames;
	u64 leaf = trace->sample->frames[leaf_end - 1].cookie;

	op_user_frame(regs, &walk.frame);
	if (walk.frame.abi == OP_ABI_NONE)
		return OP_END_NO_UNWINDER;
	if (leaf == OP_COOKIE_BUSY || !op_user_memory_is_current(space->mm))
		return OP_END_UNREADABLE;
	walk.word_size = walk.frame.abi == OP_ABI_ARM || walk.frame.abi == OP_ABI_I386 ? 4 : 8;

	if (walk.method != OP_UNWIND_TABLES && !needs_tables(&walk, leaf)) {
		u64 candidate = add_candidate(&walk);

		if (candidate == OP_COOKIE_NONE || !needs_tables(&walk, candidate))
			return follow_records(&walk, regs);
		trace->nr_frames = leaf_end;
	}
	op_copy_stack(trace, space, regs, NULL);
	return OP_END_NO_UNWINDER;
}
