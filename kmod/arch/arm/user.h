/* SPDX-License-Identifier: GPL-2.0 */
/* User registers on 32-bit ARM. See arch/arch.h. */
#ifndef OPROFILE_ARCH_ARM_USER_H
#define OPROFILE_ARCH_ARM_USER_H

#include "arch/user_defaults.h"

static inline enum op_abi op_user_abi(struct pt_regs *regs)
{
	return OP_ABI_ARM;
}

static inline void op_user_frame(struct pt_regs *regs, struct op_user_frame *frame)
{
	frame->abi = OP_ABI_ARM;
	frame->thumb = thumb_mode(regs);
	frame->pc = regs->ARM_pc;
	frame->sp = regs->ARM_sp;
	frame->fp = frame->thumb ? regs->ARM_r7 : regs->ARM_fp;
	frame->lr = regs->ARM_lr;
}

static inline unsigned long op_thread_pointer(struct task_struct *task)
{
	return task_thread_info(task)->tp_value[0];
}

static inline void op_dwarf_registers(struct pt_regs *regs, u64 *values)
{
	int i;

	for (i = 0; i < 16; i++)
		values[i] = regs->uregs[i];
}

/* There are no NMIs here to land within a context switch. */
static inline bool op_user_memory_is_current(struct mm_struct *mm)
{
	return true;
}

#endif
