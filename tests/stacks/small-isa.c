// SPDX-License-Identifier: GPL-2.0
/*
 * Holds the follower to an instruction set that the product lacks: a few of MIPS32's instructions,
 * big-endian and with delay slots. Prints the rule at each address of one function.
 */
#include "unwind/follow.h"

#define SP 29
#define RA 31

static bool decode(const uint8_t *bytes, size_t available, uint64_t address, bool compact,
		   struct op_instruction *instruction)
{
	uint32_t word, opcode;

	if (compact || available < 4)
		return false;
	word = op_u32_at(bytes, true);
	opcode = word >> 26;
	if (opcode == 0x09) {
		op_set_add(instruction, op_bits(word, 16, 5), op_bits(word, 21, 5), (int16_t)word);
	} else if (opcode == 0x23 || opcode == 0x2b) {
		op_set_transfer(instruction, opcode == 0x23, op_bits(word, 21, 5), (int16_t)word,
				true, false);
		op_add_register(instruction, op_bits(word, 16, 5));
	} else if (opcode == 0x04) {
		op_set_branch(instruction, address + 4 + 4 * (int16_t)word);
		instruction->conditional = true;
	} else if (word == 0x03e00008) {
		instruction->action = OP_JUMPS;
		instruction->base = RA;
	}
	if (instruction->action > OP_STORES) {
		instruction->delay_slot = 4;
		instruction->size = 8;
	}
	return instruction->size <= available;
}

static const struct op_isa isa = {
	.word = 4,
	.sp = SP,
	.lr = RA,
	.kept = { 30, 17 },
	.decode = decode,
	.alignment = { 4 },
};

static const uint8_t function[] = {
	0x27, 0xbd, 0xff, 0xe0, /*  0: addiu sp, sp, -32 */
	0x10, 0x80, 0x00, 0x02, /*  4: beqz a0, 16 */
	0xaf, 0xbf, 0x00, 0x1c, /*     sw ra, 28(sp) */
	0x24, 0x9f, 0x00, 0x01, /* 12: addiu ra, a0, 1 */
	0x8f, 0xbf, 0x00, 0x1c, /* 16: lw ra, 28(sp) */
	0x03, 0xe0, 0x00, 0x08, /* 20: jr ra */
	0x27, 0xbd, 0x00, 0x20, /*     addiu sp, sp, 32 */
};

int main(void)
{
	static const int addresses[] = { 0, 4, 12, 16, 20 };

	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		struct op_text text = { function, .size = sizeof(function) };
		const struct op_point point = { .text = &text,
						.isa = &isa,
						.resume = addresses[i] };
		struct op_rule rule = { 0 };

		if (op_rule_from_code(&point, &rule) != OP_FOUND_RULE)
			return 1;
		printf("%d: frame %d, ", addresses[i], rule.cfa.offset);
		if (op_is_unchanged(rule.return_address, RA))
			puts("ra");
		else
			printf("%d(sp)\n", rule.return_address.offset);
	}
	return 0;
}
