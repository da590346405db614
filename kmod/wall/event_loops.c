// SPDX-License-Identifier: GPL-2.0
/*
 * A walk samples every suspended task of one loop. A loop with many tasks is walked less often,
 * and its samples weigh more, so the cost does not grow with their number.
 */
#include <linux/hash.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "sample/record.h"
#include "wall/event_loops.h"
#include "wall/look.h"
#include "wall/loop_list.h"
#include "wall/threads.h"
#include "wall/worker.h"

/* What one loop may take, on average. */
#define STEPS_A_ROUND 16
/* No walk starts after so many steps in a round, or in a flush. */
#define MOST_STEPS 16384

/* For the entry of the same number in the list. */
struct followed_loop {
	pid_t tgid;
	struct op_task_walk walk;
	/* Those that no walk stands for yet. */
	u32 periods;
	u32 rounds_to_skip;
};

static struct followed_loop *followed_loops;

static struct task_struct *get_thread(const struct op_listed_loop *listed)
{
	struct task_struct *thread;

	rcu_read_lock();
	thread = pid_task(find_pid_ns(listed->pid, &init_pid_ns), PIDTYPE_PID);
	if (thread && thread->tgid == listed->tgid && op_has_wall_time(thread) &&
	    op_task_passes_filter(thread))
		get_task_struct(thread);
	else
		thread = NULL;
	rcu_read_unlock();
	return thread;
}

static void sample_tasks(struct task_struct *thread, struct followed_loop *followed,
			 const struct op_tick *tick)
{
	struct op_sample_record *sample;

	while (op_await_room()) {
		sample = op_look_for_task(thread, &followed->walk);
		if (IS_ERR(sample))
			break;
		if (sample) {
			sample->weight = followed->periods;
			sample->cpu = task_cpu(thread);
			if (op_active.timeline)
				op_attach_time(sample, sample->head.size, tick->end_ns);
			op_write_wall_sample(sample);
		}
		op_worker_give_way();
	}
}

/* False if the loop has no tasks. It cannot gain any without running, and being sampled again. */
static bool walk_loop(const struct op_listed_loop *listed, struct followed_loop *followed,
		      const struct op_tick *tick)
{
	struct task_struct *thread = get_thread(listed);
	struct op_task_walk *walk = &followed->walk;
	u32 rounds;

	if (followed->tgid != listed->tgid || walk->sighted.globals != listed->loop.globals)
		*walk = (struct op_task_walk){};
	followed->tgid = listed->tgid;
	walk->sighted = listed->loop;
	walk->nr_steps = 0;
	walk->nr_tasks = 0;
	if (thread) {
		sample_tasks(thread, followed, tick);
		put_task_struct(thread);
	}
	followed->periods = 0;
	/* At random, like the tick's time, or walks could keep in step with periodic tasks. */
	rounds = walk->nr_tasks ? walk->nr_steps / STEPS_A_ROUND : 0;
	followed->rounds_to_skip = rounds / 2 + reciprocal_scale(hash_64(tick->ns, 32), rounds + 1);
	return walk->nr_tasks;
}

static void walk_loops(const struct op_tick *tick, u32 periods, bool skips)
{
	struct op_listed_loop listed;
	unsigned int number, steps = 0;

	for (number = 0; op_read_listed_loop(number, &listed); number++) {
		struct followed_loop *followed = &followed_loops[number];

		if (!listed.pid)
			continue;
		followed->periods += min(periods, U32_MAX - followed->periods);
		if (skips && followed->rounds_to_skip) {
			followed->rounds_to_skip--;
		} else if (followed->periods && steps < MOST_STEPS) {
			if (!walk_loop(&listed, followed, tick))
				op_drop_listed_loop(number);
			steps += followed->walk.nr_steps;
		}
	}
}

void op_sample_event_loops(const struct op_tick *tick, u32 periods)
{
	walk_loops(tick, periods, true);
}

void op_flush_event_loops(const struct op_tick *tick)
{
	walk_loops(tick, 0, false);
}

int op_event_loops_open(void)
{
	followed_loops =
		kvcalloc(OP_MAX_EVENT_LOOPS, sizeof(*followed_loops), GFP_KERNEL | __GFP_NOWARN);
	if (followed_loops && !op_loop_list_open())
		return 0;
	kvfree(followed_loops);
	return -ENOMEM;
}

void op_event_loops_close(void)
{
	op_loop_list_close();
	kvfree(followed_loops);
}
