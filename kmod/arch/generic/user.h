/* SPDX-License-Identifier: GPL-2.0 */
/* For architectures whose user stacks are not walked. See arch/arch.h. */
#ifndef OPROFILE_ARCH_GENERIC_USER_H
#define OPROFILE_ARCH_GENERIC_USER_H

#include "arch/user_defaults.h"

static inline const struct op_user_abi *op_user_abi(struct pt_regs *regs)
{
	return NULL;
}

static inline void op_user_frame(struct pt_regs *regs, struct op_user_frame *frame)
{
	*frame = (struct op_user_frame){};
}

static inline struct op_user_call op_user_call(struct pt_regs *regs)
{
	return (struct op_user_call){};
}

static inline unsigned long op_vdso_start(struct mm_struct *mm)
{
	return 0;
}

static inline unsigned long op_thread_pointer(struct task_struct *task)
{
	return 0;
}

static inline void op_dwarf_registers(struct pt_regs *regs, u64 *values)
{
}

/* No user stack is walked. */
static inline bool op_user_memory_is_current(struct mm_struct *mm)
{
	return true;
}

#endif
