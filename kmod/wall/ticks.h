/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tick is a moment at which wall time is sampled. A timer on each CPU fires then, and samples
 * the thread that it interrupts. Ticks come once in each period, at a random point in it, or
 * less often where cpu_limit demands.
 */
#ifndef OPROFILE_WALL_TICKS_H
#define OPROFILE_WALL_TICKS_H

#include "sample/family.h"
#include "sample/task.h"

struct op_tick {
	u64 ns;
	/* The periods up to the end of its own, over every start of the session, and that end. */
	u64 periods;
	u64 end_ns;
	/* How many of those have had no earlier tick. */
	u32 weight;
	/* Made by op_ticks_stop(), for the periods since the last. No CPU has sampled at it. */
	bool is_final;
};

/* Whether wall time covers @task, the filters apart. */
static inline bool op_has_wall_time(const struct task_struct *task)
{
	return READ_ONCE(task->mm) && !(task->flags & (PF_KTHREAD | PF_EXITING));
}

/* Under the session's lock. @event is wall time's row. The CPUs run between start and stop. */
int op_ticks_open(const struct op_event_table *events, unsigned int event);
void op_ticks_close(void);
void op_ticks_start(void);
void op_ticks_stop(void);
/* Under the CPU hotplug lock. */
void op_ticks_switch_cpu(unsigned int cpu, bool on);

/* For the worker. */
u32 op_wall_period_ns(void);
struct op_tick op_latest_tick(void);
/* Gives each thread that ticks have found running since the last call, and for how long. */
void op_take_sightings(void (*take)(pid_t pid, u32 periods));
/*
 * Whether ticks have found op_active.discounted_tgid running since the last call. Until the next,
 * op_discount_on() says for how many periods.
 */
bool op_take_discounts(void);
u32 op_discount_on(unsigned int cpu);

#endif
