// SPDX-License-Identifier: GPL-2.0
/*
 * Copies registers and a piece of user stack into a sample, for user space to unwind
 * by tables. By then the process may be gone, so every word that could be a return
 * address is tied to its file now: by listing all of its code, or by scanning the words.
 */
#include <linux/hash.h>
#include <linux/jiffies.h>

#include "buffer/ring.h"
#include "images/cookie.h"
#include "sample/scratch.h"
#include "sample/task.h"
#include "state/config.h"

#define REMEMBERED_JIFFIES 32
/* Passing one mapping costs about as much as scanning this many bytes. */
#define BYTES_A_MAPPING 64
/* And where each look-up is by mapping, those of a scan cost about as much as this many. */
#define MAPPINGS_A_SCAN 48

static size_t copy_bytes(struct op_address_space *space, u8 *to, unsigned long from)
{
	unsigned long top = space->mm->start_stack;
	size_t size = op_active.copy_size, done = 0, copied = 0;

	/* Above the main thread's first frame lie only its arguments and environment. */
	if (from <= top && top - from < size)
		size = round_up(top - from + 1, 8);
	while (done < size) {
		size_t piece = min_t(size_t, size - done, PAGE_SIZE - offset_in_page(from + done));

		if (!op_is_readable(space, from + done))
			break;
		/* A large array leaves pages that were never touched, with its callers above them. */
		if (likely(op_read_user_page(space, to + done, from + done, piece))) {
			if (unlikely(copied < done))
				memset(to + copied, OP_COPY_FILLER, done - copied);
			copied = done + piece;
		}
		done += piece;
	}
	return copied;
}

static const struct op_copy_mapping *add_mapping(struct op_stack_copy *copy,
						 struct op_copy_mapping *mappings,
						 const struct op_region *region)
{
	struct op_copy_mapping *mapping = mappings + copy->nr_mappings;
	u64 end = (u64)region->start + region->size;

	/* Pages of one segment differ from their offsets by the same amount. */
	while (mapping-- > mappings) {
		if (mapping->cookie != region->cookie || (region->cookie & OP_COOKIE_ANONYMOUS) ||
		    mapping->start - mapping->offset != region->start - region->offset)
			continue;
		if (region->start < mapping->start) {
			mapping->start = region->start;
			mapping->offset = region->offset;
		}
		mapping->end = max(mapping->end, end);
		return mapping;
	}
	if (copy->nr_mappings == OP_MAX_COPY_MAPPINGS)
		return NULL;
	mapping = &mappings[copy->nr_mappings++];
	*mapping = (struct op_copy_mapping){ region->start, end, region->cookie, region->offset };
	return mapping;
}

struct scan {
	struct op_address_space *space;
	struct op_stack_copy *copy;
	struct op_copy_mapping *mappings;
	struct op_not_code *known;
	const struct op_user_abi *abi;
};

/* Another address space, a new executable mapping or a few ticks make all of it stale. */
static struct op_not_code *recall(struct op_address_space *space)
{
	struct op_not_code *known = &space->sampler->scratch->not_code;
	unsigned long salt = op_memory_key(space->task, space->mm) + READ_ONCE(space->mm->exec_vm) +
			     (jiffies / REMEMBERED_JIFFIES << 20);
	const struct op_region *bottom;

	salt *= GOLDEN_RATIO_PRIME;
	if (known->salt != salt) {
		bottom = op_find_region(space, 0);
		known->salt = salt;
		known->lowest = bottom->kind == OP_REGION_CODE ? 0 : bottom->size;
		known->size = 0;
		known->must_scan = false;
		known->list.count = 0;
	}
	return known;
}

/* Returns the mapping that holds @word, if it is code. */
static noinline const struct op_copy_mapping *map_word(const struct scan *scan, unsigned long word)
{
	const struct op_copy_mapping *mapping = scan->mappings + scan->copy->nr_mappings;
	struct op_not_code *known = scan->known;
	const struct op_region *region;

	if (word - known->start < known->size || word >= op_user_limit())
		return NULL;
	while (mapping-- > scan->mappings) {
		if (word >= mapping->start && word < mapping->end)
			return mapping;
	}
	region = op_find_region(scan->space, word);
	if (region->kind == OP_REGION_CODE)
		return add_mapping(scan->copy, scan->mappings, region);
	if (region->kind == OP_REGION_BUSY)
		return NULL;
	known->pages[(word >> PAGE_SHIFT) % OP_NOT_CODE_PAGES] = known->salt ^ word >> PAGE_SHIFT;
	if (region->size > known->size) {
		known->start = region->start;
		known->size = region->size;
	}
	return NULL;
}

