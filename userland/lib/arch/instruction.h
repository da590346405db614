/* SPDX-License-Identifier: GPL-2.0 */
/* What an instruction does to the stack and to the flow of control, and nothing else. */
#ifndef OP_INSTRUCTION_H
#define OP_INSTRUCTION_H

#include "arch/isa.h"

enum op_action {
	OP_DOES_NOTHING,
	/*
	 * registers[0] = base + offset + step * registers[1]. A base of OP_NO_REGISTER is any
	 * other value, and step is -1, 0 or 1.
	 */
	OP_ADDS,
	/* The registers, a word each, upwards from base + offset; then base += step. */
	OP_LOADS,
	OP_STORES,
	/* Both to target, whose lowest bit is set for compact code. It is 0 for a call through a register. */
	OP_CALLS,
	OP_BRANCHES,
	/* To the address in base. */
	OP_JUMPS,
	/* To a function, through its slot in the GOT. */
	OP_TAIL_CALLS,
	/* Traps, or goes where only the data can tell. */
	OP_STOPS,
};

struct op_instruction {
	enum op_action action;
	uint8_t size;
	bool conditional;
	/* How many of the next instructions it makes conditional, as Thumb's IT does. */
	uint8_t governs;
	/* Unless 0, @size includes a delay slot, which is this far in and takes effect first. */
	uint8_t delay_slot;
	/* The slot is skipped if the branch is not taken. */
	bool annuls;
	uint8_t base;
	uint8_t nr_registers;
	uint8_t registers[16];
	int32_t offset;
	int32_t step;
	uint64_t target;
};

/* The address of the nearest instruction below @from that stores lr on the stack; or 0. */
uint64_t op_previous_link_store(const struct op_point *point, uint64_t from,
				struct op_instruction *store);

/* False where @point's file has no code at @address. */
bool op_decode(const struct op_point *point, uint64_t address, bool compact,
	       struct op_instruction *instruction);

/* False for the middle of an instruction, where those have two sizes and that can be told. */
bool op_starts_instruction(const struct op_point *point, uint64_t address);

/* follows_call(), for an instruction set that has a decoder. */
bool op_follows_decoded_call(const struct op_point *point);
/* find_callee(), likewise. */
enum op_callee op_find_decoded_callee(const struct op_point *point, uint64_t address);
/* Neither a prologue nor an epilogue is under way. May say no when it is unsure. */
bool op_is_in_body(const struct op_point *point);

static inline unsigned int op_alignment_at(const struct op_point *point)
{
	return point->isa->alignment[point->compact];
}

static inline void op_set_add(struct op_instruction *instruction, uint8_t to, uint8_t from,
			      int32_t amount)
{
	instruction->action = OP_ADDS;
	instruction->registers[0] = to;
	instruction->base = from;
	instruction->offset = amount;
}

/* This and the next two are for a machine with a zero register, which cannot be written. */
static inline void op_set_result(struct op_instruction *instruction, uint8_t to, uint8_t from,
				 int32_t amount)
{
	op_set_add(instruction, to ?: OP_NO_REGISTER, from, amount);
}

static inline void op_set_clobber(struct op_instruction *instruction, uint8_t reg)
{
	op_set_result(instruction, reg, OP_NO_REGISTER, 0);
}

static inline void op_set_sum(struct op_instruction *instruction, uint8_t to, uint8_t left,
			      uint8_t right, bool subtracts)
{
	bool is_move = !right || (!left && !subtracts);

	op_set_result(instruction, to, is_move ? left | right : left, 0);
	instruction->registers[1] = right;
	instruction->step = is_move ? 0 : subtracts ? -1 : 1;
}

static inline void op_set_call(struct op_instruction *instruction, uint64_t target)
{
	instruction->action = OP_CALLS;
	instruction->target = target;
}

static inline void op_set_branch(struct op_instruction *instruction, uint64_t target)
{
	instruction->action = OP_BRANCHES;
	instruction->target = target;
}

/* A load or store at base + @amount, or at base if not @before. The caller adds the registers. */
static inline void op_set_transfer(struct op_instruction *instruction, bool loads, uint8_t base,
				   int32_t amount, bool before, bool writes_back)
{
	instruction->action = loads ? OP_LOADS : OP_STORES;
	instruction->base = base;
	instruction->offset = before ? amount : 0;
	instruction->step = writes_back ? amount : 0;
}

static inline void op_add_register(struct op_instruction *instruction, uint8_t reg)
{
	instruction->registers[instruction->nr_registers++] = reg;
}

static inline void op_set_word_transfer(struct op_instruction *instruction, bool loads, uint8_t reg,
					uint8_t base, int32_t offset)
{
	op_set_transfer(instruction, loads, base, offset, true, false);
	op_add_register(instruction, reg ?: OP_NO_REGISTER);
}

/* -1 if @instruction does not transfer @reg. */
static inline int op_position_of(const struct op_instruction *instruction, uint8_t reg)
{
	for (int i = 0; i < instruction->nr_registers; i++) {
		if (instruction->registers[i] == reg)
			return i;
	}
	return -1;
}

static inline bool op_transfers_pc(const struct op_isa *isa,
				   const struct op_instruction *instruction)
{
	return isa->pc && op_position_of(instruction, isa->pc) >= 0;
}

/* What it adds to @sp, the stack pointer, if that is a constant. */
static inline int32_t op_stack_step(const struct op_instruction *instruction, uint8_t sp)
{
	if (instruction->base != sp)
		return 0;
	if (instruction->action == OP_ADDS)
		return instruction->registers[0] == sp ? instruction->offset : 0;
	return instruction->step;
}

/*
 * The body of find_link_store(). It is inline so that @may_store is too: that test
 * runs on the four bytes at every address, and lets through each store of lr and few others.
 */
static inline uint64_t op_scan_for_link_store(const struct op_point *point, uint64_t from,
					      uint64_t floor, struct op_instruction *store,
					      bool (*may_store)(const uint8_t *bytes, bool compact))
{
	const struct op_isa *isa = point->isa;
	const struct op_text *text = point->text;
	const unsigned int step = op_alignment_at(point);
	const uint8_t *bytes = text->bytes;
	const size_t lowest = floor > text->start ? floor - text->start : 0;
	const size_t size = text->size;
	const uint64_t start = text->start;
	const bool compact = point->compact;

	/* By offsets, which are half the work of addresses on a 32-bit CPU. */
	for (size_t at = from - start; at >= lowest + step;) {
		at -= step;
		if (at + 4 <= size && may_store(bytes + at, compact) &&
		    op_decode(point, start + at, compact, store) && store->action == OP_STORES &&
		    store->base == isa->sp && op_position_of(store, isa->lr) >= 0 &&
		    op_starts_instruction(point, start + at))
			return start + at;
	}
	return 0;
}

#endif
