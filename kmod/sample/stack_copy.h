/* SPDX-License-Identifier: GPL-2.0 */
/* Stack copies, which user space unwinds by tables. */
#ifndef OPROFILE_SAMPLE_STACK_COPY_H
#define OPROFILE_SAMPLE_STACK_COPY_H

#include "sample/user_address.h"

/*
 * @resume is NULL to copy from the task's own registers; see OP_COPY_CONTINUES.
 * Returns the end that the stack has until it is unwound.
 */
enum op_stack_end op_copy_stack(struct op_trace *trace, struct op_address_space *space,
				struct pt_regs *regs, const struct op_user_frame *resume);

int op_stack_copy_init(void);
void op_stack_copy_exit(void);

#endif
