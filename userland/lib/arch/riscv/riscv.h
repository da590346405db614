/* SPDX-License-Identifier: GPL-2.0 */
/* 64-bit RISC-V. Compressed instructions mix freely with the rest, so they are no set of their own. */
#ifndef OP_ARCH_RISCV_H
#define OP_ARCH_RISCV_H

#include "arch/instruction.h"

enum {
	OP_RISCV_ZERO = 0,
	OP_RISCV_RA = 1,
	OP_RISCV_SP = 2,
	OP_RISCV_T1 = 6,
	OP_RISCV_FP = 8,
	OP_RISCV_S1 = 9,
	OP_RISCV_T3 = 28,
};

/* The frame pointer points just past the frame record. */
#define OP_RISCV_RECORD_SIZE 16

bool op_decode_riscv(const uint8_t *bytes, size_t available, uint64_t address, bool compact,
		     struct op_instruction *instruction);
enum op_fp_use op_find_riscv_fp_use(const struct op_point *point, struct op_rule *rule);

#endif
