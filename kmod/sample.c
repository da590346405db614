// SPDX-License-Identifier: GPL-2.0
/* Builds one sample record in this CPU's ring. */
#include "sample.h"

/* Bounds the climb through a process tree that is changing under us. */
#define MAX_ANCESTORS 128

/* Not on the stack, which a hardened kernel would clear for every sample. */
static DEFINE_PER_CPU(struct op_trace, traces);
static DEFINE_PER_CPU(struct op_space, spaces);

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
	if (unlikely(!op_cookie_set_has(&cpu->naming.asked, cookie)))
		op_ask_program(&cpu->naming, cookie, mm);
	return cookie;
}

static enum op_stack_end add_user_stack(struct op_trace *trace, struct op_space *space)
{
	struct pt_regs *regs = task_pt_regs(current);
	unsigned long pc = instruction_pointer(regs);
	const struct op_place *place;

	/* Kernel threads and io_uring's workers have no user side, nor has a task in exit. */
	if (!space->mm || (current->flags & PF_IO_WORKER))
		return OP_END_WHOLE;
	/* In exec, the registers may be one program's and the memory another's. */
	if (current->in_execve || !user_mode(regs))
		return OP_END_UNREADABLE;
	place = op_locate(space, pc);
	if (place->kind != OP_PLACE_CODE)
		return OP_END_UNREADABLE;
	if (!op_trace_add_user(trace, place, pc, 0))
		return OP_END_DEPTH;
	return op_walk_user(trace, space, regs);
}

static noinline enum op_stack_end add_callers(struct op_trace *trace, struct op_space *space,
					      struct pt_regs *regs)
{
	enum op_stack_end end;

	if (user_mode(regs)) {
		end = op_walk_user(trace, space, regs);
	} else {
		end = op_walk_kernel(trace, regs);
		trace->sample->nr_kernel = trace->nr_frames;
		/* Past a gap, user frames would seem to have called the wrong function. */
		if (end == OP_END_WHOLE)
			end = add_user_stack(trace, space);
	}
	if (end != OP_END_WHOLE && end != OP_END_DEPTH && !trace->copy_size)
		space->cpu->stats[OP_STAT_BACKTRACE_ABORTED]++;
	return end;
}

static inline enum op_stat add_leaf(struct op_trace *trace, struct op_space *space,
				    struct pt_regs *regs)
{
	unsigned long pc = instruction_pointer(regs);
	const struct op_place *place;

	if (!user_mode(regs)) {
		op_trace_add_kernel(trace, pc, 0);
		trace->sample->nr_kernel = 1;
		return OP_STAT_STORED;
	}
	if (unlikely(!space->mm))
		return OP_STAT_LOST_NO_MM;
	place = op_space_look_up(space, pc);
	if (likely(place->kind == OP_PLACE_CODE))
		op_trace_add_user(trace, place, pc, 0);
	else if (place->kind == OP_PLACE_BUSY)
		op_trace_add(trace, OP_COOKIE_BUSY, 0, 0);
	else
		return OP_STAT_LOST_NO_MAPPING;
	return OP_STAT_STORED;
}

static inline enum op_stat fill(struct op_cpu *cpu, struct op_sample_record *sample,
				struct pt_regs *regs)
{
	struct mm_struct *mm = current->flags & PF_KTHREAD ? NULL : current->mm;
	struct op_trace *trace = raw_cpu_ptr(&traces);
	struct op_space *space = raw_cpu_ptr(&spaces);
	enum op_stat fate;

	*trace = (struct op_trace){
		.sample = sample,
		.room = op_active.depth + 1,
		.candidate_room = OP_MAX_FRAMES - OP_MAX_DEPTH - 1,
	};

	op_space_begin(space, cpu, mm);
	sample->application = program_cookie(cpu, mm);
	fate = add_leaf(trace, space, regs);
	if (op_active.depth && fate == OP_STAT_STORED)
		sample->end = add_callers(trace, space, regs);
	if (space->locked)
		op_space_unlock(space);
	sample->nr_frames = trace->nr_frames;
	sample->head.size =
		sizeof(*sample) + trace->nr_frames * sizeof(*sample->frames) + trace->copy_size;
	return fate;
}

enum op_stat op_take_sample(struct op_cpu *cpu, struct pt_regs *regs, unsigned int event,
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
		*sample = (struct op_sample_record){
			.head.type = OP_RECORD_SAMPLE,
			.tgid = current->tgid,
			.tid = current->pid,
			.weight = weight,
			.cpu = raw_smp_processor_id(),
			.event = event,
			.end = OP_END_NOT_WALKED,
		};
		fate = fill(cpu, sample, regs);
		if (likely(fate == OP_STAT_STORED))
			op_ring_commit(&cpu->ring, sample->head.size);
	} else {
		fate = OP_STAT_LOST_OVERFLOW;
	}
	/* Every sample looks again, so a wake-up missed by a race is only late. */
	if (unlikely(op_ring_wants_reader(&cpu->ring)) && READ_ONCE(op_reader_sleeps))
		irq_work_queue(&cpu->wake_reader);
	return fate;
}
