// SPDX-License-Identifier: GPL-2.0
/* The 32-bit instruction sets: A32 ("ARM") and T32 ("Thumb"). */
#include "arch/arm/arm.h"

#define ALWAYS 0xe

static int32_t up_or_down(bool up, uint32_t amount)
{
	return up ? amount : -amount;
}

static void set_jump(struct op_instruction *instruction, uint8_t reg)
{
	instruction->action = OP_JUMPS;
	instruction->base = reg;
}

static void set_add(struct op_instruction *instruction, uint8_t to, uint8_t from, int32_t amount)
{
	if (to != OP_ARM_PC)
		op_set_add(instruction, to, from, amount);
	else if (from != OP_NO_REGISTER && !amount)
		set_jump(instruction, from);
	else
		instruction->action = OP_STOPS;
}

static void set_multiple(struct op_instruction *instruction, bool loads, uint8_t base,
			 uint32_t mask, bool up, bool writes_back)
{
	op_set_transfer(instruction, loads, base, up_or_down(up, 4 * __builtin_popcount(mask)), !up,
			writes_back);
	for (int reg = 0; reg < 16; reg++) {
		if (mask & 1U << reg)
			op_add_register(instruction, reg);
	}
}

/* ldm, stm, vldm and vstm have their fields in the same places in both sets. */
static void decode_multiple(uint32_t word, struct op_instruction *instruction)
{
	bool before = op_bits(word, 24, 1), up = op_bits(word, 23, 1);

	set_multiple(instruction, op_bits(word, 20, 1), op_bits(word, 16, 4), word & 0xffff, up,
		     op_bits(word, 21, 1));
	if (before == up)
		instruction->offset += 4;
}

static bool decode_vector_multiple(uint32_t word, struct op_instruction *instruction)
{
	if ((word & 0x0e200e00) != 0x0c200a00)
		return false;
	op_set_add(instruction, op_bits(word, 16, 4), op_bits(word, 16, 4),
		   up_or_down(op_bits(word, 23, 1), 4 * (word & 0xff)));
	return true;
}

static void decode_a32_transfer(uint32_t word, bool loads, uint32_t amount,
				struct op_instruction *instruction)
{
	bool before = op_bits(word, 24, 1);

	op_set_transfer(instruction, loads, op_bits(word, 16, 4),
			up_or_down(op_bits(word, 23, 1), amount), before,
			!before || op_bits(word, 21, 1));
	op_add_register(instruction, op_bits(word, 12, 4));
}

static void decode_a32_arithmetic(uint32_t word, struct op_instruction *instruction)
{
	uint32_t opcode = op_bits(word, 21, 4), to = op_bits(word, 12, 4);
	bool immediate = op_bits(word, 25, 1);

	/* Comparisons, multiplications, halfword transfers and the like. */
	if ((opcode & 0xc) == 8 || (!immediate && (word & 0x90) == 0x90))
		return;
	if (immediate && (opcode == 4 || opcode == 2)) {
		uint32_t amount = op_rotate_right(word & 0xff, 2 * op_bits(word, 8, 4));

		set_add(instruction, to, op_bits(word, 16, 4), up_or_down(opcode == 4, amount));
	} else if ((word & 0x0fef0ff0) == 0x01a00000) {
		set_add(instruction, to, word & 0xf, 0);
	} else {
		set_add(instruction, to, OP_NO_REGISTER, 0);
	}
}

static void decode_a32(uint32_t word, uint32_t address, struct op_instruction *instruction)
{
	if (word >> 28 == 0xf) {
		if ((word & 0xfe000000) == 0xfa000000)
			op_set_call(instruction, address + 8 + 4 * op_signed_bits(word, 0, 24) +
							 2 * op_bits(word, 24, 1) + 1);
		return;
	}
	instruction->conditional = word >> 28 != ALWAYS;

	if ((word & 0x0f000000) == 0x0b000000) {
		op_set_call(instruction, address + 8 + 4 * op_signed_bits(word, 0, 24));
	} else if ((word & 0x0ffffff0) == 0x012fff30) {
		instruction->action = OP_CALLS;
	} else if ((word & 0x0f000000) == 0x0a000000) {
		op_set_branch(instruction, address + 8 + 4 * op_signed_bits(word, 0, 24));
	} else if ((word & 0x0ffffff0) == 0x012fff10) {
		set_jump(instruction, word & 0xf);
	} else if ((word & 0xfffff000) == 0xe5bcf000) {
		/* ldr pc, [ip, #n]! ends a PLT entry. */
		instruction->action = OP_TAIL_CALLS;
	} else if ((word & 0xfff000f0) == 0xe7f000f0 || (word & 0x0e50f010) == 0x0610f000) {
		/* udf, and ldr pc with a register offset */
		instruction->action = OP_STOPS;
	} else if ((word & 0x0e000000) == 0x08000000) {
		decode_multiple(word, instruction);
	} else if ((word & 0x0e400000) == 0x04000000) {
		decode_a32_transfer(word, op_bits(word, 20, 1), word & 0xfff, instruction);
	} else if ((word & 0x0e5000d0) == 0x004000d0) {
		/* ldrd, strd */
		decode_a32_transfer(word, !op_bits(word, 5, 1),
				    op_bits(word, 8, 4) << 4 | (word & 0xf), instruction);
		op_add_register(instruction, op_bits(word, 12, 4) | 1);
	} else if ((word & 0x0c000000) == 0) {
		decode_a32_arithmetic(word, instruction);
	} else {
		decode_vector_multiple(word, instruction);
	}
}

