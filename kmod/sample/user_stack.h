/* SPDX-License-Identifier: GPL-2.0 */
/* The callers of a user task. */
#ifndef OPROFILE_SAMPLE_USER_STACK_H
#define OPROFILE_SAMPLE_USER_STACK_H

#include "sample/user_address.h"

/* Adds the callers of the user pc that is already in @trace, or else a stack copy. */
enum op_stack_end op_walk_user(struct op_trace *trace, struct op_address_space *space,
			       struct pt_regs *regs);

#endif
