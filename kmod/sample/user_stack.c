// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a user task's frame pointers. The stack may hold anything, so each step
 * must move up it, read only ordinary memory, and return into code. Whether each
 * function really kept a frame pointer is for the report tools to check.
 */
#include "sample/fp_allowlist.h"
#include "sample/scratch.h"
#include "state/config.h"

/* On arm64, Go saves the frame pointer in the word below its stack pointer. */
#define GO_RECORD_DEPTH 8

static inline bool needs_tables(const struct op_user_walk *walk, u64 cookie)
{
	/* Anonymous code has no tables to use. */
	return walk->method == OP_UNWIND_AUTO && !(cookie & OP_COOKIE_ANONYMOUS) &&
	       !op_fp_allowlist_has(cookie);
}

static bool read_pair(struct op_user_walk *walk, unsigned long address, unsigned long pair[2])
{
	u32 narrow[2];

	if (walk->word_size == sizeof(long))
		return op_read_user(walk->space, pair, address, 2 * sizeof(long));
	if (!op_read_user(walk->space, narrow, address, sizeof(narrow)))
		return false;
	pair[0] = narrow[0];
	pair[1] = narrow[1];
	return true;
}

/* An address within the call that returns to @address. */
static inline unsigned long call_site(const struct op_user_walk *walk, unsigned long address)
{
	if (walk->frame.abi == OP_ABI_ARM)
		address &= ~1UL;
	return (address & op_user_address_mask()) - 1;
}

static noinline bool is_return_address(struct op_user_walk *walk, unsigned long address)
{
	return op_find_region(walk->space, call_site(walk, address))->kind == OP_REGION_CODE;
}

/*
 * 32-bit ARM has no one frame record. Around the word that fp points to, marked *:
 *   clang       *fp  lr
 *   gcc          fp *lr
 *   gcc, leaf   *fp
 *   APCS         fp  sp  lr *pc
 */