static bool decode_narrow_flow(uint32_t half, uint32_t address, struct op_instruction *instruction)
{
	uint32_t next = address + 4 + 1;

	if (half == 0x4778) {
		/* bx pc, into the A32 part of a PLT entry */
		op_set_branch(instruction, next & ~3U);
	} else if ((half & 0xff87) == 0x4700) {
		set_jump(instruction, op_bits(half, 3, 4));
	} else if ((half & 0xff87) == 0x4780) {
		instruction->action = OP_CALLS;
	} else if ((half & 0xf800) == 0xe000) {
		op_set_branch(instruction, next + 2 * op_signed_bits(half, 0, 11));
	} else if ((half & 0xff00) == 0xde00) {
		instruction->action = OP_STOPS;
	} else if ((half & 0xf000) == 0xd000 && op_bits(half, 8, 4) < ALWAYS) {
		op_set_branch(instruction, next + 2 * op_signed_bits(half, 0, 8));
		instruction->conditional = true;
	} else if ((half & 0xf500) == 0xb100) {
		/* cbz, cbnz */
		op_set_branch(instruction,
			      next + 2 * (op_bits(half, 9, 1) << 5 | op_bits(half, 3, 5)));
		instruction->conditional = true;
	}
	return instruction->action != OP_DOES_NOTHING;
}

static void decode_narrow(uint32_t half, uint32_t address, struct op_instruction *instruction)
{
	uint8_t high = op_bits(half, 7, 1) << 3 | (half & 7), low = op_bits(half, 8, 3);

	if (decode_narrow_flow(half, address, instruction))
		return;

	if ((half & 0xf600) == 0xb400) {
		bool pops = op_bits(half, 11, 1);
		uint32_t link = op_bits(half, 8, 1) << (pops ? OP_ARM_PC : OP_ARM_LR);

		set_multiple(instruction, pops, OP_ARM_SP, (half & 0xff) | link, pops, true);
	} else if ((half & 0xff00) == 0xb000) {
		set_add(instruction, OP_ARM_SP, OP_ARM_SP,
			up_or_down(!op_bits(half, 7, 1), 4 * (half & 0x7f)));
	} else if ((half & 0xf800) == 0xa800) {
		set_add(instruction, low, OP_ARM_SP, 4 * (half & 0xff));
	} else if ((half & 0xff00) == 0x4600) {
		set_add(instruction, high, op_bits(half, 3, 4), 0);
	} else if ((half & 0xff00) == 0x4400) {
		set_add(instruction, high, OP_NO_REGISTER, 0);
	} else if ((half & 0xf000) == 0x3000) {
		set_add(instruction, low, low, up_or_down(!op_bits(half, 11, 1), half & 0xff));
	} else if ((half & 0xfc00) == 0x1c00) {
		set_add(instruction, half & 7, op_bits(half, 3, 3),
			up_or_down(!op_bits(half, 9, 1), op_bits(half, 6, 3)));
	} else if ((half & 0xf000) == 0x9000) {
		op_set_transfer(instruction, op_bits(half, 11, 1), OP_ARM_SP, 4 * (half & 0xff),
				true, false);
		op_add_register(instruction, low);
	} else if ((half & 0xff00) == 0xbf00 && (half & 0xf)) {
		instruction->governs = 4 - __builtin_ctz(half & 0xf);
	}
}

static void decode_wide_branch(uint32_t word, uint32_t address, struct op_instruction *instruction)
{
	uint32_t sign = op_bits(word, 26, 1), j1 = op_bits(word, 13, 1), j2 = op_bits(word, 11, 1);
	uint32_t next = address + 4 + 1, halves = word & 0x7ff;

	if (word & 0x5000) {
		halves |= op_bits(word, 16, 10) << 11 | (j2 == sign) << 21 | (j1 == sign) << 22;
		next += 2 * op_signed_bits(halves | sign << 23, 0, 24);
		if (word & 0x4000)
			op_set_call(instruction, word & 0x1000 ? next : next & ~3U);
		else
			op_set_branch(instruction, next);
	} else if (op_bits(word, 22, 4) < ALWAYS) {
		halves |= op_bits(word, 16, 6) << 11 | j1 << 17 | j2 << 18;
		op_set_branch(instruction, next + 2 * op_signed_bits(halves | sign << 19, 0, 20));
		instruction->conditional = true;
	} else if ((word & 0xfff00000) == 0xf7f00000) {
		instruction->action = OP_STOPS;
	}
}

