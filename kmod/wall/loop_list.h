/* SPDX-License-Identifier: GPL-2.0 */
/* The asyncio event loops that samples of wall time have come across, for the worker to follow. */
#ifndef OPROFILE_WALL_LOOP_LIST_H
#define OPROFILE_WALL_LOOP_LIST_H

#include <linux/sched.h>

#include "sample/python_tasks.h"

#define OP_MAX_EVENT_LOOPS 128

struct op_listed_loop {
	/* Its thread; 0 while the entry is free. */
	pid_t pid;
	pid_t tgid;
	struct op_event_loop loop;
	/* A sample has found it since the worker last read the entry. */
	bool is_fresh;
};

/* While there are no ticks and no worker. */
int op_loop_list_open(void);
void op_loop_list_close(void);

/* After @sampler has built a sample of @thread. Any context short of NMI. */
void op_note_event_loop(const struct op_sampler *sampler, const struct task_struct *thread);

/* For the worker. False if no entry from @number on has been used. */
bool op_read_listed_loop(unsigned int number, struct op_listed_loop *copy);
/* Frees the entry, unless it is fresh. */
void op_drop_listed_loop(unsigned int number);

#endif
