// SPDX-License-Identifier: GPL-2.0
/* The conventions of o32 programs. */
#include "arch/mips/user.h"

#define COMMON_MEMBERS                                                                  \
	.id = OP_ABI_MIPS32, .word_size = 4, .sp_register = OP_MIPS_SP, .mode_mask = 1, \
	.call_size = 4, .exit_call = __NR_exit, .exit_group_call = __NR_exit_group,     \
	.clone_call = __NR_clone

const struct op_user_abi op_abi_mips[2] = {
	{ COMMON_MEMBERS },
	{ COMMON_MEMBERS, .copy_flags = OP_COPY_COMPACT, .mode = 1 },
};

DEFINE_PER_CPU(struct op_mips_entry, op_mips_entry);

void op_dwarf_registers(struct pt_regs *regs, u64 *values)
{
	const struct op_mips_entry *entry = this_cpu_ptr(&op_mips_entry);
	unsigned int i;

	/* The kernel keeps a flag in the zero register's place. */
	for (i = 1; i < ARRAY_SIZE(regs->regs); i++)
		values[i] = regs->regs[i];
	if (!op_entered_by_call(regs))
		return;
	/* A stale frame pointer could give a false caller, where 0 only cuts the stack. */
	values[OP_MIPS_S1] = entry->regs == regs ? entry->s1 : 0;
	values[OP_MIPS_FP] = entry->regs == regs ? entry->fp : 0;
}
