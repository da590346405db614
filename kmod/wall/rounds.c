// SPDX-License-Identifier: GPL-2.0
/*
 * A round begins with a census, which is quick, so that it sees the threads as the tick left them.
 * Most have not run since the last round, and cost a look-up and an addition. The others are
 * visited afterwards.
 */
#include <linux/math64.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "sample/interpreters.h"
#include "sample/python_stack.h"
#include "sample/task.h"
#include "wall/event_loops.h"
#include "wall/holders.h"
#include "wall/look.h"
#include "wall/loop_list.h"
#include "wall/objects.h"
#include "wall/rounds.h"
#include "wall/threads.h"
#include "wall/worker.h"

/* How many tasks the census counts before it gives way. */
#define BATCH 128
/* A new thread counts as this many, as its entry must be allocated. */
#define NEWCOMER_STEPS 8
/* A thread is active for this many rounds after it has run. */
#define ACTIVE_ROUNDS 64
/* The switch count of a thread that has had no look. */
#define NEVER_SEEN ULONG_MAX

struct round {
	struct op_tick tick;
	u32 number;
	/* The periods that it stands for: more than its tick's, if it missed the ticks before. */
	u32 weight;
	u32 period_ns;
	bool has_discounts;
	unsigned int generation;
	int left_in_batch;
	unsigned int nr_found;
	/* Periods, over all threads: those that they lived, and those of threads with no entry. */
	u64 lived;
	u64 untracked;
	struct op_thread *to_visit;
	struct op_thread **end_of_visits;
};

/* The latest whole round, which is as far as the held samples have got. */
static struct round latest;
static LIST_HEAD(active_threads);

/*
 * A thread that is new counts from the last tick before its start. That overstates its life by as
 * much, on average, as is missed between a thread's last tick and its end.
 */
static u32 weight_of_newcomer(const struct task_struct *task, const struct round *round)
{
	u64 age;

	if (task->start_time > round->tick.ns)
		return 0;
	age = round->tick.end_ns - min(task->start_time, round->tick.end_ns);
	return min_t(u64, round->weight, div_u64(age, round->period_ns) + round->tick.weight);
}

/* For a task that no round has found before. Its pid may have been another's. */
static noinline u32 meet(struct op_thread *thread, const struct task_struct *task,
			 struct round *round)
{
	u32 weight = weight_of_newcomer(task, round);

	round->left_in_batch -= NEWCOMER_STEPS - 1;
	if (thread->start_time)
		op_write_off(thread);
	thread->start_time = task->start_time;
	thread->first_period = round->tick.periods;
	thread->switches = NEVER_SEEN;
	return weight;
}

static noinline void plan_visit(struct op_thread *thread, struct task_struct *task,
				struct round *round)
{
	/* What is runnable as sampling stops may have been displaced by the program that stops it. */
	bool is_waiting = thread->seen_state != OP_STATE_RUNNING &&
			  !(round->tick.is_final && thread->seen_state == OP_STATE_WAITING_FOR_CPU);

	if (thread->seen_switches != thread->switches && thread->switches != NEVER_SEEN) {
		thread->moved_in = round->number;
		if (list_empty(&thread->active))
			list_add_tail(&thread->active, &active_threads);
	}
	thread->task = is_waiting && thread->owed > 0 ? get_task_struct(task) : NULL;
	if (!thread->task && !thread->held)
		return;
	thread->next_to_visit = NULL;
	*round->end_of_visits = thread;
	round->end_of_visits = &thread->next_to_visit;
}

/* A child that was just forked takes a new name when it execs. Reviews get ever rarer. */
static noinline void watch(struct op_thread *thread, const struct task_struct *task)
{
	if (thread->lock.owner)
		op_note_waiter(task, &thread->lock);
	else if (thread->waited > thread->review_at)
		thread->generation--;
}

