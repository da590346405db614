// SPDX-License-Identifier: GPL-2.0
#include "arch/mips/mips.h"

/* A stub in the PLT ends with "jr v1; move t9, v1". */
#define PLT_JUMP 0xeb00
#define PLT_SLOT 0x653b

struct fields {
	uint32_t half;
	/* The prefix, or 0. */
	uint32_t extend;
	uint8_t rx;
	uint8_t ry;
	/* Of the next instruction. */
	uint64_t next;
};

static uint8_t register_at(uint32_t half, int lowest)
{
	uint8_t number = op_bits(half, lowest, 3);

	return number < 2 ? OP_MIPS_S0 + number : number;
}

/* @plain is its value if there is no prefix. */
static int32_t immediate(const struct fields *f, int32_t plain)
{
	return f->extend ? op_mips16_immediate(f->extend, f->half) : plain;
}

/* Branches have no delay slot here. */
static void set_branch(struct op_instruction *instruction, const struct fields *f, int bits)
{
	int32_t distance = immediate(f, op_signed_bits(f->half, 0, bits));

	op_set_branch(instruction, (uint32_t)(f->next + 2 * distance) | 1);
	instruction->conditional = bits == 8;
}

/* The registers are at the top of the frame. Any arguments that it saves lie below or beyond them. */
static void decode_save_or_restore(const struct fields *f, struct op_instruction *instruction)
{
	int32_t size = 8 * ((f->extend & 0xf0) | (f->half & 0xf));
	uint32_t nr_extra = op_bits(f->extend, 8, 3);
	bool saves = op_bits(f->half, 7, 1);

	if (!f->extend && !size)
		size = 128;
	op_set_transfer(instruction, !saves, OP_MIPS_SP, saves ? -size : size, false, true);
	if (op_bits(f->half, 5, 1))
		op_add_register(instruction, OP_MIPS_S0);
	if (op_bits(f->half, 4, 1))
		op_add_register(instruction, OP_MIPS_S1);
	for (uint32_t i = 0; i < nr_extra; i++)
		op_add_register(instruction, i == 6 ? OP_MIPS_FP : OP_MIPS_S2 + i);
	if (op_bits(f->half, 6, 1))
		op_add_register(instruction, OP_MIPS_RA);
	instruction->offset = (saves ? 0 : size) - 4 * instruction->nr_registers;
}

static void decode_i8(const struct fields *f, struct op_instruction *instruction)
{
	switch (op_bits(f->half, 8, 3)) {
	case 0: /* bteqz */
	case 1: /* btnez */
		set_branch(instruction, f, 8);
		break;
	case 2: /* sw ra */
		op_set_word_transfer(instruction, false, OP_MIPS_RA, OP_MIPS_SP,
				     immediate(f, 4 * (f->half & 0xff)));
		break;
	case 3: /* addiu sp */
		op_set_result(instruction, OP_MIPS_SP, OP_MIPS_SP,
			      immediate(f, 8 * (int8_t)f->half));
		break;
	case 4:
		decode_save_or_restore(f, instruction);
		break;
	case 5: /* move to any register, whose number has its two parts swapped */
		op_set_result(instruction, (f->half & 0x18) | op_bits(f->half, 5, 3),
			      register_at(f->half, 0), 0);
		break;
	case 7: /* move from any register */
		op_set_result(instruction, f->ry, f->half & 0x1f, 0);
		break;
	}
}

static void decode_register_jump(const struct fields *f, uint32_t slot,
				 struct op_instruction *instruction)
{
	instruction->base = op_bits(f->half, 5, 1) ? OP_MIPS_RA : f->rx;
	if (op_bits(f->half, 6, 1))
		instruction->action = OP_CALLS;
	else
		instruction->action =
			f->half == PLT_JUMP && slot == PLT_SLOT ? OP_TAIL_CALLS : OP_JUMPS;
	if (!op_bits(f->half, 7, 1)) {
		instruction->delay_slot = 2;
		instruction->size = 4;
	}
}

