// SPDX-License-Identifier: GPL-2.0
/* The general path's record: filters, the sampled address, and then its callers. */
#include "buffer/wakeup.h"
#include "images/generated_text.h"
#include "sample/family.h"
#include "sample/record.h"
#include "sample/scratch.h"
#include "sample/python_stack.h"
#include "state/config.h"

static enum op_stack_end add_user_stack(struct op_trace *trace, struct op_address_space *space)
{
	struct pt_regs *regs = task_pt_regs(space->task);
	unsigned long pc = op_user_entry_point(regs);
	const struct op_region *region;

	/* Kernel threads and a process's workers have no user side, nor has a task in exit. */
	if (!space->mm || op_is_user_worker(space->task))
		return OP_END_WHOLE;
	/* In exec, the registers may be one program's and the memory another's. */
	if (space->task->in_execve || !user_mode(regs) || !op_user_memory_is_current(space->mm))
		return OP_END_UNREADABLE;
	region = op_find_region(space, pc);
	if (region->kind != OP_REGION_CODE)
		return OP_END_UNREADABLE;
	if (!op_trace_add_user(trace, region, pc, 0))
		return OP_END_DEPTH;
	return op_walk_user(trace, space, regs);
}

static inline void begin_trace(struct op_scratch *scratch, struct op_sample_record *sample,
			       unsigned int nr_frames)
{
	scratch->trace = (struct op_trace){
		.sample = sample,
		.nr_frames = nr_frames,
		.room = op_active.depth + 1 - nr_frames,
		.candidate_room = OP_MAX_FRAMES - OP_MAX_DEPTH - 1,
		.records = scratch->records,
	};
}

static inline void end_trace(const struct op_trace *trace, enum op_stack_end end)
{
	struct op_sample_record *sample = trace->sample;

	sample->end = end;
	sample->nr_frames = trace->nr_frames;
	sample->head.size =
		sizeof(*sample) + trace->nr_frames * sizeof(*sample->frames) + trace->copy_size;
}

static noinline void add_callers(struct op_sample_record *sample, struct op_scratch *scratch,
				 struct pt_regs *regs)
{
	struct op_address_space *space = &scratch->space;
	struct op_trace *trace = &scratch->trace;
	enum op_stack_end end;

	begin_trace(scratch, sample, 1);
	if (user_mode(regs)) {
		end = op_walk_user(trace, space, regs);
	} else {
		/* The registers that perf makes up in the scheduler are not fit to walk from. */
		end = space->sampler->in_scheduler ? OP_END_KERNEL_UNWINDER :
						     op_walk_kernel(trace, regs);
		sample->nr_kernel = trace->nr_frames;
		/* Past a gap, user frames would seem to have called the wrong function. */
		if (end == OP_END_WHOLE)
			end = add_user_stack(trace, space);
	}
	if (end != OP_END_WHOLE && end != OP_END_DEPTH && !trace->copy_size)
		space->sampler->stats[OP_STAT_BACKTRACE_ABORTED]++;
	end_trace(trace, end);
}

