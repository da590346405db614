/* SPDX-License-Identifier: GPL-2.0 */
/* User registers on x86, for 64-bit and 32-bit tasks. See arch/arch.h. */
#ifndef OPROFILE_ARCH_X86_USER_H
#define OPROFILE_ARCH_X86_USER_H

#include "arch/user_defaults.h"

#ifdef CONFIG_X86_64

extern const struct op_user_abi op_abi_x86_64, op_abi_i386;

static inline const struct op_user_abi *op_user_abi(struct pt_regs *regs)
{
	return user_64bit_mode(regs) ? &op_abi_x86_64 : &op_abi_i386;
}

static inline void op_user_frame(struct pt_regs *regs, struct op_user_frame *frame)
{
	unsigned long mask = user_64bit_mode(regs) ? ULONG_MAX : U32_MAX;

	*frame = (struct op_user_frame){ .abi = op_user_abi(regs),
					 .pc = regs->ip,
					 .sp = regs->sp & mask,
					 .fp = regs->bp & mask };
}

/* The number is known only in the kernel, where any other entry stores -1 in its place. */
static inline struct op_user_call op_user_call(struct pt_regs *regs)
{
	return (struct op_user_call){
		.number = regs->orig_ax,
		.result = regs->ax,
		.first_argument = user_64bit_mode(regs) ? regs->di : (u32)regs->bx,
		.second_argument = user_64bit_mode(regs) ? regs->si : (u32)regs->cx,
		.entered = true,
	};
}

/* The C libraries set it through arch_prctl() or clone(), which keep this up to date. */
static inline unsigned long op_thread_pointer(struct task_struct *task)
{
	return task->thread.fsbase;
}

static inline void op_dwarf_registers(struct pt_regs *regs, u64 *values)
{
	const u64 wide[] = { regs->ax,	regs->dx,  regs->cx,  regs->bx,	 regs->si,  regs->di,
			     regs->bp,	regs->sp,  regs->r8,  regs->r9,	 regs->r10, regs->r11,
			     regs->r12, regs->r13, regs->r14, regs->r15, regs->ip };
	const u32 narrow[] = { regs->ax, regs->cx, regs->dx, regs->bx, regs->sp,
			       regs->bp, regs->si, regs->di, regs->ip };
	int i;

	if (user_64bit_mode(regs))
		memcpy(values, wide, sizeof(wide));
	else
		for (i = 0; i < ARRAY_SIZE(narrow); i++)
			values[i] = narrow[i];
}

/*
 * An NMI can land in a context switch, when memory is already the next task's. The last
 * one's page tables may then be freed, as no TLB flush waits for this CPU any more.
 */
static inline bool op_user_memory_is_current(struct mm_struct *mm)
{
	return !in_nmi() || __va(read_cr3_pa()) == mm->pgd;
}

static inline unsigned long op_vdso_start(struct mm_struct *mm)
{
	return (unsigned long)mm->context.vdso;
}

#else
#include "arch/generic/user.h"
#endif

#endif