/* This loop is most of the cost of a copy, so the likeliest rejections come first. */
static __always_inline void scan_words(const struct scan *scan, const void *words, size_t size,
				       size_t word_size)
{
	const unsigned long lowest = scan->known->lowest, salt = scan->known->salt;
	const unsigned long mask = op_user_address_mask(), *pages = scan->known->pages;
	unsigned long code_start = 0, code_size = 0;
	const void *end = words + size;

	while (words < end) {
		unsigned long word = word_size == sizeof(u32) ? *(u32 *)words : *(u64 *)words;
		const struct op_copy_mapping *mapping;

		words += word_size;
		word &= mask;
		if (likely(word < lowest))
			continue;
		if (pages[(word >> PAGE_SHIFT) % OP_NOT_CODE_PAGES] ==
			    (salt ^ word >> PAGE_SHIFT) ||
		    word - code_start < code_size)
			continue;
		if (word & scan->abi->code_misalignment)
			continue;
		mapping = map_word(scan, word);
		if (mapping) {
			code_start = mapping->start;
			code_size = mapping->end - mapping->start;
		}
	}
}

static noinline void scan_narrow(const struct scan *scan, const void *words, size_t size)
{
	scan_words(scan, words, size, sizeof(u32));
}

static noinline void scan_wide(const struct scan *scan, const void *words, size_t size)
{
	scan_words(scan, words, size, sizeof(u64));
}

static bool list_if_cheaper(const struct scan *scan, size_t size)
{
	struct op_address_space *space = scan->space;
	int worth = size / BYTES_A_MAPPING + (space->locked ? MAPPINGS_A_SCAN : 0);

	if (scan->known->must_scan || READ_ONCE(space->mm->map_count) > worth)
		return false;
	scan->copy->nr_mappings = op_list_code(space, scan->mappings, &scan->known->list);
	/* A lock that was busy will be free for the next sample. */
	scan->known->must_scan = !scan->copy->nr_mappings && space->locked;
	return scan->copy->nr_mappings;
}

static void set_registers(struct op_stack_copy *copy, struct pt_regs *regs,
			  const struct op_user_frame *frame, bool continues)
{
	copy->abi = frame->abi->id;
	copy->pc = frame->pc;
	copy->address = frame->sp;
	copy->flags = frame->abi->copy_flags | (continues ? OP_COPY_CONTINUES : 0);
	if (!continues) {
		op_dwarf_registers(regs, copy->regs);
		return;
	}
	copy->regs[frame->abi->sp_register] = frame->sp;
	copy->regs[frame->abi->fp_register] = frame->fp;
}

/* Returns the size of what it wrote at @copy. */
static size_t write_copy(struct op_stack_copy *copy, struct op_address_space *space,
			 struct pt_regs *regs, const struct op_user_frame *resume)
{
	struct scan scan = { space, copy, NULL, recall(space), op_user_abi(regs) };
	u8 *bytes = (u8 *)(copy + 1);
	struct op_user_frame own;
	size_t padded;
	bool listed;

	op_user_frame(regs, &own);
	memset(copy, 0, sizeof(*copy));
	set_registers(copy, regs, resume ?: &own, resume);
	copy->size = copy_bytes(space, bytes, copy->address);
	padded = round_up(copy->size, 8);
	memset(bytes + copy->size, 0, padded - copy->size);

	scan.mappings = (void *)(bytes + padded);
	listed = list_if_cheaper(&scan, padded);
	/* The likeliest first, in case the list fills up. */
	map_word(&scan, copy->pc);
	map_word(&scan, own.lr & op_user_address_mask());
	if (!listed && own.abi->word_size == sizeof(u32))
		scan_narrow(&scan, bytes, padded);
	else if (!listed)
		scan_wide(&scan, bytes, padded);
	/* A few functions, such as vfork(), keep their return address in another register. */
	if (!listed && !resume)
		scan_wide(&scan, copy->regs, sizeof(copy->regs));

	return sizeof(*copy) + padded + copy->nr_mappings * sizeof(*scan.mappings);
}

enum op_stack_end op_copy_stack(struct op_trace *trace, struct op_address_space *space,
				struct pt_regs *regs, const struct op_user_frame *resume)
{
	struct op_record *attachment = (void *)(trace->sample->frames + trace->nr_frames);
	const struct op_ring *ring = &space->sampler->ring;

	/* The rest of the ring is for samples, which matter more than their callers. */
	if (unlikely(op_ring_fill(ring) >= ring->copy_level))
		return OP_END_UNWINDER_BUSY;
	trace->copy_size =
		sizeof(*attachment) + write_copy((void *)(attachment + 1), space, regs, resume);
	*attachment = (struct op_record){ trace->copy_size, OP_ATTACHMENT_STACK_COPY };
	return OP_END_NO_UNWINDER;
}
