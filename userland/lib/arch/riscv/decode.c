// SPDX-License-Identifier: GPL-2.0
#include "arch/riscv/riscv.h"

#define EBREAK 0x00100073
#define UNIMP 0xc0001073

/* A bit field of an instruction, moved to its place in an immediate. */
static int32_t part(uint32_t word, int lowest, int count, int to)
{
	return op_bits(word, lowest, count) << to;
}

/* The sign of an immediate, extended from bit @to. */
static int32_t sign(uint32_t word, int bit, int to)
{
	return -part(word, bit, 1, to);
}

static void decode_register_jump(uint8_t link, uint8_t base, int32_t offset,
				 struct op_instruction *instruction)
{
	instruction->base = base;
	if (link == OP_RISCV_RA)
		instruction->action = OP_CALLS;
	/* The first is a PLT stub's, and the second the end of a far "tail". */
	else if (link == OP_RISCV_T1 || (!link && offset))
		instruction->action = OP_TAIL_CALLS;
	else
		instruction->action = link ? OP_STOPS : OP_JUMPS;
}

static void decode_jump(uint32_t word, uint64_t address, struct op_instruction *instruction)
{
	uint64_t target = address + (sign(word, 31, 20) | part(word, 21, 10, 1) |
				     part(word, 20, 1, 11) | part(word, 12, 8, 12));
	uint8_t link = op_bits(word, 7, 5);

	if (link == OP_RISCV_RA)
		op_set_call(instruction, target);
	else if (!link)
		op_set_branch(instruction, target);
	/* -msave-restore calls its prologues with another link register. */
	else
		instruction->action = OP_STOPS;
}

static void decode_word(uint32_t word, uint64_t address, struct op_instruction *instruction)
{
	uint8_t rd = op_bits(word, 7, 5), rs1 = op_bits(word, 15, 5), rs2 = op_bits(word, 20, 5);
	uint32_t kind = op_bits(word, 12, 3);
	int32_t immediate = op_signed_bits(word, 20, 12);

	switch (word & 0x7f) {
	case 0x37: /* lui */
		op_set_result(instruction, rd, OP_RISCV_ZERO, word & 0xfffff000);
		break;
	case 0x13: /* addi, among others */
	case 0x1b: /* addiw, likewise */
		op_set_result(instruction, rd, kind ? OP_NO_REGISTER : rs1, immediate);
		break;
	case 0x33: /* add and sub, among others */
		if (word & 0xbe007000)
			op_set_clobber(instruction, rd);
		else
			op_set_sum(instruction, rd, rs1, rs2, op_bits(word, 30, 1));
		break;
	case 0x03: /* ld, among other loads */
		if (kind == 3)
			op_set_word_transfer(instruction, true, rd, rs1, immediate);
		else
			op_set_clobber(instruction, rd);
		break;
	case 0x23: /* sd, among other stores */
		if (kind == 3)
			op_set_word_transfer(instruction, false, rs2, rs1, (immediate & ~31) | rd);
		break;
	case 0x63:
		op_set_branch(instruction, address + (sign(word, 31, 12) | part(word, 25, 6, 5) |
						      part(word, 8, 4, 1) | part(word, 7, 1, 11)));
		instruction->conditional = true;
		break;
	case 0x6f:
		decode_jump(word, address, instruction);
		break;
	case 0x67:
		decode_register_jump(rd, rs1, immediate, instruction);
		break;
	case 0x17: /* auipc */
	case 0x2f: /* atomics */
	case 0x3b: /* arithmetic on words */
	case 0x73: /* system */
		if (word == EBREAK || word == UNIMP)
			instruction->action = OP_STOPS;
		else
			op_set_clobber(instruction, rd);
		break;
	}
}

/* c.jr, c.jalr, c.mv, c.add and c.ebreak. */
static void decode_registers(uint32_t half, struct op_instruction *instruction)
{
	uint8_t rd = op_bits(half, 7, 5), rs2 = op_bits(half, 2, 5);
	bool is_second = op_bits(half, 12, 1);

	if (rs2)
		op_set_sum(instruction, rd, is_second ? rd : OP_RISCV_ZERO, rs2, false);
	else if (rd)
		decode_register_jump(is_second ? OP_RISCV_RA : OP_RISCV_ZERO, rd, 0, instruction);
	else
		instruction->action = OP_STOPS;
}

