/* SPDX-License-Identifier: GPL-2.0 */
/* The instruction sets whose stacks can be unwound. */
#ifndef OP_ISAS_H
#define OP_ISAS_H

#include "arch/isa.h"

/* Each is NULL for one that is not known. */
const struct op_isa *op_isa_of_abi(enum op_abi abi);
const struct op_isa *op_isa_of_elf(Elf *elf);

/* For an offset in an OP_IMAGE_HELPERS. False if there is no rule. */
bool op_rule_in_helper(uint64_t offset, struct op_rule *rule);

#endif
