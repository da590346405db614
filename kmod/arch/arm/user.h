/* SPDX-License-Identifier: GPL-2.0 */
/* User registers on 32-bit ARM. See arch/arch.h. */
#ifndef OPROFILE_ARCH_ARM_USER_H
#define OPROFILE_ARCH_ARM_USER_H

#include <linux/mm.h>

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

#if __LINUX_ARM_ARCH__ >= 7
#define PAR_FAULT BIT(0)
#define PAR_SUPERSECTION BIT(1)

/*
 * Here another CPU may free a page table at any time, so only the MMU can walk one with no
 * lock. ATS1CUR translates @address as a read by the current task. 0 if that would fault,
 * as it does unless the caller has opened access to user memory.
 */
static __always_inline unsigned long op_translate_user(unsigned long address)
{
	u32 low, high = 0;

	asm volatile("mcr p15, 0, %0, c7, c8, 2" : : "r"(address) : "memory");
	isb();
	if (IS_ENABLED(CONFIG_ARM_LPAE))
		asm volatile("mrrc p15, 0, %0, %1, c7" : "=r"(low), "=r"(high));
	else
		asm volatile("mrc p15, 0, %0, c7, c4, 0" : "=r"(low));
	if (low & (PAR_FAULT | PAR_SUPERSECTION))
		return 0;
	return (high & 0xff) << (32 - PAGE_SHIFT) | low >> PAGE_SHIFT;
}

#define op_translate_user op_translate_user
#endif

#endif
