// SPDX-License-Identifier: GPL-2.0
/* The sampler's thread and its timer. */
#include <linux/jiffies.h>
#include <linux/kthread.h>
#include <linux/math64.h>
#include <linux/mutex.h>
#include <linux/random.h>

#include "compat/compat.h"
#include "images/requests.h"
#include "state/config.h"
#include "wall/look.h"
#include "wall/sampler.h"
#include "wall/threads.h"

/* Hard, or PREEMPT_RT would run it in a thread, far from the code that it interrupted. */
#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD

static DEFINE_MUTEX(round_lock);
static struct task_struct *sampler;
static struct hrtimer timer;
static struct op_round round;

/* By the time the sampler runs, the thread that was running here is waiting for the CPU. */
static enum hrtimer_restart on_timer(struct hrtimer *unused)
{
	if (op_is_chosen(current)) {
		round.interrupted = current;
		op_look_at_current();
	}
	wake_up_process(sampler);
	return HRTIMER_NORESTART;
}

/* Only the timer and kthread_stop() end this. */
static void sleep_until(u64 ns)
{
	set_current_state(TASK_IDLE);
	hrtimer_start(&timer, ns_to_ktime(ns), TIMER_MODE);
	while (!kthread_should_stop() && hrtimer_is_queued(&timer)) {
		schedule();
		set_current_state(TASK_IDLE);
	}
	__set_current_state(TASK_RUNNING);
	hrtimer_cancel(&timer);
}

/*
 * The CPU time that a round can have used. It may also have waited, for a lock or for the CPU,
 * and that must not put off the next. The scheduler's sum is behind by a tick at most.
 */
static u64 round_cost(u64 began, u64 runtime_before)
{
	return min_t(u64, ktime_get_ns() - began,
		     current->se.sum_exec_runtime - runtime_before + TICK_NSEC);
}

static int run_sampler(void *row)
{
	const u32 period = ((const struct op_event_row *)row)->spec.count;
	u64 start = ktime_get_ns(), skipped = 0;

	round = (struct op_round){};
	for (;;) {
		u64 began, runtime, periods;

		round.interrupted = NULL;
		sleep_until(start + (round.periods + skipped) * period +
			    mul_u64_u32_shr(period, get_random_u32(), 32));
		if (kthread_should_stop())
			break;
		began = ktime_get_ns();
		runtime = current->se.sum_exec_runtime;
		/* A round that comes late stands for the periods that had none. */
		periods = div_u64(began - start, period) + 1;
		round.weight = min_t(u64, periods - round.periods, U32_MAX);
		round.periods = periods;
		round.end_ns = start + periods * period;
		mutex_lock(&round_lock);
		op_sample_threads(&round);
		mutex_unlock(&round_lock);
		skipped = div64_u64(round_cost(began, runtime) * 100,
				    (u64)op_active.cpu_limit * period);
	}
	/* The timer may have come just before the end. */
	op_discard_sample();
	return 0;
}

int op_wall_start(void)
{
	int row = op_events_find(op_events, OP_KIND_WALL);
	struct task_struct *thread;

	if (row < 0)
		return 0;
	thread = kthread_create(run_sampler, (void *)&op_events->rows[row], "oprofile-wall");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	sampler = thread;
	op_hrtimer_setup(&timer, on_timer, TIMER_MODE);
	/* On its timer's CPU, so that it displaces only the thread that the timer has sampled. */
	set_cpus_allowed_ptr(sampler, cpumask_of(raw_smp_processor_id()));
	sched_set_fifo(sampler);
	wake_up_process(sampler);
	return 0;
}

void op_wall_stop(void)
{
	if (!sampler)
		return;
	kthread_stop(sampler);
	sampler = NULL;
	op_requests_sync(&op_wall_sampler);
	mutex_lock(&round_lock);
	op_forget_threads();
	mutex_unlock(&round_lock);
}

void op_wall_flush(void)
{
	mutex_lock(&round_lock);
	op_queue_waits();
	mutex_unlock(&round_lock);
}
