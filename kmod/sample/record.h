/* SPDX-License-Identifier: GPL-2.0 */
/* Builds one sample record in a sampler's ring. */
#ifndef OPROFILE_SAMPLE_RECORD_H
#define OPROFILE_SAMPLE_RECORD_H

#include "sample/task.h"

/* Writes a sample with no callers, but for its one frame. Every path starts its records so. */
static __always_inline void op_fill_sample(struct op_sample_record *sample,
					   const struct task_struct *task, unsigned int event,
					   u32 weight, u64 who, bool user)
{
	/* Field by field, as an initialiser calls memset() on 32-bit ARM. None may be left out. */
	BUILD_BUG_ON(sizeof(*sample) != 40);
	sample->head =
		(struct op_record){ sizeof(*sample) + sizeof(*sample->frames), OP_RECORD_SAMPLE };
	sample->application = who;
	sample->tgid = task->tgid;
	sample->tid = task->pid;
	sample->weight = weight;
	sample->cpu = raw_smp_processor_id();
	sample->nr_frames = 1;
	sample->nr_kernel = !user;
	sample->event = event;
	sample->end = OP_END_NOT_WALKED;
	sample->flags = 0;
	sample->state = OP_STATE_RUNNING;
	sample->header_size = sizeof(*sample);
}

/* The last attachment, so that its value is the record's last word. */
static __always_inline void op_attach_time(struct op_sample_record *sample, size_t size, u64 ns)
{
	struct op_time_attachment *time = (void *)sample + size;

	*time = (struct op_time_attachment){ { sizeof(*time), OP_ATTACHMENT_TIME }, ns };
	sample->head.size = size + sizeof(*time);
}

/*
 * With interrupts off: samples the current task, which was interrupted at @regs. @ns is for the
 * timeline. Returns the statistic that the sample counts under.
 */
enum op_stat op_record_sample(struct op_sampler *sampler, struct pt_regs *regs, unsigned int event,
			      u32 weight, u64 ns);
/*
 * The same for a task that is off its CPU. Its address space must be the current one, and it must
 * be kept from exiting. The sample is built at @sample, which has room for the largest record.
 * Only the records that explain it go into the ring. If @task is the current one, it gets no
 * kernel frames.
 */
enum op_stat op_build_waiting(struct op_sampler *sampler, struct task_struct *task,
			      unsigned int event, struct op_sample_record *sample);

#endif
