// SPDX-License-Identifier: GPL-2.0
/* Finds where a function begins to make its frame, with or without a symbol. */
#include <string.h>

#include "unwind/follow.h"
#include "unwind/prologue.h"

#define MAX_LEAD_IN 8
#define MAX_SAVES_BYTES 128

/* A prologue may make room, or push other registers, shortly before it saves lr. */
static uint64_t start_of_prologue(const struct op_point *point, uint64_t link_store)
{
	unsigned int step = op_alignment_at(point);
	struct op_instruction earlier;
	uint64_t start = link_store;

	for (uint64_t at = link_store - step; start - at <= 4 * MAX_LEAD_IN; at -= step) {
		if (!op_decode(point, at, point->compact, &earlier) || earlier.action > OP_STORES ||
		    op_stack_step(&earlier, point->isa->sp) > 0)
			break;
		if (op_stack_step(&earlier, point->isa->sp) < 0)
			start = at;
	}
	return start;
}

/* Where sp was moved to make room for the store at @link_store, which may be that itself; or 0. */
static uint64_t find_room_making(const struct op_point *point, uint64_t link_store)
{
	struct op_instruction earlier;

	for (uint64_t at = link_store; link_store - at <= MAX_SAVES_BYTES;
	     at -= op_alignment_at(point)) {
		if (op_decode(point, at, point->compact, &earlier) &&
		    op_stack_step(&earlier, point->isa->sp) && op_starts_instruction(point, at))
			return op_stack_step(&earlier, point->isa->sp) < 0 ? at : 0;
	}
	return 0;
}

/* A constant can look like a push. */
static bool is_constant(const struct op_point *point, uint64_t address)
{
	struct op_point word = *point;

	word.resume = address & ~3ULL;
	return point->isa->is_literal_pool && point->isa->is_literal_pool(&word);
}

/* The store of lr that @point is about to run into; or 0. */
static uint64_t next_link_store(const struct op_point *point)
{
	struct op_instruction next;

	for (uint64_t at = point->resume; at - point->resume < MAX_SAVES_BYTES; at += next.size) {
		if (!op_decode(point, at, point->compact, &next) || next.action > OP_STORES)
			break;
		if (next.action == OP_STORES && next.base == point->isa->sp &&
		    op_position_of(&next, point->isa->lr) >= 0)
			return at;
	}
	return 0;
}

static enum op_finding search_from_room_making(const struct op_point *point, struct op_rule *rule)
{
	uint64_t at = point->in_call ? 0 : next_link_store(point);
	uint64_t start = at ? find_room_making(point, at) : 0;
	struct op_instruction store;

	if (start >= point->resume) {
		*rule = op_entry_rule(point->isa);
		return OP_FOUND_RULE;
	}
	/* A large function also uses lr for its own values, and spills those. */
	for (at = point->resume; !start && (at = op_previous_link_store(point, at, &store));)
		start = find_room_making(point, at);
	return start ? op_rule_from_start(point, start, rule) : OP_FOUND_NOTHING;
}

enum op_finding op_rule_from_prologue(const struct op_point *point, struct op_rule *rule)
{
	const struct op_symbol *symbol = op_binary_symbol(point->binary, op_point_address(point));
	struct op_instruction store;
	uint64_t at = point->resume;

	/* The part of a function that gcc moves away is entered with the frame already made. */
	if (symbol)
		return strstr(symbol->name, ".cold") ?
			       OP_FOUND_NOTHING :
			       op_rule_from_start(point, symbol->address, rule);
	if (point->isa->makes_room_first)
		return search_from_room_making(point, rule);
	do
		at = op_previous_link_store(point, at, &store);
	while (at && point->isa->pushes_link && (!store.step || is_constant(point, at)));
	/* The rule counts from the entry's sp, so the first change to that must be found. */
	if (at && !store.step)
		at = find_room_making(point, at);
	return at ? op_rule_from_start(point, start_of_prologue(point, at), rule) :
		    OP_FOUND_NOTHING;
}
