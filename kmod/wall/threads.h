/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that the sampler follows, and their waits so far. Under its lock. */
#ifndef OPROFILE_WALL_THREADS_H
#define OPROFILE_WALL_THREADS_H

#include <linux/sched.h>

struct op_round {
	/* The periods that it stands for, those since the start, and the time of their end. */
	u32 weight;
	u64 periods;
	u64 end_ns;
	/* Only to be compared: the thread that the timer interrupted, whose sample is taken. */
	const struct task_struct *interrupted;
};

/* Within an RCU read-side section. Kernel threads are never chosen. */
bool op_is_chosen(struct task_struct *task);

/* Charges the round to every chosen thread. */
void op_sample_threads(const struct op_round *round);
/* Queues every wait as far as it has got. */
void op_queue_waits(void);
void op_forget_threads(void);

#endif
