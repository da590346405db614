/* SPDX-License-Identifier: GPL-2.0 */
/* Steps from a frame of the kernel's to its caller's, by reading MIPS32 instructions. */
#ifndef OPROFILE_ARCH_MIPS_FRAME_H
#define OPROFILE_ARCH_MIPS_FRAME_H

#include <linux/percpu.h>
#include <linux/ptrace.h>

#define OP_MIPS_S1 17
#define OP_MIPS_SP 29
#define OP_MIPS_FP 30
#define OP_MIPS_RA 31

/* The registers that are followed: the return address, and the two that programs' frames go by. */
enum op_mips_kept {
	OP_KEPT_RA,
	OP_KEPT_FP,
	OP_KEPT_S1,
	OP_MIPS_NR_KEPT
};

struct op_mips_frame {
	unsigned long pc;
	unsigned long sp;
	unsigned long kept[OP_MIPS_NR_KEPT];
	/* The only two stacks that may be read: the task's, and the one that was in use. */
	unsigned long stacks[2];
	/* The last address of a page outside the kernel's own text that is known to be RAM, or 0. */
	unsigned long ram_page;
};

/* Each is false unless @address is in RAM, and for the second, in one of the stacks. */
bool op_mips_read_code(struct op_mips_frame *frame, unsigned long address, u32 *word);
bool op_mips_read_stack(const struct op_mips_frame *frame, unsigned long address,
			unsigned long *word);

/* For a frame whose pc is a return address, and for one that stands at any instruction. */
bool op_mips_leave_caller(struct op_mips_frame *frame);
bool op_mips_leave_interrupted(struct op_mips_frame *frame);

/*
 * A system call saves no callee-saved register, so the program's values are wherever the
 * kernel's functions have put them. This has them, from this CPU's last walk of a kernel stack.
 */
struct op_mips_entry {
	/* NULL unless that walk reached these. */
	const struct pt_regs *regs;
	unsigned long s1;
	unsigned long fp;
};

DECLARE_PER_CPU(struct op_mips_entry, op_mips_entry);

#endif
