// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a user task's frame pointers. The stack may hold anything, so each step
 * must move up it, read only ordinary memory, and return into code. Whether each
 * function really kept a frame pointer is for the report tools to check.
 */
#include "sample/fp_allowlist.h"
#include "sample/scratch.h"
#include "state/config.h"

/* Its number is the same everywhere, and its second argument is the size of a structure. */
#define CLONE3_CALL 435
#define LARGEST_CLONE3_SIZE 256

static inline bool needs_tables(const struct op_user_walk *walk, u64 cookie)
{
	/* Anonymous code has no tables to use. */
	return walk->method == OP_UNWIND_AUTO && !(cookie & OP_COOKIE_ANONYMOUS) &&
	       !op_fp_allowlist_has(cookie);
}

static struct op_user_walk *walk_of(struct op_record_reader *reader)
{
	return container_of(reader, struct op_user_walk, reader);
}

static bool read_pair(struct op_user_walk *walk, unsigned long address, unsigned long pair[2])
{
	u32 narrow[2];

	if (walk->reader.frame.abi->word_size == sizeof(long))
		return op_read_user(walk->space, pair, address, 2 * sizeof(long));
	if (!op_read_user(walk->space, narrow, address, sizeof(narrow)))
		return false;
	pair[0] = narrow[0];
	pair[1] = narrow[1];
	return true;
}

/* The bits of a return address that are neither a signature nor a choice of instruction set. */
static inline unsigned long address_bits(const struct op_user_abi *abi)
{
	return op_user_address_mask() & ~(unsigned long)abi->mode_mask;
}

/* An address within the call that returns to @address. */
static inline unsigned long call_site(const struct op_user_abi *abi, unsigned long address)
{
	return (address & address_bits(abi)) - 1;
}

static bool read_for_abi(struct op_record_reader *reader, void *to, unsigned long address,
			 size_t size)
{
	return op_read_user(walk_of(reader)->space, to, address, size);
}

static bool is_return_address(struct op_record_reader *reader, unsigned long address)
{
	unsigned long site = call_site(reader->frame.abi, address);

	return op_find_region(walk_of(reader)->space, site)->kind == OP_REGION_CODE;
}

/* Puts the return address that a call pushed in frame.lr. Returns its flags, or 0 for none. */
static noinline unsigned int read_top_of_stack(struct op_user_walk *walk)
{
	struct op_user_frame *frame = &walk->reader.frame;
	unsigned long *words = walk->reader.record;

	if (!read_pair(walk, frame->sp, words))
		return 0;
	/* Once the function has pushed its caller's frame pointer, that is the top word. */
	frame->lr = words[words[0] == frame->fp];
	return OP_FRAME_CANDIDATE | (words[0] == frame->fp ? OP_FRAME_SECOND_WORD : 0);
}

/*
 * A function that has made no frame record yet has its return address elsewhere. Adds that as a
 * candidate, and returns its cookie, or OP_COOKIE_NONE if there is none.
 */
static inline u64 add_candidate(struct op_user_walk *walk)
{
	const struct op_user_frame *frame = &walk->reader.frame;
	unsigned int flags = OP_FRAME_CANDIDATE;
	const struct op_region *region;
	unsigned long site;

	if (frame->abi->pushes_return_address)
		flags = read_top_of_stack(walk);
	if (!flags)
		return OP_COOKIE_NONE;
	site = call_site(frame->abi, frame->lr);
	region = op_find_region(walk->space, site);
	if (region->kind != OP_REGION_CODE || !op_trace_add_user(walk->trace, region, site, flags))
		return OP_COOKIE_NONE;
	return region->cookie;
}

/* Reads any frame record, where follow_records() cannot take its short cut. */
static noinline bool read_record(struct op_user_walk *walk, unsigned long fp, bool innermost)
{
	struct op_record_reader *reader = &walk->reader;

	reader->frame.fp = fp;
	if (!reader->frame.abi->read_record)
		return read_pair(walk, fp, reader->record);
	reader->read = read_for_abi;
	reader->is_return_address = is_return_address;
	return reader->frame.abi->read_record(reader, innermost);
}

/* How many addresses from the start of @region, which holds @fp, allow that short cut. */
static inline unsigned long record_starts(const struct op_user_walk *walk,
					  const struct op_region *region, unsigned long fp)
{
	if (!IS_ENABLED(CONFIG_64BIT) || walk->reader.frame.abi->word_size != sizeof(long) ||
	    region->kind != OP_REGION_DATA || op_would_fault(walk->space, fp))
		return 0;
	return region->size - sizeof(walk->reader.record) + 1;
}

/* Copies the stack from the record at @fp on, for tables to go where frame pointers cannot. */
static noinline enum op_stack_end hand_over(struct op_user_walk *walk, struct pt_regs *regs,
					    unsigned long fp, unsigned long saved_fp,
					    unsigned long return_address)
{
	struct op_user_frame *frame = &walk->reader.frame;

	frame->pc = return_address & op_user_address_mask();
	/* An ABI's own reader may have moved on, past a record that had no return address. */
	frame->sp = frame->abi->read_record ? frame->fp : fp;
	frame->fp = saved_fp;
	return op_copy_stack(walk->trace, walk->space, regs, frame);
}

