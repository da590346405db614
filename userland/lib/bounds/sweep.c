// SPDX-License-Identifier: GPL-2.0
/*
 * Finds functions by one pass over the instructions, whatever their set. A function can
 * start only where control cannot fall through. Such a place is a start if it is called, or
 * if no function's own branch leads to it or over it.
 */
#include <stdlib.h>

#include "arch/instruction.h"
#include "bounds/internal.h"

#define MAX_PROLOGUE_INSTRUCTIONS 16

struct branch {
	uint32_t from;
	uint32_t to;
	/* It is unconditional, so it may be a tail call; and it follows an epilogue, so it is. */
	bool may_leave;
	bool leaves;
};

struct sweep {
	const struct op_section *section;
	struct branch *branches;
	size_t nr_branches;
	size_t at;
	bool compact;
	/* What the last instruction has for the next one. */
	uint8_t marks;
	uint8_t governed;
	bool frame_is_gone;
};

static bool decode(const struct op_section *section, size_t at, bool compact,
		   struct op_instruction *instruction)
{
	*instruction = (struct op_instruction){ .size = 4 };
	return at < section->size &&
	       section->isa->decode(section->bytes + at, section->size - at, section->address + at,
				    compact, instruction);
}

static bool pops_link(const struct op_isa *isa, const struct op_instruction *instruction)
{
	return instruction->action == OP_LOADS && instruction->base == isa->sp &&
	       instruction->step && op_position_of(instruction, isa->lr) >= 0;
}

static bool ends_flow(const struct op_isa *isa, const struct op_instruction *instruction)
{
	return instruction->action > OP_CALLS ||
	       (instruction->action == OP_LOADS && op_transfers_pc(isa, instruction));
}

static void add_branch(struct sweep *sweep, uint64_t to, bool may_leave)
{
	if (to < sweep->section->size)
		*op_append(sweep->branches, sweep->nr_branches) =
			(struct branch){ sweep->at, to, may_leave,
					 may_leave && sweep->frame_is_gone };
}

static void note_targets(struct sweep *sweep, const struct op_instruction *instruction,
			 bool conditional)
{
	const struct op_section *section = sweep->section;
	uint64_t target = instruction->target & ~1ULL;
	size_t furthest_case = 0;

	if (section->isa->mark_data)
		furthest_case = section->isa->mark_data(section, sweep->at, sweep->compact);
	if (furthest_case)
		add_branch(sweep, furthest_case, false);
	else if (instruction->action == OP_BRANCHES)
		add_branch(sweep, target - section->address, !conditional);
	else if (instruction->action == OP_CALLS && target)
		op_mark(section, target,
			OP_MARK_CALLED | (instruction->target & 1 ? OP_MARK_COMPACT : 0));
}

static void take_instruction(struct sweep *sweep, const struct op_instruction *instruction)
{
	const struct op_isa *isa = sweep->section->isa;
	bool conditional = instruction->conditional || sweep->governed;

	sweep->section->marks[sweep->at] |=
		sweep->marks | (sweep->compact ? OP_MARK_COMPACT : 0) |
		(op_stack_step(instruction, isa->sp) < 0 ? OP_MARK_PROLOGUE : 0);
	note_targets(sweep, instruction, conditional);
	sweep->governed = sweep->governed ? sweep->governed - 1 : instruction->governs;
	sweep->marks = conditional		       ? 0 :
		       ends_flow(isa, instruction)     ? OP_MARK_AFTER_END :
		       instruction->action == OP_CALLS ? OP_MARK_AFTER_CALL :
							 0;
	sweep->frame_is_gone =
		!sweep->marks && (sweep->frame_is_gone || pops_link(isa, instruction));
	sweep->at += instruction->size;
}

/* Settled code is read too, for what it calls. */
static void read_instructions(struct sweep *sweep)
{
	const struct op_section *section = sweep->section;
	const struct op_isa *isa = section->isa;
	size_t unit = isa->alignment[op_has_compact_set(isa)], padding, step;
	struct op_instruction instruction;

	while (sweep->at < section->size) {
		if (section->marks[sweep->at] & OP_MARK_DATA &&
		    !(section->marks[sweep->at] & OP_MARK_START)) {
			sweep->at += unit;
			sweep->marks = OP_MARK_AFTER_END;
			sweep->governed = 0;
			continue;
		}
		padding = sweep->marks ? op_match_sequence(section->bytes + sweep->at,
							   section->size - sweep->at,
							   isa->paddings[sweep->compact]) :
					 0;
		if (padding && !(section->marks[sweep->at] & (OP_MARK_CALLED | OP_MARK_START))) {
			sweep->at += padding;
			continue;
		}
		if (sweep->marks & OP_MARK_AFTER_END ||
		    section->marks[sweep->at] & (OP_MARK_START | OP_MARK_COMPACT))
			sweep->compact = isa->guess_compact &&
					 isa->guess_compact(section, sweep->at, sweep->compact);
		if (!decode(section, sweep->at, sweep->compact, &instruction))
			break;
		/* Unmarked data can put the pass out of step. */
		step = isa->alignment[sweep->compact];
		if (instruction.size > step &&
		    section->marks[sweep->at + step] & (OP_MARK_START | OP_MARK_DATA))
			sweep->at += step;
		else
			take_instruction(sweep, &instruction);
	}
}

