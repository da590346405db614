// SPDX-License-Identifier: GPL-2.0
/* Kernel stacks on RISC-V, whose unwinder is not exported, by frame records. */
#include "arch/arch.h"

#define EXCEPTION_SIZE ALIGN(sizeof(struct pt_regs), 16)
/* From 5.13, the kernel's and the modules' code is all that is mapped up here. */
#define LOWEST_CODE (-(unsigned long)SZ_4G)

struct stacks {
	unsigned long task_low;
	/* The stack that was in use, which may be the interrupt stack. */
	unsigned long sp;
};

static inline bool is_on_a_stack(const struct stacks *stacks, unsigned long address)
{
	return address - stacks->task_low < THREAD_SIZE ||
	       (address >= stacks->sp && address < ALIGN(stacks->sp, THREAD_SIZE));
}

static inline bool read_word(const struct stacks *stacks, const void *address, unsigned long *word)
{
	if (!is_on_a_stack(stacks, (unsigned long)address))
		return false;
	*word = READ_ONCE_NOCHECK(*(unsigned long *)address);
	return true;
}

/* jal, jalr or c.jalr, with ra for its link. */
static bool follows_call(unsigned long address)
{
	u32 word;

	if (address < LOWEST_CODE + sizeof(word) || address % 2 ||
	    copy_from_kernel_nofault(&word, (void *)address - sizeof(word), sizeof(word)))
		return false;
	return (word & 0xff7) == 0x0e7 || (word & 0xf07f0000) == 0x90020000;
}

static void add_candidate(struct op_trace *trace, unsigned long ra)
{
	/* The compiler also uses the register for other things. */
	if (follows_call(ra))
		op_trace_add_kernel(trace, ra - 1, OP_FRAME_CANDIDATE);
}

/*
 * Entry code calls its handler with sp at the saved registers, and with the sp that it found in the
 * frame pointer. So the handler's frame ends where they begin, and its record leads past them.
 */
static bool is_exception(const struct stacks *stacks, unsigned long fp, unsigned long next_fp)
{
	const struct pt_regs *saved = (struct pt_regs *)fp;
	unsigned long sp, status;

	return next_fp == fp + EXCEPTION_SIZE && read_word(stacks, &saved->sp, &sp) &&
	       sp == next_fp && read_word(stacks, &saved->status, &status) &&
	       (status & (SR_PP | SR_IE)) == SR_PP;
}

static enum op_stack_end follow_records(struct op_trace *trace, struct task_struct *task,
					unsigned long fp, unsigned long sp)
{
	struct stacks stacks = { (unsigned long)task_stack_page(task), sp };
	unsigned long top = (unsigned long)task_pt_regs(task);
	unsigned int steps;

	if (!IS_ENABLED(CONFIG_FRAME_POINTER))
		return OP_END_KERNEL_UNWINDER;
	for (steps = 0; sp != top && steps < OP_MAX_KERNEL_FRAMES; steps++) {
		const unsigned long *record = (unsigned long *)(fp - OP_RECORD_BELOW_FP);
		const struct pt_regs *saved = (struct pt_regs *)fp;
		unsigned long next_fp, ra;

		/* An idle task's first function was jumped to. */
		if (is_idle_task(task) && fp - top <= EXCEPTION_SIZE)
			return OP_END_WHOLE;
		if (!IS_ALIGNED(fp, 16) || !read_word(&stacks, record + 1, &ra))
			break;
		/* A leaf's record is only the caller's frame pointer. The candidate is that caller. */
		if (is_on_a_stack(&stacks, ra - 1)) {
			fp = ra;
			continue;
		}
		if (!read_word(&stacks, record, &next_fp) || (long)ra >= 0)
			break;
		if (!op_trace_add_kernel(trace, ra - 1, 0))
			return OP_END_DEPTH;
		sp = fp;
		fp = next_fp;
		if (sp == top || !is_exception(&stacks, sp, next_fp))
			continue;
		if (!op_trace_add_kernel(trace, READ_ONCE_NOCHECK(saved->epc), 0))
			return OP_END_DEPTH;
		add_candidate(trace, READ_ONCE_NOCHECK(saved->ra));
		sp = next_fp;
		fp = READ_ONCE_NOCHECK(saved->s0);
	}
	return sp == top ? OP_END_WHOLE : OP_END_KERNEL_UNWINDER;
}

enum op_stack_end op_walk_kernel(struct op_trace *trace, struct pt_regs *regs)
{
	add_candidate(trace, regs->ra);
	return follow_records(trace, current, regs->s0, regs->sp);
}

enum op_stack_end op_walk_waiting_kernel(struct op_trace *trace, struct task_struct *task)
{
	unsigned long sp = READ_ONCE(task->thread.sp);

	/* One that has yet to run stands at the start of a function. */
	op_trace_add_kernel(
		trace, READ_ONCE(task->thread.ra) - (sp != (unsigned long)task_pt_regs(task)), 0);
	return follow_records(trace, task, READ_ONCE(task->thread.s[0]), sp);
}
