// SPDX-License-Identifier: GPL-2.0
/* Kernel stacks on 32-bit ARM, through the kernel's own unwinder. */
#include "arch/arch.h"
#include "arch/arm/prologue.h"

#if defined(CONFIG_ARM_UNWIND) || defined(CONFIG_FRAME_POINTER)

/* A system call pushes its fifth and sixth arguments below the saved registers. */
#define CALL_ARGUMENTS 8
/* With clang's frame pointers, the unwinder leaves sp below a frame record too. */
#define TOP_SLACK (CALL_ARGUMENTS + 8)
/* Besides the registers, an exception's frame holds a few words, and room for kprobes. */
#define EXCEPTION_SLACK 128

/*
 * A step that goes wrong gives a plausible frame as often as not. So frames are believed only
 * up to a landmark that a wrong walk would have missed: the top of a stack, or an exception.
 */
struct walk {
	struct op_trace *trace;
	struct task_struct *task;
	struct stackframe frame;
	/* The stack that was in use, which may be the interrupt stack. */
	unsigned long first_stack;
	unsigned long last_sp;
	unsigned int steps;
	/* How many of the trace's frames lie before a landmark, and how many were stepped from. */
	unsigned int nr_proven;
	unsigned int nr_unwound;
	/* The walk begins at an interrupted instruction, which is in the trace already. */
	bool interrupted;
	bool full;
	bool at_top;
};

static bool is_on_a_stack(const struct walk *walk, unsigned long address)
{
	return address - (unsigned long)task_stack_page(walk->task) < THREAD_SIZE ||
	       address - walk->first_stack < THREAD_SIZE;
}

/*
 * The kernel's unwinders read through the frame's sp and fp with no protection, and bound
 * them only by each other. After a wrong step, they can hold anything.
 */
static bool make_next_step_safe(struct walk *walk)
{
	walk->last_sp = walk->frame.sp;
	/* Where it left the task's stack for the interrupt stack, sp is just past that one's end. */
	if (!is_on_a_stack(walk, walk->frame.sp - 1))
		return false;
	if (is_on_a_stack(walk, walk->frame.fp))
		return true;
	/* Tables seldom use fp. A step that does will fail on this value, before it reads. */
	walk->frame.fp = (unsigned long)task_stack_page(walk->task);
	return IS_ENABLED(CONFIG_ARM_UNWIND);
}

static unsigned long distance_to_top(const struct walk *walk)
{
	return (unsigned long)task_pt_regs(walk->task) - walk->frame.sp;
}

static void add_frame(struct walk *walk, unsigned long address)
{
	if (!op_trace_add_kernel(walk->trace, address, 0))
		walk->full = true;
}

static void pass_landmark(struct walk *walk)
{
	walk->nr_proven = walk->trace->nr_frames;
}

/* Whether the last step loaded its frame from the registers that an exception saved. */
static bool left_exception(const struct walk *walk)
{
	const struct pt_regs *saved = (struct pt_regs *)walk->last_sp;

	return IS_ENABLED(CONFIG_ARM_UNWIND) && walk->last_sp &&
	       walk->frame.sp - walk->last_sp - sizeof(*saved) < EXCEPTION_SLACK &&
	       READ_ONCE_NOCHECK(saved->ARM_sp) == walk->frame.sp &&
	       READ_ONCE_NOCHECK(saved->ARM_pc) == walk->frame.pc;
}

/* Entry code is at the start of the kernel's text, and the scheduler is near its end. */
static bool may_be_entry_code(unsigned long address)
{
	return address >= TASK_SIZE && address < (unsigned long)schedule;
}

/* Adds the frame of a return address. False if it is the last. */
static bool add_caller(struct walk *walk)
{
	unsigned long pc = walk->frame.pc & ~1UL, distance = distance_to_top(walk);

	/* A CPU jumps to its idle task's first function, with nothing on the stack. */
	if (is_idle_task(walk->task) && distance == -sizeof(struct pt_regs)) {
		walk->at_top = true;
		return false;
	}
	if (walk->frame.sp == walk->first_stack + THREAD_SIZE)
		pass_landmark(walk);
	if (!is_idle_task(walk->task) && distance <= TOP_SLACK) {
		/* Entry code sets lr to a label, and the address before that is another function's. */
		bool is_label = !op_arm_follows_call(pc);

		/* A wrong step may land here too, with a system call's argument for its pc. */
		walk->at_top = may_be_entry_code(pc);
		if (is_label || !distance || !IS_ENABLED(CONFIG_ARM_UNWIND)) {
			add_frame(walk, pc - !is_label);
			return false;
		}
	}
	add_frame(walk, pc - 1);
	/* After a call that never returns, pc would select the next function's table. */
	if (IS_ENABLED(CONFIG_ARM_UNWIND))
		walk->frame.pc -= 2;
	return true;
}

