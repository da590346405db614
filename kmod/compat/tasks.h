/* SPDX-License-Identifier: GPL-2.0 */
/* Tasks, time and interrupts. See compat.h. */
#ifndef OPROFILE_COMPAT_TASKS_H
#define OPROFILE_COMPAT_TASKS_H

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/sched.h>
#include <linux/sched/task.h>
#include <linux/timer.h>

/* The real-time patches had another name for it before 5.3. */
#if defined(CONFIG_PREEMPT_RT_BASE) && !defined(CONFIG_PREEMPT_RT)
#define CONFIG_PREEMPT_RT 1
#endif

#if !OP_HAS_START_BOOTTIME
#define start_boottime real_start_time
#endif

#if !OP_HAS_BOOTTIME_NS
#define ktime_get_boottime_ns ktime_get_boot_ns
#endif

/* Until 5.4 it was a macro, with no value. */
#ifdef get_task_struct
static inline struct task_struct *op_get_task_struct(struct task_struct *task)
{
	get_task_struct(task);
	return task;
}

#undef get_task_struct
#define get_task_struct op_get_task_struct
#endif

/* clone3() came in 5.3. */
#ifndef CLONE_ARGS_SIZE_VER0
#define CLONE_ARGS_SIZE_VER0 64
#endif

/* A thread of a process that never runs user code: io_uring's, and from 6.4 vhost's too. */
static inline bool op_is_user_worker(const struct task_struct *task)
{
#if defined(PF_USER_WORKER)
	return task->flags & PF_USER_WORKER;
#elif defined(PF_IO_WORKER)
	return task->flags & PF_IO_WORKER;
#else
	return false;
#endif
}

#if !OP_HAS_SCHED_SET_FIFO
#include <uapi/linux/sched/types.h>

static inline void sched_set_fifo_low(struct task_struct *task)
{
	sched_setscheduler_nocheck(task, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
}

static inline void sched_set_normal(struct task_struct *task, int nice)
{
	sched_setscheduler_nocheck(task, SCHED_NORMAL, &(struct sched_param){});
	set_user_nice(task, nice);
}
#endif

static inline void op_timer_delete_sync(struct timer_list *timer)
{
#if !OP_HAS_TIMER_DELETE_SYNC
	del_timer_sync(timer);
#else
	timer_delete_sync(timer);
#endif
}

static inline void op_hrtimer_setup(struct hrtimer *timer,
				    enum hrtimer_restart (*function)(struct hrtimer *),
				    enum hrtimer_mode mode)
{
#if !OP_HAS_HRTIMER_SETUP
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = function;
#else
	hrtimer_setup(timer, function, CLOCK_MONOTONIC, mode);
#endif
}

/* Until those modes came, a timer ran in the interrupt unless it asked not to. */
#if !OP_HAS_HARD_HRTIMERS
#define HRTIMER_MODE_ABS_PINNED_HARD HRTIMER_MODE_ABS_PINNED
#define HRTIMER_MODE_REL_PINNED_HARD HRTIMER_MODE_REL_PINNED
#endif

/* Added in 5.11. The flag came in 5.7, and earlier to real-time trees. Its field changed type. */
#ifndef IRQ_WORK_INIT_HARD
#ifdef IRQ_WORK_HARD_IRQ
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .flags = { IRQ_WORK_HARD_IRQ }, .func = (function) })
#else
#define IRQ_WORK_INIT_HARD(function) ((struct irq_work){ .func = (function) })
#endif
#endif

/* irq_set_affinity() is exported from 5.14. */
static inline int op_move_irq(unsigned int irq, unsigned int cpu)
{
#if OP_BEFORE(5, 14)
	int error = irq_set_affinity_hint(irq, cpumask_of(cpu));

	irq_set_affinity_hint(irq, NULL);
	return error;
#else
	return irq_set_affinity(irq, cpumask_of(cpu));
#endif
}

/* Until 6.19, a private interrupt split between core types has a number for each. */
static inline bool op_percpu_irq_serves(unsigned int irq, unsigned int cpu)
{
#if OP_HAS_IRQ_PARTITIONS
	cpumask_var_t cpus;
	bool serves;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return false;
	serves = !irq_get_percpu_devid_partition(irq, cpus) && cpumask_test_cpu(cpu, cpus);
	free_cpumask_var(cpus);
	return serves;
#else
	return true;
#endif
}

#if defined(CONFIG_PERF_EVENTS) && !OP_HAS_PERF_EVENT_PERIOD
#include <linux/perf_event.h>

/* Only for a counter that is disabled, whose fields nothing else then reads. */
static inline int perf_event_period(struct perf_event *event, u64 period)
{
	event->attr.sample_period = period;
	event->hw.sample_period = period;
	local64_set(&event->hw.period_left, 0);
	return 0;
}
#endif

#endif
