// SPDX-License-Identifier: GPL-2.0
/*
 * Adds up the run time of the profiled threads, of those that have exited, and of the children
 * that were waited for. /proc/stat would not do: it counts ticks, which a periodic task can
 * always miss or always meet.
 *
 * A process takes its time with it if nobody waits for it, or if init does.
 * The sum can therefore fall, and only its rise above its highest so far is charged.
 */
#include <linux/ktime.h>
#include <linux/mutex.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/tick.h>

#include "buffer/metadata.h"
#include "control/charge.h"
#include "sample/family.h"
#include "sample/task.h"
#include "state/config.h"

/* A walk over the tasks is followed by a pause this many times as long. */
#define PAUSE_PER_WALK 256

static DEFINE_MUTEX(charge_lock);
static struct op_charge_record record;
static bool running;
/* The highest sums since the start, if there has been a walk since then. */
static struct op_task_times highest;
static bool has_walked;
static u64 next_walk_ns;
/* The filter's process. The last walk needs its totals, though it has often exited. */
static struct task_struct *root;

/* The scheduler's locks are not exported, and a 32-bit CPU may see half of an update. */
static u64 read_whole(const u64 *time)
{
	u64 value;

	do {
		value = READ_ONCE(*time);
	} while (BITS_PER_LONG < 64 && value != READ_ONCE(*time));
	return value;
}

static void add_past_children(struct op_task_times *sum, const struct signal_struct *signal)
{
	u64 user = read_whole(&signal->cutime), system = read_whole(&signal->cstime);

	sum->run_ns += user + system;
	sum->user_ns += user;
	sum->system_ns += system;
	sum->sleeps += READ_ONCE(signal->cnvcsw);
}

static void add_past_threads(struct op_task_times *sum, const struct signal_struct *signal)
{
	sum->run_ns += read_whole(&signal->sum_sched_runtime);
	sum->user_ns += read_whole(&signal->utime);
	sum->system_ns += read_whole(&signal->stime);
	sum->sleeps += READ_ONCE(signal->nvcsw);
}

static void add_thread(struct op_task_times *sum, const struct task_struct *thread)
{
	sum->run_ns += read_whole(&thread->se.sum_exec_runtime);
	sum->user_ns += read_whole(&thread->utime);
	sum->system_ns += read_whole(&thread->stime);
	sum->sleeps += READ_ONCE(thread->nvcsw);
}

static void reschedule(void)
{
	cond_resched();
}

/* Yields to a task that wants this CPU. False if the walk cannot go on after. */
static bool give_way(struct task_struct *process, struct task_struct *thread)
{
	return !need_resched() || op_pause_task_walk(process, thread, reschedule);
}

/*
 * Time moves from a thread to its process, and from a child to its parent. Reading each
 * destination before its source can miss such a move, but never counts it twice.
 */
static bool add_process(struct op_task_times *sum, struct task_struct *process)
{
	struct task_struct *thread;

	if (!root || process->signal != root->signal) {
		add_past_children(sum, process->signal);
		add_past_threads(sum, process->signal);
	}
	for_each_thread(process, thread) {
		add_thread(sum, thread);
		if (!give_way(process, thread))
			return false;
	}
	return true;
}

static bool add_up(struct op_task_times *sum)
{
	struct task_struct *process;
	bool whole = true;

	if (root) {
		add_past_children(sum, root->signal);
		if (op_active.samples_root)
			add_past_threads(sum, root->signal);
	}
	rcu_read_lock();
	for_each_process(process) {
		/* A dead one's time has gone to its parent. */
		if (READ_ONCE(process->exit_state) != EXIT_DEAD && op_task_passes_filter(process))
			whole = add_process(sum, process);
		whole = whole && give_way(process, process);
		if (!whole)
			break;
	}
	rcu_read_unlock();
	return whole;
}

static void charge_rise(u64 *charged, u64 *before, u64 now)
{
	if (now <= *before)
		return;
	*charged += now - *before;
	*before = now;
}

static void walk(void)
{
	struct op_task_times sum = {};
	u64 began = ktime_get_ns();
	unsigned long switches = current->nivcsw;
	bool whole = add_up(&sum);

	/* If another task ran meanwhile, the clock says nothing of what the walk cost. */
	next_walk_ns =
		began + PAUSE_PER_WALK * (switches == current->nivcsw ? ktime_get_ns() - began :
									NSEC_PER_MSEC);
	if (!whole)
		return;
	if (!has_walked) {
		highest = sum;
		has_walked = true;
		record.starts++;
	}
	charge_rise(&record.times.run_ns, &highest.run_ns, sum.run_ns);
	charge_rise(&record.times.user_ns, &highest.user_ns, sum.user_ns);
	charge_rise(&record.times.system_ns, &highest.system_ns, sum.system_ns);
	charge_rise(&record.times.sleeps, &highest.sleeps, sum.sleeps);
}

static bool walk_is_due(void)
{
	return ktime_get_ns() >= next_walk_ns;
}

void op_charge_reset(void)
{
	record = (struct op_charge_record){ .tick_ns = TICK_NSEC };
	next_walk_ns = 0;
}

void op_charge_start(void)
{
	mutex_lock(&charge_lock);
	running = true;
	has_walked = false;
	rcu_read_lock();
	root = get_pid_task(find_pid_ns(op_active.root_tgid, &init_pid_ns), PIDTYPE_TGID);
	rcu_read_unlock();
	/* Of a program that switches sampling on and off quickly, only some regions are charged. */
	if (walk_is_due())
		walk();
	mutex_unlock(&charge_lock);
}

void op_charge_stop(void)
{
	mutex_lock(&charge_lock);
	if (has_walked)
		walk();
	running = false;
	if (root)
		put_task_struct(root);
	root = NULL;
	mutex_unlock(&charge_lock);
}

void op_post_charge(bool must_be_fresh)
{
	mutex_lock(&charge_lock);
	if (running && (must_be_fresh || walk_is_due()))
		walk();
	record.ns = ktime_get_ns();
	record.date = ktime_get_real_seconds();
	/* A running thread is charged at each tick; on a CPU with no tick, once a second. */
	record.lag_ns =
		(u64)num_online_cpus() * (tick_nohz_full_enabled() ? NSEC_PER_SEC : TICK_NSEC);
	if (!op_metadata_is_crowded())
		op_metadata_post(OP_RECORD_CHARGE, &record, sizeof(record), NULL);
	mutex_unlock(&charge_lock);
}

/* Any user may ask, and one who held the lock could keep a stop waiting. */
u64 op_charged_ns(void)
{
	return read_whole(&record.times.run_ns);
}
