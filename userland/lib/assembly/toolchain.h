/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OP_ASSEMBLY_TOOLCHAIN_H
#define OP_ASSEMBLY_TOOLCHAIN_H

#include "arch/target.h"
#include "base/base.h"

/* NULL if there is none, and then @error names one to install. */
const char *op_find_objdump(const struct op_target *target, struct op_error *error);

#endif
