/* SPDX-License-Identifier: GPL-2.0 */
/* User registers on 32-bit MIPS. See arch/arch.h. */
#ifndef OPROFILE_ARCH_MIPS_USER_H
#define OPROFILE_ARCH_MIPS_USER_H

#include <asm/unistd.h>

#include "arch/mips/frame.h"
#include "arch/user_defaults.h"

/* The ABI's thread pointer is this far past the C library's own description of the thread. */
#define OP_MIPS_THREAD_POINTER_BIAS 0x7000

/* The second is for MIPS16. */
extern const struct op_user_abi op_abi_mips[2];

static inline const struct op_user_abi *op_user_abi(struct pt_regs *regs)
{
	return &op_abi_mips[regs->cp0_epc & OP_PC_MODE_BIT];
}

static inline void op_user_frame(struct pt_regs *regs, struct op_user_frame *frame)
{
	*frame = (struct op_user_frame){ .abi = op_user_abi(regs),
					 .pc = op_pc_of(regs),
					 .sp = regs->regs[OP_MIPS_SP],
					 .lr = regs->regs[OP_MIPS_RA] };
}

static inline bool op_entered_by_call(struct pt_regs *regs)
{
	return (regs->cp0_cause & CAUSEF_EXCCODE) >> CAUSEB_EXCCODE == EXCCODE_SYS;
}

/*
 * The result takes the number's place. Only clone() gives 0 with the stack pointer itself for its
 * second argument, as the first 16 bytes of a stack belong to whatever is called next.
 */
static inline struct op_user_call op_user_call(struct pt_regs *regs)
{
	bool is_child = !regs->regs[2] && regs->regs[5] == regs->regs[OP_MIPS_SP];

	return (struct op_user_call){ .number = is_child ? __NR_clone : regs->regs[2],
				      .result = regs->regs[2],
				      .first_argument = regs->regs[4],
				      .second_argument = regs->regs[5],
				      .entered = op_entered_by_call(regs) };
}

static inline unsigned long op_thread_pointer(struct task_struct *task)
{
	unsigned long pointer = task_thread_info(task)->tp_value;

	return pointer ? pointer - OP_MIPS_THREAD_POINTER_BIAS : 0;
}

void op_dwarf_registers(struct pt_regs *regs, u64 *values);

/* There are no NMIs here to land within a context switch. */
static inline bool op_user_memory_is_current(struct mm_struct *mm)
{
	return true;
}

static inline unsigned long op_vdso_start(struct mm_struct *mm)
{
	return (unsigned long)mm->context.vdso;
}

#endif
