// SPDX-License-Identifier: GPL-2.0
/* Kernel stacks on x86, through the kernel's ORC or frame-pointer unwinder. */
#include "arch/arch.h"

#include <asm/unwind.h>

/* @regs is NULL to begin where @task left its CPU. */
static enum op_stack_end unwind(struct op_trace *trace, struct task_struct *task,
				struct pt_regs *regs)
{
	struct unwind_state state;
	bool first = regs;

	/* That one reports any word that looks like a return address. */
	if (IS_ENABLED(CONFIG_UNWINDER_GUESS))
		return OP_END_KERNEL_UNWINDER;

	for (unwind_start(&state, task, regs, NULL); !unwind_done(&state);
	     unwind_next_frame(&state), first = false) {
		bool partial = false;
		struct pt_regs *entry = unwind_get_entry_regs(&state, &partial);
		unsigned long address;

		/* Until entry code has saved them all, the user registers are stale. */
		if (entry && user_mode(entry))
			return partial || entry != task_pt_regs(task) ? OP_END_KERNEL_UNWINDER :
									OP_END_WHOLE;
		address = unwind_get_return_address(&state);
		if (!address)
			return OP_END_KERNEL_UNWINDER;
		/* Some versions begin with the sampled pc, and some with its caller. */
		if (first && address == regs->ip)
			continue;
		if (!op_trace_add_kernel(trace, entry ? address : address - 1, 0))
			return OP_END_DEPTH;
	}
	return unwind_error(&state) || !(task->flags & PF_KTHREAD || is_idle_task(task)) ?
		       OP_END_KERNEL_UNWINDER :
		       OP_END_WHOLE;
}

enum op_stack_end op_walk_kernel(struct op_trace *trace, struct pt_regs *regs)
{
	return unwind(trace, current, regs);
}

enum op_stack_end op_walk_waiting_kernel(struct op_trace *trace, struct task_struct *task)
{
	return unwind(trace, task, NULL);
}