static __always_inline void count_thread(struct task_struct *task, struct round *round)
{
	struct op_thread *thread = op_find_or_add_thread(task->pid);
	u32 weight = round->weight;
	enum op_task_state state;
	unsigned long switches;

	if (unlikely(!thread)) {
		round->untracked += weight;
		return;
	}
	/* The census may start again, and an exec can move a task in the lists. */
	if (unlikely(thread->round == round->number))
		return;
	thread->round = round->number;
	round->nr_found++;
	if (unlikely(thread->start_time != task->start_time))
		weight = meet(thread, task, round);
	state = op_task_state(task);
	if (unlikely(round->has_discounts) && state == OP_STATE_WAITING_FOR_CPU)
		weight -= min(weight, op_discount_on(task_cpu(task)));
	round->lived += weight;

	switches = op_task_switches(task);
	if (likely(thread->held && switches == thread->switches && state == thread->state &&
		   thread->generation == round->generation && !thread->owed && !thread->ran &&
		   thread->held->weight <= U32_MAX - weight)) {
		thread->held->weight += weight;
		thread->waited += weight;
		if (unlikely(thread->is_watched))
			watch(thread, task);
		return;
	}
	thread->owed += (s64)weight - thread->ran;
	thread->has_run = thread->ran;
	thread->ran = 0;
	thread->seen_state = state;
	thread->seen_switches = switches;
	plan_visit(thread, task, round);
}

/*
 * A thread that wakes during a long census finds the worker on its CPU, and would pass for one
 * that was runnable at the tick. So those that wake often are counted first.
 */
static void count_active_threads(struct round *round)
{
	struct op_thread *thread, *next;
	struct task_struct *task;

	list_for_each_entry_safe(thread, next, &active_threads, active) {
		rcu_read_lock();
		task = pid_task(find_pid_ns(thread->pid, &init_pid_ns), PIDTYPE_PID);
		if (task && op_has_wall_time(task) && op_task_passes_filter(task))
			count_thread(task, round);
		rcu_read_unlock();
		if (round->number - thread->moved_in > ACTIVE_ROUNDS)
			list_del_init(&thread->active);
		op_worker_give_way();
	}
}

static inline bool step(struct task_struct *process, struct task_struct *task, struct round *round)
{
	if (likely(--round->left_in_batch > 0))
		return true;
	round->left_in_batch = BATCH;
	return op_pause_task_walk(process, task, op_worker_give_way);
}

/* Within an RCU read-side section. False if it lost its place. */
static bool take_census(struct round *round)
{
	struct task_struct *process, *task;

	for_each_process(process) {
		if (!step(process, process, round))
			return false;
		if (process->flags & PF_KTHREAD || !op_task_passes_filter(process))
			continue;
		for_each_thread(process, task) {
			if (likely(op_has_wall_time(task)))
				count_thread(task, round);
			if (!step(process, task, round))
				return false;
		}
	}
	return true;
}

/* If the thread is not found waiting, what it is owed is left for a later round. */
static void look_at(struct op_thread *thread, const struct round *round)
{
	unsigned long switches = op_task_switches(thread->task);
	struct op_awaited awaited = {};
	struct op_sample_record *sample;
	enum op_task_state state;

	/* The count is from before it was seen to be off its CPU. */
	smp_rmb();
	state = op_task_state(thread->task);
	/* If it has run since the census, another wait of the same kind will do as well. */
	if (state == OP_STATE_RUNNING ||
	    (switches != thread->seen_switches && state != thread->seen_state))
		return;
	/* Only a wait that is being looked at again is still held, and this is another. */
	if (thread->held && switches != thread->switches)
		return;
	if (thread->seen_state == OP_STATE_WAITING_FOR_CPU)
		sample = op_look_at(thread->task, switches);
	else
		sample = op_look_at_wait(thread->task, switches, thread->seen_state, &awaited);
	thread->generation = round->generation;
	if (IS_ERR(sample)) {
		if (PTR_ERR(sample) != -EAGAIN) {
			op_count_wall(OP_STAT_WALL_LOST, thread->owed);
			thread->owed = 0;
		}
		return;
	}
	if (awaited.may_improve || op_python_may_improve(&op_wall_sampler))
		thread->generation--;
	op_note_event_loop(&op_wall_sampler, thread->task);
	op_retract_wait(thread);
	sample->weight = min_t(s64, thread->owed, U32_MAX);
	thread->owed -= sample->weight;
	/* A wait that was written in part, for a dump, goes on. Of a new one, no length is known. */
	if (switches == thread->switches && thread->seen_state == thread->state)
		thread->waited += sample->weight;
	else
		thread->waited = 0;
	thread->switches = switches;
	thread->state = thread->seen_state;
	thread->is_watched = awaited.lock.owner || awaited.may_be_renamed;
	thread->lock = awaited.lock;
	thread->review_at = 2 * thread->waited;
	if (thread->lock.owner)
		op_note_waiter(thread->task, &thread->lock);
	op_hold_wait(thread, sample, &round->tick);
}

