/* SPDX-License-Identifier: GPL-2.0 */
/* Builds one sample record in this CPU's ring. */
#ifndef OPROFILE_SAMPLE_RECORD_H
#define OPROFILE_SAMPLE_RECORD_H

#include <linux/sched.h>

#include "state/percpu.h"

/* Kernel threads have none, though they may borrow one. */
static inline struct mm_struct *op_task_mm(const struct task_struct *task)
{
	return task->flags & PF_KTHREAD ? NULL : task->mm;
}

/* Writes a whole sample of the current task with no callers. Both paths start their records so. */
static __always_inline void op_fill_sample(struct op_sample_record *sample, unsigned int event,
					   u32 weight, u64 program, bool user,
					   struct op_stream_frame leaf)
{
	*sample = (struct op_sample_record){
		.head = { sizeof(*sample) + sizeof(leaf), OP_RECORD_SAMPLE },
		.application = program,
		.tgid = current->tgid,
		.tid = current->pid,
		.weight = weight,
		.cpu = raw_smp_processor_id(),
		.nr_frames = 1,
		.nr_kernel = !user,
		.event = event,
		.end = OP_END_NOT_WALKED,
		.header_size = sizeof(*sample),
	};
	sample->frames[0] = leaf;
}

/* For the general path. Returns the statistic that the sample counts under. */
enum op_stat op_record_sample(struct op_cpu *cpu, struct pt_regs *regs, unsigned int event,
			      u32 weight);

#endif
