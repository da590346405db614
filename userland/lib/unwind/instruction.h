/* SPDX-License-Identifier: GPL-2.0 */
/* What an Arm instruction does to the stack and to the flow of control, and nothing else. */
#ifndef OP_INSTRUCTION_H
#define OP_INSTRUCTION_H

#include "unwind/rule.h"

enum op_action {
	OP_DOES_NOTHING,
	/* registers[0] = base + offset. A base of OP_NO_REGISTER is any other value. */
	OP_ADDS,
	/* The registers, a word each, upwards from base + offset; then base += step. */
	OP_LOADS,
	OP_STORES,
	OP_CALLS,
	/* To target, whose lowest bit is set for Thumb. */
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
	/* Thumb's IT: how many of the next instructions are conditional. */
	uint8_t governs;
	uint8_t base;
	uint8_t nr_registers;
	uint8_t registers[16];
	int32_t offset;
	int32_t step;
	uint64_t target;
};

/* For op_text_at(). */
bool op_open_segment(const struct op_point *point, uint64_t address);

/* As op_binary_bytes(). */
static inline const uint8_t *op_text_at(const struct op_point *point, uint64_t address,
					size_t *available)
{
	const struct op_text *text = point->text;

	if (address - text->start >= text->size && !op_open_segment(point, address))
		return NULL;
	*available = text->size - (address - text->start);
	return text->bytes + (address - text->start);
}

/* The address of the nearest instruction below @from that stores lr on the stack; or 0. */
uint64_t op_previous_link_store(const struct op_point *point, uint64_t from,
				struct op_instruction *store);

/* False where @point's file has no code at @address. */
bool op_decode(const struct op_point *point, uint64_t address, bool thumb,
	       struct op_instruction *instruction);

/* For op_decode(). Instructions are little-endian on either kind of machine. */
void op_decode_a64(uint32_t word, uint64_t address, struct op_instruction *instruction);
void op_decode_a32(uint32_t word, uint32_t address, struct op_instruction *instruction);
bool op_decode_t32(const uint8_t *bytes, size_t available, uint32_t address,
		   struct op_instruction *instruction);

static inline uint32_t op_half_at(const uint8_t *bytes)
{
	return bytes[0] | bytes[1] << 8;
}

static inline uint32_t op_word_at(const uint8_t *bytes)
{
	return op_half_at(bytes) | op_half_at(bytes + 2) << 16;
}

static inline uint32_t op_bits(uint32_t word, int lowest, int count)
{
	return word >> lowest & ((1U << count) - 1);
}

static inline int32_t op_signed_bits(uint32_t word, int lowest, int count)
{
	return (int32_t)(word << (32 - lowest - count)) >> (32 - count);
}

static inline void op_set_add(struct op_instruction *instruction, uint8_t to, uint8_t from,
			      int32_t amount)
{
	instruction->action = OP_ADDS;
	instruction->registers[0] = to;
	instruction->base = from;
	instruction->offset = amount;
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

/* -1 if @instruction does not transfer @reg. */
static inline int op_position_of(const struct op_instruction *instruction, uint8_t reg)
{
	for (int i = 0; i < instruction->nr_registers; i++) {
		if (instruction->registers[i] == reg)
			return i;
	}
	return -1;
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

#endif
