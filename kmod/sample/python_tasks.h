/* SPDX-License-Identifier: GPL-2.0 */
/* The suspended tasks of an asyncio event loop, which are on no thread's stack. */
#ifndef OPROFILE_SAMPLE_PYTHON_TASKS_H
#define OPROFILE_SAMPLE_PYTHON_TASKS_H

#include "sample/python_objects.h"
#include "sample/python_stack.h"

/* A walk through a loop's tasks. It starts zeroed, and keeps what it learns for the next walk. */
struct op_task_walk {
	struct op_event_loop sighted;
	unsigned long loop;
	/* asyncio's set of weak references to tasks. */
	unsigned long set;
	/* How many words from a task, or from its link in a ring, its coroutine is; 0 if not known. */
	int coroutine_at;
	/* The next link in the thread's ring, or 0; and then the next slot of the set. */
	unsigned long link;
	unsigned long slot;
	/* 0 starts the walk again. */
	unsigned int nr_steps;
	unsigned int nr_tasks;
};

enum op_task_step {
	OP_TASK_SAMPLED,
	OP_TASK_PASSED,
	OP_TASKS_ENDED,
};

/*
 * Takes one short step, on the conditions of op_build_waiting(), except that @thread may be
 * running. If that finds a suspended task, a sample of it is built at @sample.
 */
enum op_task_step op_step_to_task(struct op_sampler *sampler, struct task_struct *thread,
				  struct op_task_walk *walk, unsigned int event,
				  struct op_sample_record *sample);

#endif
