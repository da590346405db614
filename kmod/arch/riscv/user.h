/* SPDX-License-Identifier: GPL-2.0 */
/* User registers and memory on 64-bit RISC-V. See arch/arch.h. */
#ifndef OPROFILE_ARCH_RISCV_USER_H
#define OPROFILE_ARCH_RISCV_USER_H

#include "arch/arch.h"

extern const struct op_user_abi op_abi_riscv64;

static inline const struct op_user_abi *op_user_abi(struct pt_regs *regs)
{
#ifdef CONFIG_COMPAT
	if ((regs->status & SR_UXL) == SR_UXL_32)
		return NULL;
#endif
	return &op_abi_riscv64;
}

static inline void op_user_frame(struct pt_regs *regs, struct op_user_frame *frame)
{
	*frame = (struct op_user_frame){ .abi = op_user_abi(regs),
					 .pc = regs->epc,
					 .sp = regs->sp,
					 .fp = regs->s0,
					 .lr = regs->ra };
}

static inline struct op_user_call op_user_call(struct pt_regs *regs)
{
	return (struct op_user_call){ .number = regs->a7,
				      .result = regs->a0,
				      .first_argument = regs->orig_a0,
				      .second_argument = regs->a1,
				      .entered = regs->cause == EXC_SYSCALL };
}

static inline unsigned long op_thread_pointer(struct task_struct *task)
{
	return task_pt_regs(task)->tp;
}

/* They are saved in DWARF's order, with the pc in the zero register's place. */
static inline void op_dwarf_registers(struct pt_regs *regs, u64 *values)
{
	memcpy(values, regs, offsetofend(struct pt_regs, t6));
	values[0] = 0;
}

static inline u64 op_user_address_mask(void)
{
	return ULONG_MAX;
}

static inline unsigned long op_user_limit(void)
{
	return TASK_SIZE;
}

/* There are no NMIs here to land within a context switch. */
static inline bool op_user_memory_is_current(struct mm_struct *mm)
{
	return true;
}

/* The kernel's copying routine would take these byte by byte. */
static __always_inline bool op_get_user_pair(unsigned long pair[2], unsigned long address)
{
	const unsigned long __user *from = (const unsigned long __user *)address;

	return !__get_user(pair[0], from) && !__get_user(pair[1], from + 1);
}

static inline unsigned long op_vdso_start(struct mm_struct *mm)
{
	return (unsigned long)mm->context.vdso;
}

#endif