static uint32_t expand_immediate(uint32_t field)
{
	static const uint32_t spreads[] = { 0x00000001, 0x00010001, 0x01000100, 0x01010101 };

	if (field < 0x400)
		return (field & 0xff) * spreads[field >> 8];
	return op_rotate_right(0x80 | (field & 0x7f), field >> 7);
}

static void decode_wide_arithmetic(uint32_t word, struct op_instruction *instruction)
{
	uint32_t field = op_bits(word, 26, 1) << 11 | op_bits(word, 12, 3) << 8 | (word & 0xff);
	uint8_t to = op_bits(word, 8, 4), from = op_bits(word, 16, 4);
	bool adds = !op_bits(word, 23, 1);

	/* A comparison. */
	if (to == OP_ARM_PC)
		return;
	if ((word & 0xfbe00000) == 0xf1000000 || (word & 0xfbe00000) == 0xf1a00000)
		set_add(instruction, to, from, up_or_down(adds, expand_immediate(field)));
	else if ((word & 0xfbf00000) == 0xf2000000 || (word & 0xfbf00000) == 0xf2a00000)
		set_add(instruction, to, from, up_or_down(adds, field));
	else if ((word & 0xffef70f0) == 0xea4f0000)
		set_add(instruction, to, word & 0xf, 0);
	else
		set_add(instruction, to, OP_NO_REGISTER, 0);
}

static void decode_wide_single(uint32_t word, struct op_instruction *instruction)
{
	bool loads = op_bits(word, 20, 1);
	uint8_t base = op_bits(word, 16, 4);

	if (op_bits(word, 23, 1))
		op_set_transfer(instruction, loads, base, word & 0xfff, true, false);
	else if (word & 0x800)
		op_set_transfer(instruction, loads, base, up_or_down(word & 0x200, word & 0xff),
				word & 0x400, word & 0x100);
	else
		op_set_transfer(instruction, loads, OP_NO_REGISTER, 0, true, false);
	op_add_register(instruction, op_bits(word, 12, 4));
}

static void decode_wide(uint32_t word, uint32_t address, struct op_instruction *instruction)
{
	if ((word & 0xf8008000) == 0xf0008000) {
		decode_wide_branch(word, address, instruction);
	} else if ((word & 0xf8000000) == 0xf0000000 || (word & 0xfe000000) == 0xea000000) {
		decode_wide_arithmetic(word, instruction);
	} else if ((word & 0xfe400000) == 0xe8000000) {
		decode_multiple(word, instruction);
	} else if ((word & 0xfe400000) == 0xe8400000 && (word & 0x01200000)) {
		/* ldrd, strd */
		op_set_transfer(instruction, op_bits(word, 20, 1), op_bits(word, 16, 4),
				up_or_down(op_bits(word, 23, 1), 4 * (word & 0xff)),
				op_bits(word, 24, 1), op_bits(word, 21, 1));
		op_add_register(instruction, op_bits(word, 12, 4));
		op_add_register(instruction, op_bits(word, 8, 4));
	} else if ((word & 0xff600000) == 0xf8400000) {
		decode_wide_single(word, instruction);
	} else if (word >> 28 == ALWAYS) {
		decode_vector_multiple(word, instruction);
	}
}

static bool decode_t32(const uint8_t *bytes, size_t available, uint32_t address,
		       struct op_instruction *instruction)
{
	uint32_t word;

	instruction->size = available >= 2 && op_le16(bytes) >= 0xe800 ? 4 : 2;
	if (available < instruction->size)
		return false;
	if (instruction->size == 2) {
		decode_narrow(op_le16(bytes), address, instruction);
		return true;
	}

	word = op_le16(bytes) << 16 | op_le16(bytes + 2);
	if ((word & 0xffffffe0) == 0xe8dff000 && available >= 6) {
		/* tbb, tbh: every case of a switch has the same frame, so the first will do. */
		uint32_t halves = word & 0x10 ? op_le16(bytes + 4) : bytes[4];

		op_set_branch(instruction, address + 4 + 2 * halves + 1);
	} else {
		decode_wide(word, address, instruction);
	}
	return true;
}

bool op_decode_arm(const uint8_t *bytes, size_t available, uint64_t address, bool thumb,
		   struct op_instruction *instruction)
{
	if (thumb)
		return decode_t32(bytes, available, address, instruction);
	if (available < 4)
		return false;
	decode_a32(op_le32(bytes), address, instruction);
	return true;
}
