// SPDX-License-Identifier: GPL-2.0
#include "arch/mips/mips.h"

#define TRAP_ALWAYS 0x00000034

static void set_branch(struct op_instruction *instruction, uint32_t word, uint64_t address,
		       bool conditional, bool is_likely)
{
	op_set_branch(instruction, (uint32_t)(address + 4 + 4 * (int16_t)word));
	instruction->conditional = conditional;
	instruction->annuls = conditional && is_likely;
}

static void decode_special(uint32_t word, struct op_instruction *instruction)
{
	uint8_t rs = op_bits(word, 21, 5), rt = op_bits(word, 16, 5), rd = op_bits(word, 11, 5);
	uint32_t function = word & 0x3f;

	switch (function) {
	case 0x08: /* jr */
	case 0x09: /* jalr */
		instruction->action = rd == OP_MIPS_RA ? OP_CALLS : rd ? OP_STOPS : OP_JUMPS;
		instruction->base = rs;
		break;
	case 0x0c: /* syscall */
		break;
	case 0x0d: /* break */
		instruction->action = OP_STOPS;
		break;
	case 0x20: /* add */
	case 0x21: /* addu */
	case 0x23: /* subu */
		op_set_sum(instruction, rd, rs, rt, function == 0x23);
		break;
	case 0x25: /* or, which is a move if one side is zero */
		op_set_result(instruction, rd, rs && rt ? OP_NO_REGISTER : rs | rt, 0);
		break;
	default:
		/* The last row is of conditional traps, which have a code in place of rd. */
		if ((word & 0xffff003f) == TRAP_ALWAYS)
			instruction->action = OP_STOPS;
		else if (function < 0x30)
			op_set_clobber(instruction, rd);
	}
}

/* bltz and bgez, each of which may be likely, and may link. */
static void decode_sign_branch(uint32_t word, uint64_t address, struct op_instruction *instruction)
{
	bool tests_zero = !op_bits(word, 21, 5), is_always = tests_zero && op_bits(word, 16, 1);

	if (op_bits(word, 18, 2))
		return;
	set_branch(instruction, word, address, !is_always, op_bits(word, 17, 1));
	if (!op_bits(word, 20, 1))
		return;
	/* A call that goes nowhere is how code learns its own address. */
	if ((int16_t)word == 1 || (tests_zero && !is_always)) {
		instruction->conditional = instruction->annuls = false;
		op_set_clobber(instruction, OP_MIPS_RA);
	} else {
		instruction->action = OP_CALLS;
	}
}

static void decode_word(uint32_t word, uint64_t address, struct op_instruction *instruction)
{
	uint8_t rs = op_bits(word, 21, 5), rt = op_bits(word, 16, 5), opcode = word >> 26;
	uint64_t far = ((address + 4) & 0xf0000000) | op_bits(word, 0, 26) << 2;

	switch (opcode) {
	case 0x00:
		decode_special(word, instruction);
		break;
	case 0x01:
		decode_sign_branch(word, address, instruction);
		break;
	case 0x02: /* j */
		op_set_branch(instruction, far);
		break;
	case 0x03: /* jal */
	case 0x1d: /* jalx */
		op_set_call(instruction, far | (opcode == 0x1d));
		break;
	case 0x04 ... 0x07: /* beq, bne, blez, bgtz */
	case 0x14 ... 0x17: /* the same, likely */
		set_branch(instruction, word, address, (opcode & 3) || rs != rt, opcode & 0x10);
		break;
	case 0x08: /* addi */
	case 0x09: /* addiu */
		op_set_result(instruction, rt, rs, (int16_t)word);
		break;
	case 0x0d: /* ori, which matters only as the low half of a constant */
		op_set_result(instruction, rt, !rs || rs == rt ? rs : OP_NO_REGISTER,
			      word & 0xffff);
		break;
	case 0x0f: /* lui */
		op_set_result(instruction, rt, OP_MIPS_ZERO, word << 16);
		break;
	case 0x11: /* the FPU's branches, and moves from it */
		if (rs == 8)
			set_branch(instruction, word, address, true, op_bits(word, 17, 1));
		else if (rs < 4)
			op_set_clobber(instruction, rt);
		break;
	case 0x1c: /* mul, among others */
		op_set_clobber(instruction, op_bits(word, 11, 5));
		break;
	case 0x1f: /* ext, ins and rdhwr write rt; the byte shuffles write rd */
		op_set_clobber(instruction, (word & 0x3f) == 0x20 ? op_bits(word, 11, 5) : rt);
		break;
	case 0x23: /* lw */
	case 0x2b: /* sw */
		op_set_word_transfer(instruction, opcode == 0x23, rt, rs, (int16_t)word);
		break;
	case 0x0a ... 0x0c: /* slti, sltiu, andi */
	case 0x0e: /* xori */
	case 0x20 ... 0x22: /* other loads */
	case 0x24 ... 0x26:
	case 0x30: /* ll */
	case 0x38: /* sc */
		op_set_clobber(instruction, rt);
		break;
	}
}

void op_decode_mips32(uint32_t word, uint64_t address, struct op_instruction *instruction)
{
	decode_word(word, address, instruction);
	if (instruction->action > OP_STORES && instruction->action != OP_STOPS) {
		instruction->delay_slot = 4;
		instruction->size = 8;
	}
}
