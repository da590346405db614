/* SPDX-License-Identifier: GPL-2.0 */
/* The callers of a user task. */
#ifndef OPROFILE_SAMPLE_USER_STACK_H
#define OPROFILE_SAMPLE_USER_STACK_H

#include "sample/user_memory.h"

/* The state of one walk. */
struct op_user_walk {
	struct op_record_reader reader;
	struct op_trace *trace;
	struct op_address_space *space;
	enum op_unwind_method method;
};

/*
 * Where a task that is in the kernel left its program. That is the pc, but for a system call
 * that never returns: it may end its function, and the pc then lies in the next.
 */
static inline unsigned long op_user_entry_point(struct pt_regs *regs)
{
	const struct op_user_abi *abi = op_user_abi(regs);
	struct op_user_call call = op_user_call(regs);

	if (abi && call.entered &&
	    (call.number == abi->exit_call || call.number == abi->exit_group_call))
		return op_pc_of(regs) - abi->call_size;
	return op_pc_of(regs);
}

/* Adds the callers of the user pc that is already in @trace, or else a stack copy. */
enum op_stack_end op_walk_user(struct op_trace *trace, struct op_address_space *space,
			       struct pt_regs *regs);

#endif
