/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One look at one thread, wherever it is. For the sampler's thread, or its timer's interrupt.
 * The results pass through op_wall_sampler's ring.
 */
#ifndef OPROFILE_WALL_LOOK_H
#define OPROFILE_WALL_LOOK_H

#include <linux/sched.h>

#include "buffer/waits.h"

/* Changes whenever the thread has left a CPU. */
static inline unsigned long op_task_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

static inline bool op_task_is_on_cpu(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	/* Pairs with the scheduler's release, after it has saved the registers. */
	return smp_load_acquire(&task->on_cpu);
#else
	return false;
#endif
}

/* Of a thread that is off its CPU. */
static inline enum op_task_state op_waiting_state(struct task_struct *task)
{
	char letter = task_state_to_char(task);

	if (letter == 'R')
		return OP_STATE_WAITING_FOR_CPU;
	return letter == 'D' || task->in_iowait ? OP_STATE_WAITING_FOR_IO : OP_STATE_ASLEEP;
}

/* In an interrupt: samples the current task. op_collect_sample() then gives the record. */
void op_look_at_current(void);
/* NULL if there is none. Its state is OP_STATE_RUNNING. */
struct op_wait_record *op_collect_sample(void);
void op_discard_sample(void);

/*
 * A sample of @task with its state, and its op_task_switches() at the time. NULL if it kept
 * moving, or is exiting, or memory is short. End a series with op_done_looking().
 */
struct op_wait_record *op_look_at(struct task_struct *task, unsigned long *switches);
void op_done_looking(void);

#endif
