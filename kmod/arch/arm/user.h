/* SPDX-License-Identifier: GPL-2.0 */
/* User registers on 32-bit ARM. See arch/arch.h. */
#ifndef OPROFILE_ARCH_ARM_USER_H
#define OPROFILE_ARCH_ARM_USER_H

#include "arch/arm/user_abi.h"
#include "arch/user_defaults.h"

static inline const struct op_user_abi *op_user_abi(struct pt_regs *regs)
{
	return thumb_mode(regs) ? &op_abi_thumb : &op_abi_a32;
}

static inline void op_user_frame(struct pt_regs *regs, struct op_user_frame *frame)
{
	frame->abi = op_user_abi(regs);
	frame->pc = regs->ARM_pc;
	frame->sp = regs->ARM_sp;
	frame->fp = thumb_mode(regs) ? regs->ARM_r7 : regs->ARM_fp;
	frame->lr = regs->ARM_lr;
}

/* A fault or an interrupt stores -1 where a system call keeps its first argument. */
static inline struct op_user_call op_user_call(struct pt_regs *regs)
{
	return (struct op_user_call){ .number = regs->ARM_r7,
				      .result = regs->ARM_r0,
				      .first_argument = regs->ARM_ORIG_r0,
				      .second_argument = regs->ARM_r1,
				      .entered = regs->ARM_ORIG_r0 != -1UL };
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

static inline unsigned long op_vdso_start(struct mm_struct *mm)
{
#ifdef CONFIG_VDSO
	return mm->context.vdso;
#else
	return 0;
#endif
}

#endif
