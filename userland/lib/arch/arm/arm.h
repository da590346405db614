/* SPDX-License-Identifier: GPL-2.0 */
/* 32-bit Arm, in both of its instruction sets. Thumb is the compact one. */
#ifndef OP_ARCH_ARM_H
#define OP_ARCH_ARM_H

#include "arch/instruction.h"
#include "arch/section.h"

#define OP_ARM_THUMB_FP 7
#define OP_ARM_IP 12
#define OP_ARM_SP 13
#define OP_ARM_LR 14
#define OP_ARM_PC 15

/* Operations of struct op_isa. arm64 shares the first. */
enum op_fp_use op_find_arm_fp_use(const struct op_point *point, struct op_rule *rule);
bool op_decode_arm(const uint8_t *bytes, size_t available, uint64_t address, bool thumb,
		   struct op_instruction *instruction);
enum op_finding op_rule_from_exidx(const struct op_point *point, struct op_rule *rule);
void op_mark_exidx_starts(const struct op_section *section);
bool op_guess_thumb(const struct op_section *section, size_t at, bool was_thumb);
size_t op_mark_arm_data(const struct op_section *section, size_t at, bool thumb);

#endif
