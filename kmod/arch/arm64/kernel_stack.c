// SPDX-License-Identifier: GPL-2.0
/* Kernel stacks on arm64, whose unwinder is not exported but which always has frame records. */
#include "arch/arm64/user.h"

struct stacks {
	/* The task's own, and the one that was in use, which may be the interrupt stack. */
	unsigned long task_low;
	unsigned long other_low;
};

/* PAR_EL1's memory attributes, as in MAIR_EL1: these four bits are 0 for a device. */
#define PAR_OUTER_ATTRIBUTES GENMASK_ULL(63, 60)

/*
 * Reads an aligned word at an address that came from a register. Even a read that cannot
 * fault may clear a device's status or raise an external abort, so the MMU is asked first.
 */
static noinline bool read_if_ram(void *word, unsigned long address, size_t size)
{
	/* An NMI may have come between another user's translation and its answer. */
	u64 interrupted = read_sysreg_par(), answer;

	asm volatile("at s1e1r, %0" : : "r"(address));
	isb();
	answer = read_sysreg_par();
	write_sysreg(interrupted, par_el1);
	return !(answer & SYS_PAR_EL1_F) && (answer & PAR_OUTER_ATTRIBUTES) &&
	       !copy_from_kernel_nofault(word, (void *)address, size);
}

static inline bool on_task_stack(const struct stacks *stacks, unsigned long address)
{
	return address - stacks->task_low <= THREAD_SIZE - sizeof(long);
}

static inline bool read_word(const struct stacks *stacks, unsigned long address,
			     unsigned long *word)
{
	if (on_task_stack(stacks, address)) {
		*word = READ_ONCE_NOCHECK(*(unsigned long *)address);
		return true;
	}
	/* Its top is not exported, so this may run past it, into any other mapping. */
	return address - stacks->other_low < THREAD_SIZE &&
	       read_if_ram(word, address, sizeof(*word));
}

static inline unsigned long call_site(unsigned long return_address)
{
	return (return_address | ~op_user_address_mask()) - 1;
}

/* BL, or BLR with or without authentication. */
static bool is_call(unsigned long site)
{
	__le32 bytes;
	u32 word;

	if (!read_if_ram(&bytes, ALIGN_DOWN(site, 4), sizeof(bytes)))
		return false;
	word = le32_to_cpu(bytes);
	return (word & 0xfc000000) == 0x94000000 || (word & 0xfefff000) == 0xd63f0000;
}

static void add_candidate(struct op_trace *trace, unsigned long lr)
{
	/* The compiler also uses the register for other things. */
	if (lr & BIT_ULL(55) && IS_ALIGNED(lr, 4) && is_call(call_site(lr)))
		op_trace_add_kernel(trace, call_site(lr), OP_FRAME_CANDIDATE);
}

/*
 * An exception leaves a record inside the registers that it saved: a copy of their
 * frame pointer and pc or, from 6.13, zeros. If this is one, @saved gets those two
 * and the link register.
 */
static inline bool read_exception(const struct stacks *stacks, unsigned long fp,
				  const unsigned long record[2], unsigned long saved[3])
{
	unsigned long regs = fp - offsetof(struct pt_regs, stackframe);

	return read_word(stacks, regs + offsetof(struct pt_regs, pc), &saved[1]) &&
	       (!record[1] || record[1] == saved[1]) &&
	       read_word(stacks, regs + offsetof(struct pt_regs, regs[29]), &saved[0]) &&
	       record[0] == (record[1] ? saved[0] : 0) &&
	       read_word(stacks, regs + offsetof(struct pt_regs, regs[30]), &saved[2]);
}

static enum op_stack_end follow_records(struct op_trace *trace, struct task_struct *task,
					unsigned long fp, unsigned long sp)
{
	struct stacks stacks = { (unsigned long)task_stack_page(task), sp };
	unsigned long last = (unsigned long)&task_pt_regs(task)->stackframe;

	/* The depth limit ends the loop if a corrupt chain is a cycle. */
	while (fp && fp != last) {
		unsigned long record[2], saved[3];

		if (!IS_ALIGNED(fp, 8) || !read_word(&stacks, fp, &record[0]) ||
		    !read_word(&stacks, fp + 8, &record[1]))
			return OP_END_KERNEL_UNWINDER;
		if (read_exception(&stacks, fp, record, saved)) {
			if (!op_trace_add_kernel(trace, saved[1], 0))
				return OP_END_DEPTH;
			add_candidate(trace, saved[2]);
			fp = saved[0];
			continue;
		}
		if (!(record[1] & BIT_ULL(55)))
			return OP_END_KERNEL_UNWINDER;
		if (!op_trace_add_kernel(trace, call_site(record[1]), 0))
			return OP_END_DEPTH;
		fp = record[0];
	}
	return OP_END_WHOLE;
}

enum op_stack_end op_walk_kernel(struct op_trace *trace, struct pt_regs *regs)
{
	add_candidate(trace, regs->regs[30]);
	return follow_records(trace, current, regs->regs[29], regs->sp);
}

enum op_stack_end op_walk_waiting_kernel(struct op_trace *trace, struct task_struct *task)
{
	op_trace_add_kernel(trace, call_site(thread_saved_pc(task)), 0);
	return follow_records(trace, task, thread_saved_fp(task),
			      (unsigned long)task_stack_page(task));
}
