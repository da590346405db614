// SPDX-License-Identifier: GPL-2.0
/*
 * Most threads have not run since the last round, and are still where their last sample found
 * them. Those cost a look-up and an addition. Only the others are looked at.
 */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "sample/task.h"
#include "state/config.h"
#include "state/stats.h"
#include "wall/look.h"
#include "wall/threads.h"

#define NR_BUCKETS 1024
#define MAX_THREADS 16384

struct thread {
	struct hlist_node by_pid;
	struct list_head link;
	pid_t pid;
	u64 start_time;
	/* The last round that found it, by its op_round.periods. */
	u64 seen_at;

	/* Its present wait: as of which switch, in what state, and for how many periods so far. */
	unsigned long switches;
	enum op_task_state state;
	u64 waited;
	/* The part of that wait which has not been queued, or NULL. */
	struct op_wait_record *held;

	/* Within a round: a reference to it, and the next that must be looked at. */
	struct task_struct *task;
	struct thread *next_to_look_at;
};

static struct hlist_head buckets[NR_BUCKETS];
static LIST_HEAD(threads);
static unsigned int nr_threads;
/* The latest whole round, which is as far as the waits that are held have got. */
static struct op_round latest;

static void queue_sample(struct op_wait_record *record, u64 end_ns)
{
	if (op_active.timeline)
		((u64 *)((u8 *)&record->sample + record->head.size))[-1] = end_ns;
	op_waits_queue(record);
}

static void queue_wait(struct thread *thread, const struct op_round *until)
{
	struct op_wait_record *record = thread->held;

	if (!record)
		return;
	thread->held = NULL;
	if (thread->state == OP_STATE_ASLEEP && thread->waited * 10 >= until->periods * 9)
		record->sample.state = OP_STATE_DORMANT;
	queue_sample(record, until->end_ns);
}

static void forget(struct thread *thread)
{
	queue_wait(thread, &latest);
	hlist_del(&thread->by_pid);
	list_del(&thread->link);
	nr_threads--;
	kfree(thread);
}

static inline struct thread *find_or_add(const struct task_struct *task)
{
	struct hlist_head *bucket = &buckets[(unsigned int)task->pid % NR_BUCKETS];
	struct thread *thread;

	hlist_for_each_entry(thread, bucket, by_pid) {
		if (likely(thread->pid == task->pid && thread->start_time == task->start_time))
			return thread;
	}
	thread = nr_threads < MAX_THREADS ? kzalloc(sizeof(*thread), GFP_NOWAIT | __GFP_NOWARN) :
					    NULL;
	if (!thread)
		return NULL;
	thread->pid = task->pid;
	thread->start_time = task->start_time;
	hlist_add_head(&thread->by_pid, bucket);
	list_add(&thread->link, &threads);
	nr_threads++;
	return thread;
}

static inline bool still_waits(const struct thread *thread, struct task_struct *task, u32 weight)
{
	return thread->held && !op_task_is_on_cpu(task) &&
	       op_task_switches(task) == thread->switches &&
	       op_waiting_state(task) == thread->state &&
	       thread->held->sample.weight <= U32_MAX - weight;
}

static void look_at(struct thread *thread, const struct op_round *round)
{
	struct op_wait_record *record;
	unsigned long switches;

	queue_wait(thread, &latest);
	record = op_look_at(thread->task, &switches);
	if (!record) {
		if (!(thread->task->flags & PF_EXITING))
			op_count_shared(OP_STAT_WALL_LOST, round->weight);
		return;
	}
	/* A wait that was queued in part, for a dump, goes on. */
	if (switches != thread->switches || record->sample.state != thread->state)
		thread->waited = 0;
	record->sample.weight = round->weight;
	thread->switches = switches;
	thread->state = record->sample.state;
	thread->waited += round->weight;
	thread->held = record;
	if (thread->state == OP_STATE_RUNNING || !op_waits_may_hold())
		queue_wait(thread, round);
}

static inline bool has_user_side(const struct task_struct *task)
{
	return READ_ONCE(task->mm) && !(task->flags & (PF_KTHREAD | PF_EXITING));
}

static bool passes_filter(struct task_struct *task)
{
	return !op_active.only_tgid || op_task_descends_from(task, op_active.only_tgid);
}

bool op_is_chosen(struct task_struct *task)
{
	return has_user_side(task) && passes_filter(task);
}

struct census {
	struct thread *to_look_at;
	unsigned int nr_seen;
};

static inline void count_thread(struct task_struct *task, const struct op_round *round,
				struct census *census)
{
	struct thread *thread = find_or_add(task);

	if (unlikely(!thread)) {
		op_count_shared(OP_STAT_WALL_LOST, round->weight);
		return;
	}
	/* An exec in another thread can move a task in the lists, and so show it twice. */
	if (unlikely(thread->seen_at == round->periods))
		return;
	thread->seen_at = round->periods;
	census->nr_seen++;
	if (unlikely(task == round->interrupted)) {
		queue_wait(thread, &latest);
	} else if (likely(still_waits(thread, task, round->weight))) {
		thread->held->sample.weight += round->weight;
		thread->waited += round->weight;
	} else {
		thread->task = get_task_struct(task);
		thread->next_to_look_at = census->to_look_at;
		census->to_look_at = thread;
	}
}

static void queue_interrupted(const struct op_round *round)
{
	struct op_wait_record *record = op_collect_sample();

	if (record) {
		record->sample.weight = round->weight;
		queue_sample(record, round->end_ns);
	} else if (round->interrupted) {
		op_count_shared(OP_STAT_WALL_LOST, round->weight);
	}
}

void op_sample_threads(const struct op_round *round)
{
	struct task_struct *process, *task;
	struct census census = {};
	struct thread *thread, *next;

	queue_interrupted(round);
	rcu_read_lock();
	for_each_process(process) {
		if (process->flags & PF_KTHREAD || !passes_filter(process))
			continue;
		for_each_thread(process, task) {
			if (likely(has_user_side(task)))
				count_thread(task, round, &census);
		}
	}
	rcu_read_unlock();

	for (thread = census.to_look_at; thread; thread = thread->next_to_look_at) {
		look_at(thread, round);
		put_task_struct(thread->task);
	}
	op_done_looking();
	if (census.nr_seen != nr_threads) {
		list_for_each_entry_safe(thread, next, &threads, link) {
			if (thread->seen_at != round->periods)
				forget(thread);
		}
	}
	latest = *round;
}

void op_queue_waits(void)
{
	struct thread *thread;

	list_for_each_entry(thread, &threads, link)
		queue_wait(thread, &latest);
}

void op_forget_threads(void)
{
	while (!list_empty(&threads))
		forget(list_first_entry(&threads, struct thread, link));
}
