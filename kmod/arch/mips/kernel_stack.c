// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel stacks on 32-bit MIPS. A step that goes wrong may still give a plausible frame, so frames
 * are believed only up to a landmark that a wrong walk would have missed: the top of a stack, or
 * an exception's saved registers.
 */
#include <linux/sched/task.h>
#include <asm/inst.h>
#include <asm/irq.h>

#include "arch/arch.h"
#include "arch/mips/frame.h"

/* move sp, s1, as or and as addu. Entry code leaves the interrupt stack so. */
#define RESTORE_SP 0x0220e825
#define RESTORE_SP_BY_SUM 0x0220e821

/* Their instructions have other encodings. */
#define CAN_READ_CODE (!IS_ENABLED(CONFIG_CPU_MICROMIPS) && !IS_ENABLED(CONFIG_CPU_MIPSR6))

struct walk {
	struct op_trace *trace;
	struct task_struct *task;
	struct op_mips_frame frame;
	/* How many of the trace's frames lie before a landmark. */
	unsigned int nr_proven;
	/* The frame stands at any instruction, and is in the trace already. */
	bool interrupted;
	bool full;
};

static void add_frame(struct walk *walk, unsigned long address)
{
	walk->full |= !op_trace_add_kernel(walk->trace, address, 0);
}

static void load_registers(struct walk *walk, const struct pt_regs *regs)
{
	walk->frame.pc = regs->cp0_epc;
	walk->frame.sp = regs->regs[OP_MIPS_SP];
	walk->frame.kept[OP_KEPT_RA] = regs->regs[OP_MIPS_RA];
	walk->frame.kept[OP_KEPT_FP] = regs->regs[OP_MIPS_FP];
	walk->frame.kept[OP_KEPT_S1] = regs->regs[OP_MIPS_S1];
	walk->interrupted = true;
}

static bool follows_call(struct op_mips_frame *frame)
{
	union mips_instruction call;

	if (!op_mips_read_code(frame, frame->pc - 8, &call.word))
		return false;
	if (call.r_format.opcode == spec_op)
		return call.r_format.func == jalr_op;
	return call.r_format.opcode == jal_op ||
	       (call.r_format.opcode == bcond_op && call.r_format.rt == bgezal_op);
}

/*
 * The registers of an earlier exception can lie unchanged among a function's variables, so the
 * code must be entry code too. That jumps away after its call, or returns to a label.
 */
static bool is_at_exception(struct op_mips_frame *frame, bool after_call)
{
	const struct pt_regs *saved = (struct pt_regs *)frame->sp;
	unsigned long word;
	u32 next;

	if (!op_mips_read_stack(frame, (unsigned long)&saved->regs[OP_MIPS_SP], &word) ||
	    word != (unsigned long)(saved + 1) ||
	    !op_mips_read_stack(frame, (unsigned long)&saved->cp0_epc, &word) ||
	    !op_mips_read_code(frame, frame->pc, &next))
		return false;
	return !after_call || next >> 26 == j_op || next == RESTORE_SP || next == RESTORE_SP_BY_SUM;
}

/* Adds the frame of a return address, and leaves it. False if the walk can go no further. */
static bool leave_caller(struct walk *walk)
{
	struct op_mips_frame *frame = &walk->frame;
	bool after_call = follows_call(frame);

	add_frame(walk, frame->pc - after_call);
	/* The top word of the interrupt stack leads to the registers, on the task's stack. */
	if (frame->sp == frame->stacks[1] + IRQ_STACK_START &&
	    !op_mips_read_stack(frame, frame->sp, &frame->sp))
		return false;
	if (frame->sp == (unsigned long)task_pt_regs(walk->task))
		return false;
	if (!is_at_exception(frame, after_call))
		return after_call && op_mips_leave_caller(frame);
	load_registers(walk, (struct pt_regs *)frame->sp);
	add_frame(walk, frame->pc);
	walk->nr_proven = walk->trace->nr_frames;
	return true;
}

/* An idle task began with a jump, or on the boot CPU in init text, which has been freed. */
static bool is_past_start_of_idle(const struct walk *walk)
{
	const struct op_mips_frame *frame = &walk->frame;

	if (walk->task == &init_task)
		return frame->sp - frame->stacks[0] < THREAD_SIZE &&
		       frame->pc - (unsigned long)&init_task < SZ_4M;
	return is_idle_task(walk->task) && frame->sp == (unsigned long)task_pt_regs(walk->task);
}

static enum op_stack_end unwind(struct walk *walk)
{
	struct op_mips_frame *frame = &walk->frame;
	struct pt_regs *top = task_pt_regs(walk->task);
	bool goes_on = CAN_READ_CODE;
	unsigned int steps;
	u32 word;

	this_cpu_write(op_mips_entry.regs, NULL);
	frame->stacks[0] = (unsigned long)task_stack_page(walk->task);
	frame->stacks[1] = ALIGN_DOWN(frame->sp, THREAD_SIZE);
	for (steps = 0; goes_on && steps < OP_MAX_KERNEL_FRAMES; steps++) {
		if (walk->interrupted) {
			walk->interrupted = false;
			/* This is entry code, or a function that it called and that has no frame. */
			goes_on =
				frame->sp != (unsigned long)top && op_mips_leave_interrupted(frame);
			continue;
		}
		if (is_past_start_of_idle(walk))
			return walk->full ? OP_END_DEPTH : OP_END_WHOLE;
		goes_on = leave_caller(walk);
	}
	if (frame->sp != (unsigned long)top || !op_mips_read_code(frame, frame->pc, &word)) {
		walk->trace->nr_frames = walk->nr_proven;
		return OP_END_KERNEL_UNWINDER;
	}
	*this_cpu_ptr(&op_mips_entry) =
		(struct op_mips_entry){ top, frame->kept[OP_KEPT_S1], frame->kept[OP_KEPT_FP] };
	return walk->full ? OP_END_DEPTH : OP_END_WHOLE;
}

enum op_stack_end op_walk_kernel(struct op_trace *trace, struct pt_regs *regs)
{
	struct walk walk = { .trace = trace, .task = current, .nr_proven = trace->nr_frames };

	load_registers(&walk, regs);
	return unwind(&walk);
}

enum op_stack_end op_walk_waiting_kernel(struct op_trace *trace, struct task_struct *task)
{
	struct walk walk = { .trace = trace, .task = task };

	walk.frame.pc = READ_ONCE(task->thread.reg31);
	walk.frame.sp = READ_ONCE(task->thread.reg29);
	walk.frame.kept[OP_KEPT_FP] = READ_ONCE(task->thread.reg30);
	walk.frame.kept[OP_KEPT_S1] = READ_ONCE(task->thread.reg17);
	return unwind(&walk);
}
