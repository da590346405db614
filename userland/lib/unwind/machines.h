/* SPDX-License-Identifier: GPL-2.0 */
/* The architectures whose stacks can be unwound. */
#ifndef OP_MACHINES_H
#define OP_MACHINES_H

#include "unwind/arch/machine.h"

/* Each is NULL for one that is not known. */
const struct op_machine *op_machine(enum op_abi abi);
const struct op_machine *op_machine_of_elf(Elf *elf);

/* For an offset in an OP_IMAGE_HELPERS. False if there is no rule. */
bool op_rule_in_helper(uint64_t offset, struct op_rule *rule);

#endif
