/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OP_PROLOGUE_H
#define OP_PROLOGUE_H

#include "arch/instruction.h"

/* For code that never returns: finds its prologue, and follows the instructions from there. */
enum op_finding op_rule_from_prologue(const struct op_point *point, struct op_rule *rule);

#endif
