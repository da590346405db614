// SPDX-License-Identifier: GPL-2.0
/* The general path's record: filters, the sampled address, and then its callers. */
#include "buffer/wakeup.h"
#include "images/cookie.h"
#include "images/requests.h"
#include "sample/record.h"
#include "sample/user_stack.h"
#include "state/config.h"

/* Bounds the climb through a process tree that is changing under us. */
#define MAX_ANCESTORS 128

/* Not on the stack, which a hardened kernel would clear for every sample. */
static DEFINE_PER_CPU(struct op_trace, traces);
static DEFINE_PER_CPU(struct op_address_space, spaces);

/* Tasks are freed through RCU, and the handler is a read-side section. */
static noinline bool descends_from(pid_t tgid)
{
	struct task_struct *task = current;
	int left;

	if (!pid_alive(task))
		return task->tgid == tgid;
	for (left = MAX_ANCESTORS; left && task->tgid; left--) {
		if (task->tgid == tgid)
			return true;
		task = rcu_dereference_raw(task->real_parent);
	}
	return false;
}

static inline u64 program_cookie(struct op_cpu *cpu, struct mm_struct *mm)
{
	struct inode *inode = op_program_inode(mm);
	u64 cookie;

	if (!inode)
		return OP_COOKIE_KERNEL;
	cookie = op_file_cookie(inode);
	if (unlikely(!op_cookie_set_has(&cpu->requested, cookie)))
		op_request_program(cookie, mm);
	return cookie;
}

static enum op_stack_end add_user_stack(struct op_trace *trace, struct op_address_space *space)
{
	struct pt_regs *regs = task_pt_regs(current);
	unsigned long pc = instruction_pointer(regs);
	const struct op_region *region;

	/* Kernel threads and io_uring's workers have no user side, nor has a task in exit. */
	if (!space->mm || (current->flags & PF_IO_WORKER))
		return OP_END_WHOLE;
	/* In exec, the registers may be one program's and the memory another's. */
	if (current->in_execve || !user_mode(regs) || !op_user_memory_is_current(space->mm))
		return OP_END_UNREADABLE;
	region = op_find_region(space, pc);
	if (region->kind != OP_REGION_CODE)
		return OP_END_UNREADABLE;
	if (!op_trace_add_user(trace, region, pc, 0))
		return OP_END_DEPTH;
	return op_walk_user(trace, space, regs);
}

static noinline void add_callers(struct op_sample_record *sample, struct op_address_space *space,
				 struct pt_regs *regs)
{
	struct op_trace *trace = raw_cpu_ptr(&traces);
	enum op_stack_end end;

	*trace = (struct op_trace){
		.sample = sample,
		.nr_frames = 1,
		.room = op_active.depth,
		.candidate_room = OP_MAX_FRAMES - OP_MAX_DEPTH - 1,
	};
	if (user_mode(regs)) {
		end = op_walk_user(trace, space, regs);
	} else {
		end = op_walk_kernel(trace, regs);
		sample->nr_kernel = trace->nr_frames;
		/* Past a gap, user frames would seem to have called the wrong function. */
		if (end == OP_END_WHOLE)
			end = add_user_stack(trace, space);
	}
	if (end != OP_END_WHOLE && end != OP_END_DEPTH && !trace->copy_size)
		space->cpu->stats[OP_STAT_BACKTRACE_ABORTED]++;
	sample->end = end;
	sample->nr_frames = trace->nr_frames;
	sample->head.size =
		sizeof(*sample) + trace->nr_frames * sizeof(*sample->frames) + trace->copy_size;
}

static inline enum op_stat find_leaf(struct op_address_space *space, struct pt_regs *regs,
				     struct op_stream_frame *leaf)
{
	unsigned long pc = instruction_pointer(regs);
	const struct op_region *region;

	*leaf = (struct op_stream_frame){ pc };
	if (!user_mode(regs))
		return OP_STAT_STORED;
	if (unlikely(!space->mm))
		return OP_STAT_LOST_NO_MM;
	region = op_address_space_look_up(space, pc);
	if (likely(region->kind == OP_REGION_CODE))
		*leaf = (struct op_stream_frame){ region->cookie, op_region_offset(region, pc) };
	else if (region->kind == OP_REGION_BUSY)
		leaf->cookie = OP_COOKIE_BUSY;
	else
		return OP_STAT_LOST_NO_MAPPING;
	return OP_STAT_STORED;
}

static inline enum op_stat build_sample(struct op_cpu *cpu, struct op_sample_record *sample,
					struct pt_regs *regs, unsigned int event, u32 weight)
{
	struct op_address_space *space = raw_cpu_ptr(&spaces);
	struct op_stream_frame leaf;
	enum op_stat fate;
	u64 program;

	op_address_space_begin(space, cpu, op_task_mm(current));
	program = program_cookie(cpu, space->mm);
	fate = find_leaf(space, regs, &leaf);
	op_fill_sample(sample, event, weight, program, user_mode(regs), leaf);
	if (op_active.depth && fate == OP_STAT_STORED)
		add_callers(sample, space, regs);
	if (space->locked)
		op_address_space_unlock(space);
	return fate;
}

enum op_stat op_record_sample(struct op_cpu *cpu, struct pt_regs *regs, unsigned int event,
			      u32 weight)
{
	struct op_sample_record *sample;
	enum op_stat fate;

	if (unlikely(!regs))
		return OP_STAT_LOST_INVALID_PC;
	/* Not every source can filter by mode, and an interrupt can slip into the other. */
	if (!(user_mode(regs) ? op_events.events[event].user : op_events.events[event].kernel))
		return OP_STAT_FILTERED;
	if (op_active.only_tgid && !descends_from(op_active.only_tgid))
		return OP_STAT_FILTERED;

	sample = op_ring_reserve(&cpu->ring);
	if (likely(sample)) {
		fate = build_sample(cpu, sample, regs, event, weight);
		if (likely(fate == OP_STAT_STORED))
			op_ring_commit(&cpu->ring, sample->head.size);
	} else {
		fate = OP_STAT_LOST_OVERFLOW;
	}
	op_wake_reader_if_due(&cpu->ring);
	return fate;
}