/* The thread has stood still, but a new look may find Python's frames, or a new name. */
static bool is_outdated(const struct op_thread *thread, const struct round *round)
{
	return thread->task && thread->generation != round->generation &&
	       thread->seen_switches == thread->switches && thread->seen_state == thread->state;
}

static void visit(struct op_thread *thread, const struct round *round)
{
	if (!is_outdated(thread, round))
		op_release_wait(thread, &latest.tick);
	if (thread->task) {
		if (op_await_room())
			look_at(thread, round);
		put_task_struct(thread->task);
	}
	op_worker_give_way();
}

/*
 * Takes out the threads that round @number did not find. They are freed later: that may sleep, and
 * note sightings of threads that are too new for the round to have found.
 */
static void list_missing(u32 number, struct hlist_head *missing)
{
	unsigned int bucket, left = BATCH;
	struct hlist_node *next;
	struct op_thread *thread;

	for (bucket = 0; bucket < OP_THREAD_BUCKETS; bucket++) {
		hlist_for_each_entry_safe(thread, next, &op_threads.buckets[bucket], by_pid) {
			if (thread->round != number) {
				hlist_del(&thread->by_pid);
				hlist_add_head(&thread->by_pid, missing);
			}
			if (!(left++ % BATCH))
				op_worker_give_way();
		}
	}
}

static void free_threads(struct hlist_head *threads)
{
	struct hlist_node *next;
	struct op_thread *thread;

	hlist_for_each_entry_safe(thread, next, threads, by_pid) {
		op_free_thread(thread, &latest.tick);
		op_worker_give_way();
	}
}

static void count_round(const struct round *round)
{
	u64 lived = round->lived + round->untracked;

	op_count_wall(OP_STAT_THREAD_NS, lived * round->period_ns);
	if (round->untracked)
		op_count_wall(OP_STAT_WALL_LOST, round->untracked);
	if (round->tick.weight > 1)
		op_count_wall(OP_STAT_WALL_THROTTLED, lived - div_u64(lived, round->tick.weight));
}

bool op_round_is_due(void)
{
	return op_latest_tick().periods != latest.tick.periods;
}

void op_do_round(void)
{
	struct round round = { .tick = op_latest_tick(), .left_in_batch = BATCH };
	struct op_thread *thread;
	HLIST_HEAD(missing);

	/* A new entry's number is 0. */
	round.number = latest.number + 1 ?: 1;
	round.weight = min_t(u64, round.tick.periods - latest.tick.periods, U32_MAX);
	round.period_ns = op_wall_period_ns();
	round.generation = op_interpreters_generation();
	round.end_of_visits = &round.to_visit;
	round.has_discounts = op_take_discounts();
	op_note_sightings();
	if (op_threads.count > BATCH)
		count_active_threads(&round);
	rcu_read_lock();
	while (!take_census(&round))
		round.untracked = 0;
	rcu_read_unlock();
	if (round.nr_found != op_threads.count)
		list_missing(round.number, &missing);

	for (thread = round.to_visit; thread; thread = thread->next_to_visit)
		visit(thread, &round);
	op_sample_holders(&latest.tick, &round.tick, round.weight);
	op_sample_event_loops(&round.tick, round.weight);
	op_done_looking();
	free_threads(&missing);
	count_round(&round);
	latest = round;
}

void op_flush_waits(bool stopped)
{
	struct op_thread *thread;
	unsigned int bucket;

	op_note_sightings();
	/* A thread that is added meanwhile goes at the head of its bucket, which does no harm. */
	for (bucket = 0; bucket < OP_THREAD_BUCKETS; bucket++) {
		hlist_for_each_entry(thread, &op_threads.buckets[bucket], by_pid) {
			op_release_wait(thread, &latest.tick);
			if (stopped)
				op_write_off(thread);
			op_worker_give_way();
		}
	}
	op_flush_holders(&latest.tick);
	op_flush_event_loops(&latest.tick);
	op_done_looking();
}

void op_forget_threads(void)
{
	HLIST_HEAD(all);

	/* After this there are no more, as the ticks have stopped. */
	op_note_sightings();
	op_flush_holders(&latest.tick);
	list_missing(latest.number + 1 ?: 1, &all);
	free_threads(&all);
	latest = (struct round){};
}