/* The first change that the code at @at makes to the stack pointer, or 0. */
static int32_t first_stack_step(const struct op_section *section, size_t at)
{
	bool compact = section->marks[at] & OP_MARK_COMPACT;
	struct op_instruction next;

	for (int i = 0; i < MAX_PROLOGUE_INSTRUCTIONS && decode(section, at, compact, &next); i++) {
		/* A call would lose the return address, unless that has been saved. */
		if (next.action == OP_CALLS)
			return 1;
		if (op_stack_step(&next, section->isa->sp) || next.action > OP_CALLS)
			return op_stack_step(&next, section->isa->sp);
		at += next.size;
	}
	return 0;
}

static bool may_start(uint8_t marks)
{
	return marks & OP_MARK_AFTER_END ||
	       (marks & OP_MARK_AFTER_CALL && marks & (OP_MARK_CALLED | OP_MARK_PROLOGUE));
}

static void mark_certain_starts(const struct sweep *sweep)
{
	uint8_t *marks = sweep->section->marks;

	/* A function may put off its prologue, and branch to it if it proves to be needed. */
	for (size_t i = 0; i < sweep->nr_branches; i++) {
		if (!sweep->branches[i].may_leave &&
		    !(marks[sweep->branches[i].to] & OP_MARK_CALLED))
			marks[sweep->branches[i].to] &= ~(OP_MARK_AFTER_END | OP_MARK_AFTER_CALL);
	}
	for (size_t at = 0; at < sweep->section->size; at++) {
		if (marks[at] & OP_MARK_CALLED ?
			    may_start(marks[at]) || marks[at] & OP_MARK_PROLOGUE :
			    may_start(marks[at]) && first_stack_step(sweep->section, at) < 0)
			marks[at] |= OP_MARK_START;
	}
	for (size_t i = 0; i < sweep->nr_branches; i++) {
		const struct branch *branch = &sweep->branches[i];

		if (branch->leaves && may_start(marks[branch->to]))
			marks[branch->to] |= OP_MARK_START;
	}
}

static uint32_t lower_end(const struct branch *branch)
{
	return branch->from < branch->to ? branch->from : branch->to;
}

static uint32_t upper_end(const struct branch *branch)
{
	return branch->from < branch->to ? branch->to : branch->from;
}

static int compare_branches(const void *left, const void *right)
{
	return op_compare(lower_end(left), lower_end(right));
}

/* Between two certain starts. A branch that goes beyond them is a tail call, and binds nothing. */
static const struct branch *mark_other_starts(const struct sweep *sweep,
					      const struct branch *branch, size_t start, size_t end)
{
	const struct op_section *section = sweep->section;
	size_t bound_to = start;

	for (size_t at = start; at < end; at++) {
		if (at > bound_to && may_start(section->marks[at]) &&
		    first_stack_step(section, at) <= 0)
			section->marks[at] |= OP_MARK_START;
		for (; branch < sweep->branches + sweep->nr_branches && lower_end(branch) == at;
		     branch++) {
			bool may_be_call = branch->may_leave &&
					   section->marks[branch->to] & OP_MARK_START &&
					   branch->to < branch->from;

			if (upper_end(branch) < end && upper_end(branch) > bound_to && !may_be_call)
				bound_to = upper_end(branch);
		}
	}
	return branch;
}

void op_sweep(const struct op_section *section)
{
	struct sweep sweep = { section, .compact = op_has_compact_set(section->isa),
			       .marks = OP_MARK_AFTER_END };
	const struct branch *branch;

	read_instructions(&sweep);
	mark_certain_starts(&sweep);
	if (!sweep.nr_branches)
		return;
	qsort(sweep.branches, sweep.nr_branches, sizeof(*sweep.branches), compare_branches);
	branch = sweep.branches;
	for (size_t start = 0, end = 1; start < section->size; end++) {
		if (end < section->size && !(section->marks[end] & OP_MARK_START))
			continue;
		branch = mark_other_starts(&sweep, branch, start, end);
		start = end;
	}
	free(sweep.branches);
}
