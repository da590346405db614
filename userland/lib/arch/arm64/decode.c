// SPDX-License-Identifier: GPL-2.0
#include "arch/arm64/arm64.h"

#define LINK_REGISTER 30

/* Register 31 is sp as a base, and zero as data. */
static uint8_t data_register(uint32_t word, int lowest)
{
	uint8_t reg = op_bits(word, lowest, 5);

	return reg == 31 ? OP_NO_REGISTER : reg;
}

static void decode_register_branch(uint32_t word, struct op_instruction *instruction)
{
	uint32_t kind = op_bits(word, 21, 3);

	instruction->action = kind == 1 ? OP_CALLS : kind <= 2 ? OP_JUMPS : OP_STOPS;
	instruction->base = op_bits(word, 5, 5);
	/* retaa and retab name no register. */
	if (instruction->base == 31)
		instruction->base = LINK_REGISTER;
}

static bool decode_flow(uint32_t word, uint64_t address, struct op_instruction *instruction)
{
	if ((word & 0xfc000000) == 0x94000000) {
		op_set_call(instruction, address + 4LL * op_signed_bits(word, 0, 26));
	} else if ((word & 0xfc000000) == 0x14000000) {
		op_set_branch(instruction, address + 4LL * op_signed_bits(word, 0, 26));
	} else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
		/* b.cond, cbz, cbnz */
		op_set_branch(instruction, address + 4LL * op_signed_bits(word, 5, 19));
		instruction->conditional = true;
	} else if ((word & 0x7e000000) == 0x36000000) {
		/* tbz, tbnz */
		op_set_branch(instruction, address + 4LL * op_signed_bits(word, 5, 14));
		instruction->conditional = true;
	} else if ((word & 0xfe1f0000) == 0xd61f0000) {
		decode_register_branch(word, instruction);
	} else if ((word & 0xffe0001f) == 0xd4200000 || word >> 16 == 0) {
		/* brk, udf */
		instruction->action = OP_STOPS;
	}
	return instruction->action != OP_DOES_NOTHING;
}

static void decode_pair(uint32_t word, struct op_instruction *instruction)
{
	uint32_t kind = word >> 30, mode = op_bits(word, 23, 2);
	bool vector = op_bits(word, 26, 1), loads = op_bits(word, 22, 1);
	int32_t scale = vector ? 4 << kind : kind == 2 ? 8 : kind == 1 && !loads ? 16 : 4;

	op_set_transfer(instruction, loads, op_bits(word, 5, 5),
			op_signed_bits(word, 15, 7) * scale, mode != 1, mode & 1);
	if (!vector && kind == 2) {
		op_add_register(instruction, data_register(word, 0));
		op_add_register(instruction, data_register(word, 10));
	}
}

static void decode_single(uint32_t word, struct op_instruction *instruction)
{
	bool loads = op_bits(word, 22, 1), scaled = op_bits(word, 24, 1);
	uint32_t mode = scaled ? 0 : op_bits(word, 10, 2);
	int32_t amount = scaled ? 8 * (int32_t)op_bits(word, 10, 12) : op_signed_bits(word, 12, 9);

	op_set_transfer(instruction, loads, op_bits(word, 5, 5), amount, mode != 1, mode & 1);
	if ((word & 0xfe800000) == 0xf8000000)
		op_add_register(instruction, data_register(word, 0));
}

/* Extended-register add and sub, logical immediates and addvl: the other ways to write sp. */
static bool may_write_sp(uint32_t word)
{
	return (word & 0xbfe00000) == 0x8b200000 || (word & 0xffa0f800) == 0x04205000 ||
	       ((word & 0x9f800000) == 0x92000000 && op_bits(word, 29, 2) != 3);
}

static void decode_word(uint32_t word, uint64_t address, struct op_instruction *instruction)
{
	if (decode_flow(word, address, instruction))
		return;

	if ((word & 0xbf800000) == 0x91000000) {
		int32_t amount = op_bits(word, 10, 12) << 12 * op_bits(word, 22, 1);

		op_set_add(instruction, op_bits(word, 0, 5), op_bits(word, 5, 5),
			   op_bits(word, 30, 1) ? -amount : amount);
	} else if ((word & 0xffe0ffe0) == 0xaa0003e0) {
		/* mov */
		op_set_add(instruction, data_register(word, 0), data_register(word, 16), 0);
	} else if (may_write_sp(word)) {
		op_set_add(instruction, op_bits(word, 0, 5), OP_NO_REGISTER, 0);
	} else if ((word & 0x3a000000) == 0x28000000) {
		decode_pair(word, instruction);
	} else if ((word & 0x3b200000) == 0x38000000 || (word & 0xff800000) == 0xf9000000) {
		decode_single(word, instruction);
	}
}

bool op_decode_arm64(const uint8_t *bytes, size_t available, uint64_t address, bool compact,
		     struct op_instruction *instruction)
{
	if (compact || available < 4)
		return false;
	decode_word(op_le32(bytes), address, instruction);
	return true;
}
