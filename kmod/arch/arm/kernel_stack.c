// SPDX-License-Identifier: GPL-2.0
/* Kernel stacks on 32-bit ARM, through the kernel's own unwinder. */
#include "arch/arch.h"

#include <asm/opcodes.h>
#include <asm/stacktrace.h>

#if defined(CONFIG_ARM_UNWIND) || defined(CONFIG_FRAME_POINTER)

/* A system call pushes its fifth and sixth arguments below the saved registers. */
#define TOP_SLACK 16

struct walk {
	struct op_trace *trace;
	struct task_struct *task;
	struct stackframe frame;
	/* The stack that was in use, which may be the interrupt stack. */
	unsigned long first_stack;
	unsigned int steps;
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
 * them only by each other. After a step from within a prologue, they can hold anything.
 */
static bool make_next_step_safe(struct walk *walk)
{
	if (!is_on_a_stack(walk, walk->frame.sp))
		return false;
	if (is_on_a_stack(walk, walk->frame.fp))
		return true;
	/* Tables seldom use fp. A step that does will fail on this value, before it reads. */
	walk->frame.fp = (unsigned long)task_stack_page(walk->task);
	return IS_ENABLED(CONFIG_ARM_UNWIND);
}

static bool step(void *data)
{
	struct walk *walk = data;
	struct pt_regs *saved = task_pt_regs(walk->task);
	unsigned long pc = walk->frame.pc & ~1UL;

	/* A CPU jumps to its idle task's first function, with nothing on the stack. */
	if (is_idle_task(walk->task) && walk->frame.sp == (unsigned long)(saved + 1)) {
		walk->at_top = true;
		return false;
	}
	walk->at_top =
		!is_idle_task(walk->task) && (unsigned long)saved - walk->frame.sp <= TOP_SLACK;
	/* Entry code sets lr to a label, so the address before that is in another function. */
	if (walk->steps++ && !op_trace_add_kernel(walk->trace, pc - !walk->at_top, 0))
		walk->full = true;
	return !walk->at_top && walk->steps < OP_MAX_KERNEL_FRAMES && make_next_step_safe(walk);
}

OP_ARM_WALK_CALLBACK(on_frame, step)

/* Even a read that cannot fault may clear a device's status, or raise an external abort. */
static bool is_text_or_ram(unsigned long address)
{
	pmd_t *pmd;
	pte_t pte;

	if (virt_addr_valid((void *)address))
		return true;
	/* Modules are mapped by pages, and devices are never executable. */
	pmd = pmd_off(current->active_mm, address);
	if (!pmd_present(*pmd) || pmd_leaf(*pmd))
		return false;
	pte = READ_ONCE(*pte_offset_kernel(pmd, address));
	return pte_present(pte) && !(pte_val(pte) & L_PTE_XN);
}

/* A kernel with frame pointers is never Thumb, so a call is a BL or a BLX by register. */
static bool follows_call(unsigned long address)
{
	u32 before;

	if (address < MODULES_VADDR + 4 || !IS_ALIGNED(address, 4) ||
	    !is_text_or_ram(address - 4) ||
	    copy_from_kernel_nofault(&before, (u32 *)address - 1, sizeof(before)))
		return false;
	before = __mem_to_opcode_arm(before);
	return (before & 0x0f000000) == 0x0b000000 || (before & 0x0ffffff0) == 0x012fff30;
}

static enum op_stack_end unwind(struct op_trace *trace, struct task_struct *task,
				struct pt_regs *regs)
{
	struct walk walk = { .trace = trace,
			     .task = task,
			     .first_stack = ALIGN_DOWN(regs->ARM_sp, THREAD_SIZE) };

	/* arm_get_current_stackframe() can need symbols that are not exported. */
	walk.frame.fp = frame_pointer(regs);
	walk.frame.sp = regs->ARM_sp;
	walk.frame.lr = regs->ARM_lr;
	walk.frame.pc = regs->ARM_pc;
	op_set_stackframe_task(&walk.frame, task);
	walk_stackframe(&walk.frame, on_frame, &walk);
	/*
	 * The tables are wrong within a prologue or an epilogue. A walk that began in one
	 * does not come out at the top of the stack, and none of it can be believed. The
	 * boot CPU's idle task alone began somewhere else.
	 */
	if (!walk.at_top && task != &init_task) {
		trace->nr_frames = 1;
		return OP_END_KERNEL_UNWINDER;
	}
	return walk.full ? OP_END_DEPTH : OP_END_WHOLE;
}

enum op_stack_end op_walk_kernel(struct op_trace *trace, struct pt_regs *regs)
{
	/* Assembly makes no frame record, so frame pointers alone would skip its caller. */
	if (!IS_ENABLED(CONFIG_ARM_UNWIND) && follows_call(regs->ARM_lr))
		op_trace_add_kernel(trace, regs->ARM_lr - 1, OP_FRAME_CANDIDATE);
	return unwind(trace, current, regs);
}

enum op_stack_end op_walk_waiting_kernel(struct op_trace *trace, struct task_struct *task)
{
	struct pt_regs saved = {};

	saved.ARM_sp = thread_saved_sp(task);
	saved.ARM_pc = thread_saved_pc(task);
	/* Thumb and ARM kernels keep the frame pointer in different registers. */
	saved.ARM_fp = thread_saved_fp(task);
	saved.ARM_r7 = saved.ARM_fp;
	op_trace_add_kernel(trace, (saved.ARM_pc & ~1UL) - 1, 0);
	return unwind(trace, task, &saved);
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
