/* SPDX-License-Identifier: GPL-2.0 */
/* Rules from DWARF's call frame information. */
#ifndef OP_CFI_H
#define OP_CFI_H

#include "arch/isa.h"

/* @cfi may be NULL. Leaves @rule unspecified unless it finds one. */
enum op_finding op_rule_from_cfi(const struct op_point *point, Dwarf_CFI *cfi,
				 struct op_rule *rule);
/* @elf's headers must be writable. NULL if it has no table. */
Dwarf_CFI *op_open_eh_frame(Elf *elf);

#endif