/* For a frame that stands at any instruction, and is in the trace. False if it is the last. */
static bool leave_interrupted(struct walk *walk)
{
	pass_landmark(walk);
	/* This is entry code, or a function that it called and that has no frame. */
	walk->at_top = !is_idle_task(walk->task) && distance_to_top(walk) <= CALL_ARGUMENTS;
	if (walk->at_top || !is_on_a_stack(walk, walk->frame.sp - 1))
		return false;
	return !IS_ENABLED(CONFIG_ARM_UNWIND) || !op_arm_skip_to_body(&walk->frame) ||
	       add_caller(walk);
}

static bool step(void *data)
{
	struct walk *walk = data;
	bool goes_on;

	walk->nr_unwound = walk->trace->nr_frames;
	walk->at_top = false;
	if (!walk->steps++ && walk->interrupted) {
		goes_on = leave_interrupted(walk);
	} else if (left_exception(walk)) {
		add_frame(walk, walk->frame.pc & ~1UL);
		goes_on = leave_interrupted(walk);
	} else {
		goes_on = add_caller(walk);
	}
	return goes_on && walk->steps < OP_MAX_KERNEL_FRAMES && make_next_step_safe(walk);
}

OP_ARM_WALK_CALLBACK(on_frame, step)

static enum op_stack_end unwind(struct op_trace *trace, struct task_struct *task,
				struct pt_regs *regs, bool interrupted)
{
	struct walk walk = { .trace = trace,
			     .task = task,
			     .first_stack = ALIGN_DOWN(regs->ARM_sp - 1, THREAD_SIZE),
			     .nr_proven = 1,
			     .interrupted = interrupted };

	/* arm_get_current_stackframe() can need symbols that are not exported. */
	walk.frame.fp = frame_pointer(regs);
	walk.frame.sp = regs->ARM_sp;
	walk.frame.lr = regs->ARM_lr;
	walk.frame.pc = regs->ARM_pc;
	op_set_stackframe_task(&walk.frame, task);
	walk_stackframe(&walk.frame, on_frame, &walk);
	/* The boot CPU's idle task began in init text, which has been freed with its tables. */
	if (task == &init_task && walk.steps > 1 && object_is_on_stack((void *)walk.last_sp)) {
		trace->nr_frames = walk.nr_unwound;
	} else if (!walk.at_top) {
		trace->nr_frames = walk.nr_proven;
		return OP_END_KERNEL_UNWINDER;
	}
	return walk.full ? OP_END_DEPTH : OP_END_WHOLE;
}

enum op_stack_end op_walk_kernel(struct op_trace *trace, struct pt_regs *regs)
{
	/* Assembly makes no frame record, so frame pointers alone would skip its caller. */
	if (!IS_ENABLED(CONFIG_ARM_UNWIND) && op_arm_follows_call(regs->ARM_lr))
		op_trace_add_kernel(trace, regs->ARM_lr - 1, OP_FRAME_CANDIDATE);
	return unwind(trace, current, regs, true);
}

enum op_stack_end op_walk_waiting_kernel(struct op_trace *trace, struct task_struct *task)
{
	struct pt_regs saved = {};

	saved.ARM_sp = thread_saved_sp(task);
	saved.ARM_pc = thread_saved_pc(task);
	/* Thumb and ARM kernels keep the frame pointer in different registers. */
	saved.ARM_fp = thread_saved_fp(task);
	saved.ARM_r7 = saved.ARM_fp;
	return unwind(trace, task, &saved, false);
}

#else

enum op_stack_end op_walk_kernel(struct op_trace *trace, struct pt_regs *regs)
{
	return OP_END_KERNEL_UNWINDER;
}

enum op_stack_end op_walk_waiting_kernel(struct op_trace *trace, struct task_struct *task)
{
	return OP_END_KERNEL_UNWINDER;
}

#endif
