// SPDX-License-Identifier: GPL-2.0
/* Reading an image's instructions, fast enough to do for every address that is sampled. */
#include "unwind/instruction.h"

#define MAX_FUNCTION_SIZE 65536
/* A shorter search is not worth remembering. */
#define LONG_SEARCH 1024

bool op_open_segment(const struct op_point *point, uint64_t address)
{
	struct op_text *text = point->text;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(op_binary_elf(point->binary), i, &segment); i++) {
		if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz)
			continue;
		text->start = segment.p_vaddr;
		text->bytes = op_binary_bytes(point->binary, text->start, &text->size);
		if (!text->bytes)
			text->size = 0;
		break;
	}
	return address - text->start < text->size;
}

bool op_decode(const struct op_point *point, uint64_t address, bool thumb,
	       struct op_instruction *instruction)
{
	size_t available;
	const uint8_t *bytes = op_text_at(point, address, &available);

	*instruction = (struct op_instruction){ .size = 4 };
	if (!bytes)
		return false;
	if (thumb)
		return op_decode_t32(bytes, available, address, instruction);
	if (available < 4)
		return false;
	if (point->machine->abi == OP_ABI_ARM64)
		op_decode_a64(op_word_at(bytes), address, instruction);
	else
		op_decode_a32(op_word_at(bytes), address, instruction);
	return true;
}

/* Lets through every instruction that stores lr, and few others. */
static inline bool may_store_link(enum op_abi abi, bool thumb, uint32_t word)
{
	if (abi == OP_ABI_ARM64)
		return op_bits(word, 5, 5) == 31 &&
		       (op_bits(word, 0, 5) == 30 || op_bits(word, 10, 5) == 30);
	if (!thumb)
		return op_bits(word, 16, 5) == OP_ARM_SP;
	return (word & 0xff00) == 0xb500 || (word & 0xe81f) == (0xe800 | OP_ARM_SP);
}

static uint64_t search_down(const struct op_point *point, uint64_t from, uint64_t floor,
			    struct op_instruction *store)
{
	const struct op_machine *machine = point->machine;
	const struct op_text *text = point->text;
	unsigned int step = point->thumb ? 2 : 4;

	for (uint64_t address = from - step; address >= floor && address < from; address -= step) {
		if (address - text->start + 4 <= text->size &&
		    may_store_link(machine->abi, point->thumb,
				   op_word_at(text->bytes + (address - text->start))) &&
		    op_decode(point, address, point->thumb, store) && store->action == OP_STORES &&
		    store->base == machine->sp && op_position_of(store, machine->lr) >= 0)
			return address;
	}
	return 0;
}

/* The remembered stretch that starts closest below @address. */
static struct op_stretch *stretch_below(const struct op_point *point, uint64_t address)
{
	struct op_stretch *best = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(point->text->stretches); i++) {
		struct op_stretch *stretch = &point->text->stretches[i];

		if (stretch->store && stretch->store < address && stretch->thumb == point->thumb &&
		    stretch->end + MAX_FUNCTION_SIZE > address &&
		    (!best || stretch->store > best->store))
			best = stretch;
	}
	return best;
}

uint64_t op_previous_link_store(const struct op_point *point, uint64_t from,
				struct op_instruction *store)
{
	struct op_stretch *known = stretch_below(point, from);
	struct op_text *text = point->text;
	uint64_t floor, found;
	size_t available;

	if (!op_text_at(point, from - 1, &available))
		return 0;
	floor = from - text->start > MAX_FUNCTION_SIZE ? from - MAX_FUNCTION_SIZE : text->start;
	found = search_down(point, from, known && known->end > floor ? known->end : floor, store);
	if (!found && known) {
		known->end = from > known->end ? from : known->end;
		return op_decode(point, known->store, point->thumb, store) ? known->store : 0;
	}
	if (found && from - found >= LONG_SEARCH)
		text->stretches[text->nr_searches++ % ARRAY_SIZE(text->stretches)] =
			(struct op_stretch){ found, from, point->thumb };
	return found;
}
