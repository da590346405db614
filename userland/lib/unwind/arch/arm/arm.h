/* SPDX-License-Identifier: GPL-2.0 */
/* 32-bit Arm, in both of its instruction sets. */
#ifndef OP_UNWIND_ARM_H
#define OP_UNWIND_ARM_H

#include "unwind/arch/arm-common/instruction.h"

extern const struct op_machine op_machine_arm;

void op_decode_a32(uint32_t word, uint32_t address, struct op_instruction *instruction);
bool op_decode_t32(const uint8_t *bytes, size_t available, uint32_t address,
		   struct op_instruction *instruction);
enum op_finding op_rule_from_exidx(const struct op_point *point, struct op_rule *rule);

/* For an offset in the kernel's page of user helpers. */
bool op_rule_in_arm_helper(uint64_t offset, struct op_rule *rule);

#endif
