/* SPDX-License-Identifier: GPL-2.0 */
/* Rules from the instructions themselves, for an instruction set that has a decoder. */
#ifndef OP_FOLLOW_H
#define OP_FOLLOW_H

#include "arch/instruction.h"

/* Follows them from @point to a return. Each leaves @rule unspecified if it finds none. */
enum op_finding op_rule_from_code(const struct op_point *point, struct op_rule *rule);
/* Follows them from @prologue, where no frame is made yet, to @point. */
enum op_finding op_rule_from_start(const struct op_point *point, uint64_t prologue,
				   struct op_rule *rule);

#endif
