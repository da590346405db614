/* SPDX-License-Identifier: GPL-2.0 */
/* 64-bit Arm. */
#ifndef OP_UNWIND_ARM64_H
#define OP_UNWIND_ARM64_H

#include "unwind/arch/arm-common/instruction.h"

extern const struct op_machine op_machine_arm64;

void op_decode_a64(uint32_t word, uint64_t address, struct op_instruction *instruction);

#endif
