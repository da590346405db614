/* SPDX-License-Identifier: GPL-2.0 */
/* MIPS32 before Release 6, with the o32 ABI. Its compact set is MIPS16e. */
#ifndef OP_ARCH_MIPS_H
#define OP_ARCH_MIPS_H

#include "arch/instruction.h"
#include "arch/section.h"

enum {
	OP_MIPS_ZERO = 0,
	OP_MIPS_S0 = 16,
	/* MIPS16's frame pointer. */
	OP_MIPS_S1 = 17,
	OP_MIPS_S2 = 18,
	OP_MIPS_T9 = 25,
	OP_MIPS_SP = 29,
	OP_MIPS_FP = 30,
	OP_MIPS_RA = 31,
};

/* The top five bits of a MIPS16 instruction. These two begin one of two halfwords. */
#define OP_MIPS16_JAL 0x03
#define OP_MIPS16_EXTEND 0x1e
#define OP_MIPS16_NOP 0x6500

static inline uint32_t op_mips16_at(const uint8_t *bytes, bool big_endian)
{
	return big_endian ? (uint32_t)bytes[0] << 8 | bytes[1] : op_le16(bytes);
}

/* The 16-bit immediate of an instruction that has the prefix @extend. */
static inline int32_t op_mips16_immediate(uint32_t extend, uint32_t half)
{
	return (int16_t)((extend & 0x1f) << 11 | (extend & 0x7e0) | (half & 0x1f));
}

/* Each fills in a delay slot, but does not check that the slot is there. */
void op_decode_mips32(uint32_t word, uint64_t address, struct op_instruction *instruction);
/* @second is the halfword after @first, or 0. */
void op_decode_mips16(uint32_t first, uint32_t second, uint64_t address,
		      struct op_instruction *instruction);

/* sweep.c */
bool op_mips_looks_compact(const struct op_point *point);
bool op_mips_is_literal_pool(const struct op_point *point);
bool op_mips_guess_compact(const struct op_section *section, size_t at, bool was_compact);
size_t op_mips_mark_data(const struct op_section *section, size_t at, bool compact);
void op_mips_mark_starts(const struct op_section *section);

#endif
