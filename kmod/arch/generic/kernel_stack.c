// SPDX-License-Identifier: GPL-2.0
/* Other architectures export no way to unwind from saved registers. */
#include "arch/arch.h"

enum op_stack_end op_walk_kernel(struct op_trace *trace, struct pt_regs *regs)
{
	return OP_END_ARCHITECTURE;
}

enum op_stack_end op_walk_waiting_kernel(struct op_trace *trace, struct task_struct *task)
{
	return OP_END_ARCHITECTURE;
}