static noinline bool read_arm_record(struct op_user_walk *walk, bool innermost,
				     unsigned long record[2])
{
	unsigned long fp = walk->frame.fp;
	u32 words[5], *at = words + 3;

	if (!op_read_user(walk->space, words, fp - 12, sizeof(words)))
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

/* On x86, a return address that is not yet in a frame record is on top of the stack. */
static noinline unsigned int read_top_of_stack(struct op_user_walk *walk, unsigned long *address)
{
	unsigned long *words = walk->record;

	if (!read_pair(walk, walk->frame.sp, words))
		return 0;
	/* Between "push %rbp" and the move that follows, the top word is that value. */
	*address = words[words[0] == walk->frame.fp];
	return OP_FRAME_CANDIDATE | (words[0] == walk->frame.fp ? OP_FRAME_SECOND_WORD : 0);
}

/* Returns the candidate's cookie, or OP_COOKIE_NONE if there is none. */
static inline u64 add_candidate(struct op_user_walk *walk)
{
	unsigned int flags = OP_FRAME_CANDIDATE;
	const struct op_region *region;
	unsigned long site;

	if (IS_ENABLED(CONFIG_X86))
		flags = read_top_of_stack(walk, &walk->frame.lr);
	if (!flags)
		return OP_COOKIE_NONE;
	site = call_site(walk, walk->frame.lr);
	region = op_find_region(walk->space, site);
	if (region->kind != OP_REGION_CODE || !op_trace_add_user(walk->trace, region, site, flags))
		return OP_COOKIE_NONE;
	return region->cookie;
}

/* Reads any frame record, where follow_records() cannot take its short cut. */
static noinline bool read_record(struct op_user_walk *walk, unsigned long fp, bool innermost)
{
	walk->frame.fp = fp;
	return walk->frame.abi == OP_ABI_ARM ? read_arm_record(walk, innermost, walk->record) :
					       read_pair(walk, fp, walk->record);
}

/* How many addresses from the start of @region can hold a whole native record. */
static inline unsigned long record_starts(const struct op_user_walk *walk,
					  const struct op_region *region)
{
	if (!IS_ENABLED(CONFIG_64BIT) || walk->word_size != sizeof(long) ||
	    region->kind != OP_REGION_DATA)
		return 0;
	return region->size - sizeof(walk->record) + 1;
}

static noinline enum op_stack_end hand_over(struct op_user_walk *walk, struct pt_regs *regs,
					    unsigned long fp, unsigned long saved_fp,
					    unsigned long return_address)
{
	walk->frame.pc = return_address & op_user_address_mask();
	/* Past a leaf's record, read_arm_record() has moved on by itself. */
	walk->frame.sp = walk->frame.abi == OP_ABI_ARM ? walk->frame.fp : fp;
	walk->frame.fp = saved_fp;
	return op_copy_stack(walk->trace, walk->space, regs, &walk->frame);
}

/* The memory and the code of the last step are kept at hand, as the next is usually the same. */
static inline enum op_stack_end follow_records(struct op_user_walk *walk, struct pt_regs *regs)
{
	const bool arm = !IS_ENABLED(CONFIG_X86) && walk->frame.abi == OP_ABI_ARM;
	const unsigned long site_mask = op_user_address_mask() & ~(unsigned long)arm;
	const unsigned long misalignment = walk->word_size - 1;
	unsigned long lowest =
		walk->frame.sp - (walk->frame.abi == OP_ABI_ARM64 ? GO_RECORD_DEPTH : 0);
	unsigned long fp = walk->frame.fp, data = 0, data_size = 0;
	struct op_trace *trace = walk->trace;
	struct op_stream_frame *frames = trace->sample->frames, *next = frames + trace->nr_frames;
	struct op_stream_frame *const first = next, *const last = next + trace->room;
	unsigned long *const records = trace->records;
	enum op_stack_end end = OP_END_WHOLE;
	struct op_region code = {};
	bool sound = true;

	while (fp) {
		unsigned long record[2], site;

		if (unlikely(fp < lowest || fp & misalignment)) {
			end = OP_END_BAD_FRAME;
			break;
		}
		if (unlikely(fp - data >= data_size)) {
			const struct op_region *region = op_find_region(walk->space, fp);

			data = region->start;
			data_size = record_starts(walk, region);
		}
		if (unlikely(fp - data >= data_size || !op_get_user_pair(record, fp))) {
			if (!read_record(walk, fp, next == first)) {
				end = OP_END_UNREADABLE;
				break;
			}
			record[0] = walk->record[0];
			record[1] = walk->record[1];
		}
		site = (record[1] & site_mask) - 1;
		if (unlikely(site - code.start >= code.size)) {
			/* How a thread's outermost record may look. */
			if (!record[0] && !record[1])
				break;
			code = *op_find_region(walk->space, site);
			if (code.kind != OP_REGION_CODE) {
				walk->space->sampler->stats[OP_STAT_BT_LOST_NO_MAPPING]++;
				end = code.kind == OP_REGION_BUSY ? OP_END_UNREADABLE :
								    OP_END_BAD_FRAME;
				break;
			}
			sound = !needs_tables(walk, code.cookie);
		}
		if (unlikely(next == last)) {
			end = OP_END_DEPTH;
			break;
		}
		if (unlikely(records))
			records[next - frames] = fp;
		*next++ =
			(struct op_stream_frame){ code.cookie, code.offset + (site - code.start) };
		if (unlikely(arm)) {
			next[-1].offset |= (u64)walk->flags << OP_OFFSET_BITS;
			walk->flags = 0;
			/* ARM and Thumb code keep their frame pointers in different registers. */
			if (sound && (record[1] & 1) != walk->frame.thumb) {
				end = OP_END_NO_FRAME_POINTER;
				break;
			}
		}
		if (unlikely(!sound)) {
			trace->nr_frames = next - frames;
			return hand_over(walk, regs, fp, record[0], record[1]);
		}
		lowest = fp + 1;
		fp = record[0];
	}
	trace->nr_frames = next - frames;
	return end;
}

enum op_stack_end op_walk_user(struct op_trace *trace, struct op_address_space *space,
			       struct pt_regs *regs)
{
	struct op_user_walk *walk = &space->sampler->scratch->walk;
	unsigned int leaf_end = trace->nr_frames;
	u64 leaf = trace->sample->frames[leaf_end - 1].cookie;

	walk->trace = trace;
	walk->space = space;
	walk->flags = 0;
	walk->method = READ_ONCE(op_active.unwind);
	op_user_frame(regs, &walk->frame);
	if (walk->frame.abi == OP_ABI_NONE)
		return OP_END_NO_UNWINDER;
	if (leaf == OP_COOKIE_BUSY)
		return OP_END_UNREADABLE;
	walk->word_size = walk->frame.abi == OP_ABI_ARM || walk->frame.abi == OP_ABI_I386 ? 4 : 8;

	if (walk->method != OP_UNWIND_TABLES && !needs_tables(walk, leaf)) {
		u64 candidate = add_candidate(walk);

		if (candidate == OP_COOKIE_NONE || !needs_tables(walk, candidate)) {
			enum op_stack_end end;

			pagefault_disable();
			end = follow_records(walk, regs);
			pagefault_enable();
			return end;
		}
		trace->nr_frames = leaf_end;
	}
	return op_copy_stack(trace, space, regs, NULL);
}
