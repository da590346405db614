// SPDX-License-Identifier: GPL-2.0
/*
 * Copies registers and a piece of user stack into a sample, for user space to unwind
 * by tables. By then the process may be gone, so every word that could be a return
 * address is tied to its file now.
 */
#include <linux/hash.h>
#include <linux/jiffies.h>

#include "sample.h"

/* Nothing is mapped this low, and most words on a stack are small numbers. */
#define LOWEST_CODE SZ_4K

/*
 * Most of the rest point at data, in the same few pages as last time. A stale entry
 * can only cut a stack: what is code is looked up afresh for every sample.
 */
#define NR_REMEMBERED 128
#define REMEMBERED_JIFFIES 16
static DEFINE_PER_CPU(unsigned long[NR_REMEMBERED], not_code);

/* DWARF numbers. */
static const struct {
	u8 sp, fp;
} register_numbers[] = {
	[OP_ABI_ARM64] = { 31, 29 },
	[OP_ABI_ARM] = { 13, 11 },
	[OP_ABI_X86_64] = { 7, 6 },
	[OP_ABI_I386] = { 4, 5 },
};

#define THUMB_FRAME_REGISTER 7

static size_t copy_bytes(struct op_space *space, u8 *to, unsigned long from)
{
	unsigned long top = space->mm->start_stack;
	size_t size = op_active.copy_size, done = 0;

	/* Above the main thread's first frame lie only its arguments and environment. */
	if (from <= top && top - from < size)
		size = round_up(top - from + 1, 8);
	while (done < size) {
		size_t piece = min_t(size_t, size - done, PAGE_SIZE - offset_in_page(from + done));

		if (!op_read_stack(space, to + done, from + done, piece))
			break;
		done += piece;
	}
	return done;
}

static void add_mapping(struct op_stack_copy *copy, struct op_copy_mapping *mappings,
			const struct op_place *place)
{
	struct op_copy_mapping *mapping = mappings + copy->nr_mappings;
	u64 end = (u64)place->start + place->size;

	/* Pages of one segment differ from their offsets by the same amount. */
	while (mapping-- > mappings) {
		if (mapping->cookie != place->cookie || (place->cookie & OP_COOKIE_ANONYMOUS) ||
		    mapping->start - mapping->offset != place->start - place->offset)
			continue;
		if (place->start < mapping->start) {
			mapping->start = place->start;
			mapping->offset = place->offset;
		}
		mapping->end = max(mapping->end, end);
		return;
	}
	if (copy->nr_mappings < OP_MAX_COPY_MAPPINGS)
		mappings[copy->nr_mappings++] =
			(struct op_copy_mapping){ place->start, end, place->cookie, place->offset };
}

struct scan {
	struct op_space *space;
	struct op_stack_copy *copy;
	struct op_copy_mapping *mappings;
	unsigned long *not_code;
	unsigned long salt;
};

/* Another address space, a new executable mapping or a few ticks make every entry stale. */
static unsigned long make_salt(struct mm_struct *mm)
{
	return ((unsigned long)mm + READ_ONCE(mm->exec_vm) + (jiffies / REMEMBERED_JIFFIES << 20)) *
	       GOLDEN_RATIO_PRIME;
}

static noinline void map_word(const struct scan *scan, unsigned long word, unsigned long *entry)
{
	const struct op_copy_mapping *mapping = scan->mappings + scan->copy->nr_mappings;
	const struct op_place *place;

	while (mapping-- > scan->mappings) {
		if (word >= mapping->start && word < mapping->end)
			return;
	}
	place = op_locate(scan->space, word);
	if (place->kind == OP_PLACE_CODE)
		add_mapping(scan->copy, scan->mappings, place);
	else if (place->kind != OP_PLACE_BUSY)
		*entry = scan->salt ^ word >> PAGE_SHIFT;
}

static __always_inline void consider_word(const struct scan *scan, unsigned long word)
{
	unsigned long *entry;

	word &= op_user_address_mask();
	if (word - LOWEST_CODE >= op_user_limit() - LOWEST_CODE)
		return;
	entry = &scan->not_code[(word >> PAGE_SHIFT) % NR_REMEMBERED];
	if (*entry != (scan->salt ^ word >> PAGE_SHIFT))
		map_word(scan, word, entry);
}

static __always_inline void consider_words(const struct scan *scan, const void *words, size_t size,
					   size_t word_size)
{
	const void *end = words + size;

	for (; words < end; words += word_size)
		consider_word(scan, word_size == sizeof(u32) ? *(u32 *)words : *(u64 *)words);
}

static void set_registers(struct op_stack_copy *copy, struct pt_regs *regs,
			  const struct op_user_frame *frame, bool continues)
{
	bool thumb = frame->abi == OP_ABI_ARM && frame->thumb;

	copy->abi = frame->abi;
	copy->pc = frame->pc;
	copy->address = frame->sp;
	copy->flags = (thumb ? OP_COPY_THUMB : 0) | (continues ? OP_COPY_CONTINUES : 0);
	if (!continues) {
		op_dwarf_registers(regs, copy->regs);
		return;
	}
	copy->regs[register_numbers[frame->abi].sp] = frame->sp;
	copy->regs[thumb ? THUMB_FRAME_REGISTER : register_numbers[frame->abi].fp] = frame->fp;
}

void op_copy_stack(struct op_trace *trace, struct op_space *space, struct pt_regs *regs,
		   const struct op_user_frame *resume)
{
	struct op_stack_copy *copy = (void *)(trace->sample->frames + trace->nr_frames);
	struct scan scan = { space, copy, NULL, *this_cpu_ptr(&not_code), make_salt(space->mm) };
	u8 *bytes = (u8 *)(copy + 1);
	struct op_user_frame own;
	size_t padded;

	op_user_frame(regs, &own);
	memset(copy, 0, sizeof(*copy));
	set_registers(copy, regs, resume ?: &own, resume);
	copy->size = copy_bytes(space, bytes, copy->address);
	padded = round_up(copy->size, 8);
	memset(bytes + copy->size, 0, padded - copy->size);

	/* The likeliest first, in case the list fills up. */
	scan.mappings = (void *)(bytes + padded);
	consider_word(&scan, copy->pc);
	consider_word(&scan, own.lr);
	if (own.abi == OP_ABI_ARM || own.abi == OP_ABI_I386)
		consider_words(&scan, bytes, padded, sizeof(u32));
	else
		consider_words(&scan, bytes, padded, sizeof(u64));
	/* A few functions, such as vfork(), keep their return address in another register. */
	if (!resume)
		consider_words(&scan, copy->regs, sizeof(copy->regs), sizeof(u64));

	trace->sample->flags |= OP_SAMPLE_HAS_COPY;
	trace->copy_size = sizeof(*copy) + padded + copy->nr_mappings * sizeof(*scan.mappings);
}