static void decode_two_registers(const struct fields *f, uint32_t slot,
				 struct op_instruction *instruction)
{
	switch (f->half & 0x1f) {
	case 0x00:
		decode_register_jump(f, slot, instruction);
		break;
	case 0x01: /* sdbbp */
	case 0x05: /* break */
		instruction->action = OP_STOPS;
		break;
	case 0x04: /* shifts */
	case 0x06:
	case 0x07:
		op_set_clobber(instruction, f->ry);
		break;
	case 0x0b ... 0x12: /* logic, extensions, and moves from hi and lo */
		op_set_clobber(instruction, f->rx);
		break;
	}
}

static void decode_short_sum(const struct fields *f, struct op_instruction *instruction)
{
	uint32_t wide = (f->extend & 0xf) << 11 | (f->extend & 0x7f0) | (f->half & 0xf);

	op_set_result(instruction, f->ry, f->rx,
		      f->extend ? op_signed_bits(wide, 0, 15) : op_signed_bits(f->half, 0, 4));
}

static void decode_fields(const struct fields *f, uint32_t slot, struct op_instruction *instruction)
{
	uint32_t opcode = f->half >> 11, byte = f->half & 0xff;
	/* MIPS16e2 uses these bits, in an instruction that has a prefix, to mean gp and not sp. */
	uint8_t sp = f->extend && op_bits(f->half, 5, 3) ? OP_NO_REGISTER : OP_MIPS_SP;

	switch (opcode) {
	case 0x00: /* addiu rx, sp */
		op_set_result(instruction, f->rx, sp, immediate(f, 4 * byte));
		break;
	case 0x02: /* b */
		set_branch(instruction, f, 11);
		break;
	case 0x04: /* beqz */
	case 0x05: /* bnez */
		set_branch(instruction, f, 8);
		break;
	case 0x08:
		decode_short_sum(f, instruction);
		break;
	case 0x09: /* addiu rx */
		op_set_result(instruction, f->rx, f->rx, immediate(f, (int8_t)byte));
		break;
	case 0x0c:
		decode_i8(f, instruction);
		break;
	case 0x12: /* lw rx, (sp) */
	case 0x1a: /* sw rx, (sp) */
		op_set_word_transfer(instruction, opcode == 0x12, f->rx, sp,
				     immediate(f, 4 * byte));
		break;
	case 0x1c: /* addu, subu */
		op_set_sum(instruction, register_at(f->half, 2), f->rx, f->ry, f->half & 2);
		break;
	case 0x1d:
		decode_two_registers(f, slot, instruction);
		break;
	case 0x0d: /* li */
		op_set_result(instruction, f->rx, OP_MIPS_ZERO, immediate(f, byte) & 0xffff);
		break;
	case 0x01: /* addiu rx, pc */
	case 0x06: /* shifts */
	case 0x16: /* lw rx, (pc) */
		op_set_clobber(instruction, f->rx);
		break;
	case 0x10: /* other loads */
	case 0x11:
	case 0x13 ... 0x15:
		op_set_clobber(instruction, f->ry);
		break;
	case 0x07: /* MIPS64's, and what cannot follow a prefix */
	case 0x0f:
	case 0x17:
	case 0x1f:
	case OP_MIPS16_JAL:
	case OP_MIPS16_EXTEND:
		instruction->action = OP_STOPS;
		break;
	}
}

void op_decode_mips16(uint32_t first, uint32_t second, uint64_t address,
		      struct op_instruction *instruction)
{
	bool is_extended = first >> 11 == OP_MIPS16_EXTEND;
	uint32_t half = is_extended ? second : first;

	if (first >> 11 == OP_MIPS16_JAL) {
		uint32_t index = (first & 0x1f) << 21 | op_bits(first, 5, 5) << 16 | second;

		/* jalx calls MIPS32 code. */
		op_set_call(instruction,
			    ((address + 4) & 0xf0000000) | index << 2 | !op_bits(first, 10, 1));
		instruction->delay_slot = 4;
		instruction->size = 6;
		return;
	}
	instruction->size = is_extended ? 4 : 2;
	decode_fields(&(struct fields){ half, is_extended ? first : 0, register_at(half, 8),
					register_at(half, 5), address + instruction->size },
		      second, instruction);
}
