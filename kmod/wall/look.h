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
 * The same for a task that is on another CPU, with no kernel frames. @word gets what was at
 * @address in its memory as it was interrupted.
 */
struct op_sample_record *op_look_at_running(struct task_struct *task, unsigned long address,
					    u32 *word);
/*
 * The same for the next step through the asyncio tasks of @thread, which may be running. Gives
 * NULL if that found none that is suspended, and an error once the walk has ended.
 */
struct op_sample_record *op_look_for_task(struct task_struct *thread, struct op_task_walk *walk);
/* Makes @task's memory the worker's own until the next look. NULL if it has none. */
struct mm_struct *op_borrow_memory(struct task_struct *task);
/* Reads @task's memory. False unless the bytes are ordinary memory, and present. */
bool op_peek(struct task_struct *task, void *to, unsigned long address, size_t size);
/* A reference to the task that has this number in the first pid namespace, or NULL. */
struct task_struct *op_get_task(pid_t pid);
/* Ends a series of looks, and must come before any sleep. */
void op_done_looking(void);

#endif
