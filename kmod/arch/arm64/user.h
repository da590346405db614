/* SPDX-License-Identifier: GPL-2.0 */
/* User registers and memory on arm64, for 64-bit and 32-bit tasks. See arch/arch.h. */
#ifndef OPROFILE_ARCH_ARM64_USER_H
#define OPROFILE_ARCH_ARM64_USER_H

#include <asm/irq_regs.h>
#include <asm/mmu_context.h>

#include "arch/arm/user_abi.h"

extern const struct op_user_abi op_abi_a64;

static inline const struct op_user_abi *op_user_abi(struct pt_regs *regs)
{
	if (likely(!compat_user_mode(regs)))
		return &op_abi_a64;
	return compat_thumb_mode(regs) ? &op_abi_thumb : &op_abi_a32;
}

static inline void op_user_frame(struct pt_regs *regs, struct op_user_frame *frame)
{
	frame->abi = op_user_abi(regs);
	frame->pc = regs->pc;
	if (compat_user_mode(regs)) {
		frame->sp = (u32)regs->regs[13];
		frame->fp = (u32)regs->regs[frame->abi->fp_register];
		frame->lr = (u32)regs->regs[14];
	} else {
		frame->sp = regs->sp;
		frame->fp = regs->regs[29];
		frame->lr = regs->regs[30];
	}
}

static inline struct op_user_call op_user_call(struct pt_regs *regs)
{
	unsigned long mask = compat_user_mode(regs) ? U32_MAX : ULONG_MAX;

	return (struct op_user_call){ .number = (u32)regs->regs[compat_user_mode(regs) ? 7 : 8],
				      .result = regs->regs[0] & mask,
				      .first_argument = regs->orig_x0 & mask,
				      .second_argument = regs->regs[1] & mask,
				      .entered = in_syscall(regs) };
}

/*
 * A 64-bit task sets the register itself, and the kernel saves it only at a context switch.
 * An NMI in the kernel may be within one, when the register is already the next task's.
 */
static inline unsigned long op_thread_pointer(struct task_struct *task)
{
	struct pt_regs *interrupted = get_irq_regs();

	if (task != current || is_compat_thread(task_thread_info(task)) ||
	    (in_nmi() && !(interrupted && user_mode(interrupted))))
		return task->thread.uw.tp_value;
	return read_sysreg(tpidr_el0);
}

static inline void op_dwarf_registers(struct pt_regs *regs, u64 *values)
{
	int i;

	if (compat_user_mode(regs)) {
		for (i = 0; i < 15; i++)
			values[i] = (u32)regs->regs[i];
		values[15] = regs->pc;
	} else {
		memcpy(values, regs->regs, sizeof(regs->regs));
		values[31] = regs->sp;
	}
}

/* A pointer-authentication code sits above the bits that address memory. */
static inline u64 op_user_address_mask(void)
{
	return TASK_SIZE_64 - 1;
}

static inline unsigned long op_user_limit(void)
{
	return TASK_SIZE_64;
}

/* An NMI can land in a context switch, when memory is already the next task's. */
static inline bool op_user_memory_is_current(struct mm_struct *mm)
{
	return !in_nmi() || system_uses_ttbr0_pan() ||
	       (read_sysreg(ttbr0_el1) & GENMASK_ULL(47, 1)) == phys_to_ttbr(virt_to_phys(mm->pgd));
}

static __always_inline bool op_get_user_pair(unsigned long pair[2], unsigned long address)
{
	return op_unsafe_get_pair(pair, (const unsigned long __user *)address);
}

static inline unsigned long op_vdso_start(struct mm_struct *mm)
{
	return (unsigned long)mm->context.vdso;
}

#endif