/* The memory and the code of the last step are kept at hand, as the next is usually the same. */
static inline enum op_stack_end follow_records(struct op_user_walk *walk, struct pt_regs *regs)
{
	const struct op_user_abi *abi = walk->reader.frame.abi;
	const unsigned long site_mask = address_bits(abi), misalignment = abi->word_size - 1;
	const bool has_modes = abi->mode_mask;
	unsigned long lowest = walk->reader.frame.sp - abi->record_depth;
	/* From here on, this is the address of the record that the frame pointer leads to. */
	unsigned long fp = walk->reader.frame.fp - OP_RECORD_BELOW_FP, data = 0, data_size = 0;
	struct op_trace *trace = walk->trace;
	struct op_stream_frame *frames = trace->sample->frames, *next = frames + trace->nr_frames;
	struct op_stream_frame *const first = next, *const last = next + trace->room;
	unsigned long *const records = trace->records;
	enum op_stack_end end = OP_END_WHOLE;
	struct op_region code = {};
	bool sound = true;

	while (fp + OP_RECORD_BELOW_FP) {
		unsigned long record[2], site;

		if (unlikely(fp < lowest || fp & misalignment)) {
			end = OP_END_BAD_FRAME;
			break;
		}
		if (unlikely(fp - data >= data_size)) {
			const struct op_region *region = op_find_region(walk->space, fp);

			data = region->start;
			data_size = record_starts(walk, region, fp);
		}
		if (unlikely(fp - data >= data_size || !op_get_user_pair(record, fp))) {
			if (!read_record(walk, fp, next == first)) {
				end = OP_END_UNREADABLE;
				break;
			}
			record[0] = walk->reader.record[0];
			record[1] = walk->reader.record[1];
			/* The short cut may have faulted, and would again in this page. */
			data_size = 0;
		}
		site = (record[1] & site_mask) - 1;
		if (unlikely(site - code.start >= code.size)) {
			/* How a thread's outermost record may look. */
			if (!record[0] && !record[1])
				break;
			code = *op_find_region(walk->space, site);
			/* A leaf's short record has its caller's frame pointer in this word. */
			if (OP_RECORD_BELOW_FP && next == first && code.kind == OP_REGION_DATA) {
				lowest = fp + 1;
				fp = record[1] - OP_RECORD_BELOW_FP;
				code.size = 0;
				continue;
			}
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
		if (unlikely(has_modes)) {
			const struct op_user_abi *own = walk->reader.frame.abi;

			next[-1].offset |= (u64)walk->reader.flags << OP_OFFSET_BITS;
			walk->reader.flags = 0;
			/* Each instruction set keeps its frame pointer in a register of its own. */
			if (sound && (record[1] & own->mode_mask) != own->mode) {
				end = OP_END_NO_FRAME_POINTER;
				break;
			}
		}
		if (unlikely(!sound)) {
			trace->nr_frames = next - frames;
			return hand_over(walk, regs, fp, record[0], record[1]);
		}
		lowest = fp + 1;
		fp = record[0] - OP_RECORD_BELOW_FP;
	}
	trace->nr_frames = next - frames;
	return end;
}

/*
 * A task that clone() gave a stack of its own starts with its creator's other registers. Until
 * it has run a few instructions, its frame pointer and link register lead to that one's callers.
 */
static inline bool is_newborn(const struct op_user_walk *walk, struct pt_regs *regs)
{
	const struct op_user_frame *frame = &walk->reader.frame;
	struct op_user_call call = op_user_call(regs);

	if (call.result)
		return false;
	if (call.number == frame->abi->clone_call)
		return call.second_argument == frame->sp;
	/* The stack is not among clone3()'s registers, but a task that shares memory needs one. */
	return call.number == CLONE3_CALL && call.second_argument >= CLONE_ARGS_SIZE_VER0 &&
	       call.second_argument <= LARGEST_CLONE3_SIZE &&
	       atomic_read(&walk->space->mm->mm_users) > 1;
}

enum op_stack_end op_walk_user(struct op_trace *trace, struct op_address_space *space,
			       struct pt_regs *regs)
{
	struct op_user_walk *walk = &space->sampler->scratch->walk;
	unsigned int leaf_end = trace->nr_frames;
	u64 leaf = trace->sample->frames[leaf_end - 1].cookie;

	walk->trace = trace;
	walk->space = space;
	walk->method = READ_ONCE(op_active.unwind);
	walk->reader.flags = 0;
	op_user_frame(regs, &walk->reader.frame);
	if (!walk->reader.frame.abi)
		return OP_END_ARCHITECTURE;
	if (leaf == OP_COOKIE_BUSY)
		return OP_END_UNREADABLE;
	if (unlikely(is_newborn(walk, regs))) {
		trace->sample->flags |= OP_SAMPLE_UNWOUND;
		return OP_END_WHOLE;
	}

	if (!OP_HAS_FRAME_RECORDS && walk->method == OP_UNWIND_FP)
		return OP_END_NO_FRAME_POINTER;
	if (OP_HAS_FRAME_RECORDS && walk->method != OP_UNWIND_TABLES && !needs_tables(walk, leaf)) {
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
