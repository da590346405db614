/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel thread that samples waiting threads, and its priority.
 *
 * It must run straight after a tick, before the threads that it looks at move on, so it is
 * normally real-time. But it must neither delay a real-time task nor depend on one. So it has
 * the lowest such priority, often gives way, and is an ordinary thread whenever it is waited for,
 * has worked for long, or shares its CPU with much real-time work.
 */
#ifndef OPROFILE_WALL_WORKER_H
#define OPROFILE_WALL_WORKER_H

#include <linux/types.h>

/* Process context, under the session's lock. */
int op_worker_start(int (*function)(void *unused));
void op_worker_stop(void);

/* Any context short of NMI. */
void op_worker_wake(void);
/* For work that someone waits for. Process context. */
void op_worker_hurry(void);
/* In each CPU's tick. Wakes the worker if this CPU is the one to do so. */
void op_worker_tick(void);
/* Its CPU time, as of its last context switch or the scheduler's last tick. */
u64 op_worker_runtime(void);

/* The rest are for the worker itself. */

/* Sleeps once, unless @is_ready() or it is to stop. False if it is to stop. */
bool op_worker_sleep(bool (*is_ready)(void));
/* The same between rounds, at the priority that the next round needs. */
bool op_worker_await_round(bool (*is_ready)(void));
/* To be called every 20,000 instructions or so, with no lock held. */
void op_worker_give_way(void);

#endif