static inline enum op_stat find_leaf(struct op_address_space *space, struct pt_regs *regs,
				     struct op_stream_frame *leaf)
{
	unsigned long pc = op_pc_of(regs);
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

/* Replaces the sample's frames with the whole stack of a task that is off its CPU, if it can. */
static bool add_waiting_stack(struct op_sample_record *sample, struct op_scratch *scratch)
{
	struct op_trace *trace = &scratch->trace;
	enum op_stack_end end;

	begin_trace(scratch, sample, 0);
	end = op_walk_waiting_kernel(trace, scratch->space.task);
	if ((end != OP_END_WHOLE && end != OP_END_DEPTH) || !trace->nr_frames)
		return false;
	sample->nr_kernel = trace->nr_frames;
	end_trace(trace, end == OP_END_WHOLE ? add_user_stack(trace, &scratch->space) : end);
	return true;
}

/* For a task that was interrupted at @regs. */
static __always_inline enum op_stat build_from_regs(struct op_sample_record *sample,
						    struct op_scratch *scratch,
						    struct pt_regs *regs, unsigned int event,
						    u32 weight, u64 who)
{
	enum op_stat fate = find_leaf(&scratch->space, regs, sample->frames);

	op_fill_sample(sample, scratch->space.task, event, weight, who, user_mode(regs));
	if (op_active.depth && fate == OP_STAT_STORED)
		add_callers(sample, scratch, regs);
	return fate;
}

/* For a task that is off its CPU. */
static enum op_stat build_waiting(struct op_sample_record *sample, struct op_scratch *scratch,
				  unsigned int event, u64 who)
{
	struct task_struct *task = scratch->space.task;
	struct pt_regs *regs = task_pt_regs(task);

	op_fill_sample(sample, task, event, 1, who, false);
	/* A flat sample is where the program entered the kernel, but a worker has no such place. */
	if ((op_active.depth || op_is_user_worker(task)) && task != current &&
	    add_waiting_stack(sample, scratch)) {
		if (!op_active.depth)
			sample->end = OP_END_NOT_WALKED;
		return OP_STAT_STORED;
	}
	/* Without the kernel's frames, the user's are still a true stack. */
	if (task->in_execve || op_is_user_worker(task) || !user_mode(regs))
		return OP_STAT_LOST_INVALID_PC;
	return build_from_regs(sample, scratch, regs, event, 1, who);
}

static bool read_python(struct op_python_sampler *python, struct op_address_space *space,
			unsigned long key, u64 *who)
{
	enum op_python_answer answer = op_read_python(python, space, key, who);
	struct op_task_slot *slot = op_task_slot(space->sampler, space->task);

	/* The fast path knows nothing of Python, and must not find this task's key. */
	if (READ_ONCE(slot->key) == (answer == OP_PYTHON_NEVER ? key ^ OP_KEY_SLOW : key))
		WRITE_ONCE(slot->key, READ_ONCE(slot->key) ^ OP_KEY_SLOW);
	return answer == OP_PYTHON_FOUND;
}

/* Writes any records that explain @task, and gives its cookie. It comes before the sample is begun. */
static __always_inline u64 begin_sample(struct op_sampler *sampler, struct task_struct *task)
{
	struct op_scratch *scratch = sampler->scratch;
	const struct op_task_slot *slot = op_task_slot(sampler, task);
	struct mm_struct *mm = op_task_mm(task);
	unsigned long key = op_task_key(task, mm);
	u64 who = likely((READ_ONCE(slot->key) | OP_KEY_SLOW) == (key | OP_KEY_SLOW)) ?
			  slot->cookie :
			  op_describe_task(sampler, task, mm, key);
	/* Pairs with op_python_add_interpreter(). */
	struct op_python_sampler *python = smp_load_acquire(&sampler->python);

	op_address_space_begin(&scratch->space, sampler, task, mm);
	scratch->has_python = unlikely(python) && read_python(python, &scratch->space, key, &who);
	scratch->records =
		scratch->has_python && op_active.depth ? op_python_records(python) : NULL;
	return who;
}

static __always_inline void end_reading(struct op_scratch *scratch)
{
	if (scratch->space.locked)
		op_address_space_unlock(&scratch->space);
}

/* Adds the attachments. True if op_post_generated_names() has work to do. */
static __always_inline bool finish_sample(struct op_sampler *sampler,
					  struct op_sample_record *sample, u64 ns)
{
	if (sampler->scratch->has_python)
		op_attach_python(sampler->python, sample);
	if (op_active.timeline)
		op_attach_time(sample, sample->head.size, ns);
	return OP_HAS_GENERATED_TEXT && sample->nr_kernel &&
	       op_name_generated_frames(sampler, sample);
}

enum op_stat op_build_waiting(struct op_sampler *sampler, struct task_struct *task,
			      unsigned int event, struct op_sample_record *sample)
{
	u64 who = begin_sample(sampler, task);
	enum op_stat fate =
		who ? build_waiting(sample, sampler->scratch, event, who) : OP_STAT_LOST_OVERFLOW;

	end_reading(sampler->scratch);
	if (fate == OP_STAT_STORED && finish_sample(sampler, sample, 0))
		op_post_generated_names(sampler);
	return fate;
}

static inline enum op_stat write_sample(struct op_sampler *sampler, struct pt_regs *regs,
					unsigned int event, u32 weight, u64 ns)
{
	u64 who = begin_sample(sampler, current);
	struct op_sample_record *sample = op_ring_reserve(&sampler->ring);
	enum op_stat fate = OP_STAT_LOST_OVERFLOW;
	bool has_new_names;

	if (likely(who && sample))
		fate = build_from_regs(sample, sampler->scratch, regs, event, weight, who);
	end_reading(sampler->scratch);
	if (unlikely(fate != OP_STAT_STORED))
		return fate;
	sample->flags |= sampler->periods[event].thinning << OP_THINNING_SHIFT;
	has_new_names = finish_sample(sampler, sample, ns);
	op_ring_commit(&sampler->ring, sample->head.size);
	if (unlikely(has_new_names))
		op_post_generated_names(sampler);
	return fate;
}

enum op_stat op_record_sample(struct op_sampler *sampler, struct pt_regs *regs, unsigned int event,
			      u32 weight, u64 ns)
{
	enum op_stat fate;

	if (unlikely(!regs))
		return OP_STAT_LOST_INVALID_PC;
	/* Not every source can filter by mode, and an interrupt can slip into the other. */
	if (!(user_mode(regs) ? op_events->rows[event].spec.user :
				op_events->rows[event].spec.kernel))
		return OP_STAT_FILTERED;
	if (!op_task_passes_filter(current)) {
		if (op_task_may_be_of_family(current))
			sampler->stats[OP_STAT_DETACHED] += weight;
		return OP_STAT_FILTERED;
	}
	fate = write_sample(sampler, regs, event, weight, ns);
	op_wake_reader_if_due(&sampler->ring);
	return fate;
}