#define COMPRESSED(quadrant, kind) ((kind) << 2 | (quadrant))

static void decode_compressed(uint32_t half, uint64_t address, struct op_instruction *instruction)
{
	uint8_t rd = op_bits(half, 7, 5), high = 8 + (rd & 7), low = 8 + op_bits(half, 2, 3);
	int32_t immediate = sign(half, 12, 5) | part(half, 2, 5, 0);

	switch (COMPRESSED(half & 3, half >> 13)) {
	case COMPRESSED(0, 0): /* c.addi4spn */
		if (half)
			op_set_result(instruction, low, OP_RISCV_SP,
				      part(half, 11, 2, 4) | part(half, 7, 4, 6) |
					      part(half, 6, 1, 2) | part(half, 5, 1, 3));
		else
			instruction->action = OP_STOPS;
		break;
	case COMPRESSED(0, 2): /* c.lw */
		op_set_clobber(instruction, low);
		break;
	case COMPRESSED(0, 3): /* c.ld */
	case COMPRESSED(0, 7): /* c.sd */
		op_set_word_transfer(instruction, !(half >> 15), low, high,
				     part(half, 10, 3, 3) | part(half, 5, 2, 6));
		break;
	case COMPRESSED(1, 0): /* c.addi */
	case COMPRESSED(1, 1): /* c.addiw */
		op_set_result(instruction, rd, rd, immediate);
		break;
	case COMPRESSED(1, 2): /* c.li */
		op_set_result(instruction, rd, OP_RISCV_ZERO, immediate);
		break;
	case COMPRESSED(1, 3): /* c.addi16sp, c.lui */
		if (rd == OP_RISCV_SP)
			op_set_result(instruction, rd, rd,
				      sign(half, 12, 9) | part(half, 6, 1, 4) |
					      part(half, 5, 1, 6) | part(half, 3, 2, 7) |
					      part(half, 2, 1, 5));
		else
			op_set_result(instruction, rd, OP_RISCV_ZERO, immediate * 4096);
		break;
	case COMPRESSED(1, 4): /* arithmetic */
		op_set_clobber(instruction, high);
		break;
	case COMPRESSED(1, 5): /* c.j */
		op_set_branch(instruction, address + (sign(half, 12, 11) | part(half, 11, 1, 4) |
						      part(half, 9, 2, 8) | part(half, 8, 1, 10) |
						      part(half, 7, 1, 6) | part(half, 6, 1, 7) |
						      part(half, 3, 3, 1) | part(half, 2, 1, 5)));
		break;
	case COMPRESSED(1, 6): /* c.beqz */
	case COMPRESSED(1, 7): /* c.bnez */
		op_set_branch(instruction, address + (sign(half, 12, 8) | part(half, 10, 2, 3) |
						      part(half, 5, 2, 6) | part(half, 3, 2, 1) |
						      part(half, 2, 1, 5)));
		instruction->conditional = true;
		break;
	case COMPRESSED(2, 0): /* c.slli */
	case COMPRESSED(2, 2): /* c.lwsp */
		op_set_clobber(instruction, rd);
		break;
	case COMPRESSED(2, 3): /* c.ldsp */
		op_set_word_transfer(instruction, true, rd, OP_RISCV_SP,
				     part(half, 12, 1, 5) | part(half, 5, 2, 3) |
					     part(half, 2, 3, 6));
		break;
	case COMPRESSED(2, 4):
		decode_registers(half, instruction);
		break;
	case COMPRESSED(2, 7): /* c.sdsp */
		op_set_word_transfer(instruction, false, op_bits(half, 2, 5), OP_RISCV_SP,
				     part(half, 10, 3, 3) | part(half, 7, 3, 6));
		break;
	}
}

bool op_decode_riscv(const uint8_t *bytes, size_t available, uint64_t address, bool compact,
		     struct op_instruction *instruction)
{
	if (compact || available < 2)
		return false;
	if ((bytes[0] & 3) != 3) {
		instruction->size = 2;
		decode_compressed(op_le16(bytes), address, instruction);
	} else if (available >= 4) {
		decode_word(op_le32(bytes), address, instruction);
	}
	return instruction->size <= available;
}
