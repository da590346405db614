// SPDX-License-Identifier: GPL-2.0
/* Starts, wakes and stops the worker, and chooses its scheduling policy. */
#include <linux/kthread.h>
#include <linux/ktime.h>
#include <linux/sched/rt.h>
#include <linux/workqueue.h>

#include "compat/compat.h"
#include "wall/worker.h"

/* A real-time task of the worker's own priority cannot preempt it, and waits for this long. */
#define SLICE_NS (20 * NSEC_PER_USEC)
/* Ordinary tasks, the reader among them, wait for a round for this long at most. */
#define REAL_TIME_NS (20 * NSEC_PER_MSEC)
/*
 * A CPU is crowded once so many ticks in a row have found a real-time task on it. A real-time
 * worker could starve there. It could also bring on the kernel's throttling of real-time tasks,
 * which would stop them all for 50 ms.
 */
#define CROWDED_TICKS 4
#define CALMING_TICKS 256

static struct task_struct *worker;
static struct workqueue_struct *workqueue;
/* Written by the ticks of the worker's CPU. A race as it moves costs a count, and no more. */
static unsigned int busy_ticks;
static unsigned int ticks_until_calm;
/* The worker's own. */
static u64 round_began;
static u64 slice_began;

static bool is_real_time(void)
{
	return READ_ONCE(worker->policy) == SCHED_FIFO;
}

static void make_ordinary(void)
{
	if (is_real_time())
		sched_set_normal(worker, 0);
}

/* An interrupt cannot change a policy, and a worker that starves cannot change its own. */
static void demote(struct work_struct *work)
{
	make_ordinary();
}

static DECLARE_WORK(demotion, demote);

int op_worker_start(int (*function)(void *unused))
{
	workqueue = alloc_ordered_workqueue("oprofile-prio", 0);
	if (!workqueue)
		return -ENOMEM;
	worker = kthread_create(function, NULL, "oprofile-wall");
	if (IS_ERR(worker)) {
		destroy_workqueue(workqueue);
		return PTR_ERR(worker);
	}
	busy_ticks = 0;
	ticks_until_calm = 0;
	wake_up_process(worker);
	return 0;
}

void op_worker_stop(void)
{
	/* It is not to become real-time again. */
	WRITE_ONCE(ticks_until_calm, CALMING_TICKS);
	make_ordinary();
	destroy_workqueue(workqueue);
	kthread_stop(worker);
}

void op_worker_wake(void)
{
	wake_up_process(worker);
}

void op_worker_hurry(void)
{
	make_ordinary();
	op_worker_wake();
}

void op_worker_tick(void)
{
	unsigned int cpu = task_cpu(worker);

	/* Woken from elsewhere, it could displace a thread that its own CPU has yet to sample. */
	if (cpu != smp_processor_id() && cpu_active(cpu))
		return;
	busy_ticks = rt_task(current) && current != worker ? busy_ticks + 1 : 0;
	if (busy_ticks >= CROWDED_TICKS) {
		WRITE_ONCE(ticks_until_calm, CALMING_TICKS);
		if (is_real_time())
			queue_work(workqueue, &demotion);
	} else if (ticks_until_calm) {
		WRITE_ONCE(ticks_until_calm, ticks_until_calm - 1);
	}
	op_worker_wake();
}

u64 op_worker_runtime(void)
{
	u64 runtime;

	/* On 32 bits it is written in halves. */
	do {
		runtime = READ_ONCE(worker->se.sum_exec_runtime);
	} while (runtime != READ_ONCE(worker->se.sum_exec_runtime));
	return runtime;
}

bool op_worker_sleep(bool (*is_ready)(void))
{
	set_current_state(TASK_IDLE);
	if (!is_ready() && !kthread_should_stop())
		schedule();
	__set_current_state(TASK_RUNNING);
	return !kthread_should_stop();
}

bool op_worker_await_round(bool (*is_ready)(void))
{
	bool goes_on;

	if (!is_real_time() && !READ_ONCE(ticks_until_calm) && !is_ready())
		sched_set_fifo_low(worker);
	goes_on = op_worker_sleep(is_ready);
	round_began = ktime_get_ns();
	slice_began = round_began;
	return goes_on;
}

void op_worker_give_way(void)
{
	u64 now;

	cond_resched();
	if (!is_real_time())
		return;
	now = ktime_get_ns();
	if (now - slice_began < SLICE_NS)
		return;
	slice_began = now;
	/* Nothing but yield() lets in a SCHED_FIFO task of the same priority. */
	if (now - round_began < REAL_TIME_NS)
		yield();
	else
		make_ordinary();
}
