// SPDX-License-Identifier: GPL-2.0
/*
 * Copies registers and a piece of user stack into a sample, for user space to unwind
 * by tables. By then the process may be gone, so every word that could be a return
 * address is tied to its file now.
 */
#include "sample.h"

/* Nothing is mapped this low, and most words on a stack are small numbers. */
#define LOWEST_CODE SZ_4K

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

static void map_word(struct op_space *space, struct op_stack_copy *copy,
		     struct op_copy_mapping *mappings, unsigned long word)
{
	const struct op_place *place;
	unsigned int i;

	for (i = 0; i < copy->nr_mappings; i++) {
		if (word >= mappings[i].start && word < mappings[i].end)
			return;
	}
	place = op_locate(space, word);
	if (place->kind == OP_PLACE_CODE)
		add_mapping(copy, mappings, place);
}

static inline void consider_word(struct op_space *space, struct op_stack_copy *copy,
				 struct op_copy_mapping *mappings, u64 word)
{
	word &= op_user_address_mask();
	if (word >= LOWEST_CODE && word < op_user_limit() && word - copy->address >= copy->size)
		map_word(space, copy, mappings, word);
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
	struct op_copy_mapping *mappings;
	u8 *bytes = (u8 *)(copy + 1);
	struct op_user_frame own;
	size_t padded, at;

	op_user_frame(regs, &own);
	memset(copy, 0, sizeof(*copy));
	set_registers(copy, regs, resume ?: &own, resume);
	copy->size = copy_bytes(space, bytes, copy->address);
	padded = round_up(copy->size, 8);
	memset(bytes + copy->size, 0, padded - copy->size);

	/* The likeliest first, in case the list fills up. */
	mappings = (void *)(bytes + padded);
	consider_word(space, copy, mappings, copy->pc);
	consider_word(space, copy, mappings, own.lr);
	if (own.abi == OP_ABI_ARM || own.abi == OP_ABI_I386)
		for (at = 0; at < padded; at += sizeof(u32))
			consider_word(space, copy, mappings, *(u32 *)(bytes + at));
	else
		for (at = 0; at < padded; at += sizeof(u64))
			consider_word(space, copy, mappings, *(u64 *)(bytes + at));
	/* A few functions, such as vfork(), keep their return address in another register. */
	for (at = 0; at < ARRAY_SIZE(copy->regs); at++)
		consider_word(space, copy, mappings, copy->regs[at]);

	trace->sample->flags |= OP_SAMPLE_HAS_COPY;
	trace->copy_size = sizeof(*copy) + padded + copy->nr_mappings * sizeof(*mappings);
}
