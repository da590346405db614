// SPDX-License-Identifier: GPL-2.0
/* Decoding the instructions around an address, and searching them. */
#include "arch/instruction.h"

#define BODY_LOOKAHEAD 32
#define MAX_PAIRS 64
#define MAX_FUNCTION_SIZE 65536
/* A shorter search is not worth remembering. */
#define LONG_SEARCH 1024

bool op_decode(const struct op_point *point, uint64_t address, bool compact,
	       struct op_instruction *instruction)
{
	size_t available;
	const uint8_t *bytes = op_text_at(point, address, &available);

	/* Not by an initialiser, which calls memset() on 32-bit ARM. */
	instruction->action = OP_DOES_NOTHING;
	instruction->size = 4;
	instruction->conditional = instruction->annuls = false;
	instruction->governs = instruction->delay_slot = 0;
	instruction->base = instruction->nr_registers = 0;
	instruction->registers[0] = 0;
	instruction->offset = instruction->step = 0;
	instruction->target = 0;
	return bytes && point->isa->decode(bytes, available, address, compact, instruction);
}

/* A halfword that cannot begin a pair ends an instruction, so count back to one of those. */
bool op_starts_instruction(const struct op_point *point, uint64_t address)
{
	bool (*may_begin_pair)(const uint8_t *) = point->isa->may_begin_pair[point->compact];
	size_t available, count = 0;
	const uint8_t *bytes;

	while (may_begin_pair && count < MAX_PAIRS &&
	       (bytes = op_text_at(point, address - 2 * (count + 1), &available)) &&
	       available >= 2 && may_begin_pair(bytes))
		count++;
	return count % 2 == 0;
}

/* The remembered stretch that starts closest below @address. */
static struct op_stretch *stretch_below(const struct op_point *point, uint64_t address)
{
	struct op_stretch *best = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(point->text->stretches); i++) {
		struct op_stretch *stretch = &point->text->stretches[i];

		if (stretch->store && stretch->store < address &&
		    stretch->compact == point->compact &&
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
	found = point->isa->find_link_store(
		point, from, known && known->end > floor ? known->end : floor, store);
	if (!found && known) {
		known->end = from > known->end ? from : known->end;
		return op_decode(point, known->store, point->compact, store) ? known->store : 0;
	}
	if (found && from - found >= LONG_SEARCH)
		text->stretches[text->nr_searches++ % ARRAY_SIZE(text->stretches)] =
			(struct op_stretch){ found, from, point->compact };
	return found;
}

bool op_follows_decoded_call(const struct op_point *point)
{
	unsigned int step = op_alignment_at(point);
	struct op_instruction call;

	if (point->resume & (step - 1))
		return false;
	for (size_t size = step; size <= point->isa->longest_call; size += step) {
		if (op_decode(point, point->resume - size, point->compact, &call) &&
		    call.action == OP_CALLS && call.size == size &&
		    op_starts_instruction(point, point->resume - size))
			return true;
	}
	return false;
}

enum op_callee op_find_decoded_callee(const struct op_point *point, uint64_t address)
{
	struct op_instruction call, first;

	if (address % op_alignment_at(point) || !op_decode(point, address, point->compact, &call) ||
	    call.action != OP_CALLS || !op_starts_instruction(point, address))
		return OP_CALLEE_NONE;
	return call.target && op_decode(point, call.target & ~1ULL, call.target & 1, &first) &&
			       first.action == OP_JUMPS && first.base == point->isa->lr ?
		       OP_CALLEE_EMPTY :
		       OP_CALLEE_OTHER;
}

bool op_is_in_body(const struct op_point *point)
{
	uint8_t sp = point->isa->sp;
	struct op_instruction next;
	uint64_t address = point->resume;

	for (int i = 0; i < BODY_LOOKAHEAD; i++, address += next.size) {
		if (!op_decode(point, address, point->compact, &next))
			return false;
		if (next.action == OP_CALLS || (next.action == OP_BRANCHES && next.conditional))
			return true;
		if (next.action > OP_STORES || op_stack_step(&next, sp) ||
		    op_position_of(&next, point->isa->lr) >= 0 ||
		    (next.action == OP_ADDS && next.registers[0] == sp))
			return false;
	}
	return true;
}
