/* SPDX-License-Identifier: GPL-2.0 */
/* 64-bit Arm. */
#ifndef OP_ARCH_ARM64_H
#define OP_ARCH_ARM64_H

#include "arch/instruction.h"

bool op_decode_arm64(const uint8_t *bytes, size_t available, uint64_t address, bool compact,
		     struct op_instruction *instruction);

#endif
