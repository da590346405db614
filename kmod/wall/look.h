/* SPDX-License-Identifier: GPL-2.0 */
/* One look at a thread that is off its CPU. For the worker, but for opening and closing. */
#ifndef OPROFILE_WALL_LOOK_H
#define OPROFILE_WALL_LOOK_H

#include <linux/sched.h>

#include "sample/python_tasks.h"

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

static inline enum op_task_state op_task_state(struct task_struct *task)
{
	char letter;

	if (op_task_is_on_cpu(task))
		return OP_STATE_RUNNING;
	letter = task_state_to_char(task);
	if (letter == 'R')
		return OP_STATE_WAITING_FOR_CPU;
	return letter == 'D' || task->in_iowait ? OP_STATE_WAITING_FOR_IO : OP_STATE_ASLEEP;
}

/* @event is wall time's row. */
int op_look_open(unsigned int event);
void op_look_close(void);

/*
 * A sample of @task, which lasts until the next look. @switches is its op_task_switches(), from
 * before it was seen to be off its CPU. Gives ERR_PTR(-EAGAIN) if it has run since, and another
 * error if it has no stack to show. op_wall_sampler's ring must have room, for the records that
 * explain the sample.
 */
struct op_sample_record *op_look_at(struct task_struct *task, unsigned long switches);
/*
 * The same for the next step through the asyncio tasks of @thread, which may be running. Gives
 * NULL if that found none that is suspended, and an error once the walk has ended.
 */
struct op_sample_record *op_look_for_task(struct task_struct *thread, struct op_task_walk *walk);
/* Ends a series of looks, and must come before any sleep. */
void op_done_looking(void);

#endif
