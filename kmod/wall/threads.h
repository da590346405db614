/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The threads that the worker follows. A waiting thread's sample is held here, gaining weight,
 * and goes into op_wall_sampler's ring when the wait ends. For the worker, which may sleep in
 * any call that writes to the ring.
 */
#ifndef OPROFILE_WALL_THREADS_H
#define OPROFILE_WALL_THREADS_H

#include <linux/list.h>

#include "oprofilefs/stream.h"
#include "wall/futexes.h"
#include "wall/ticks.h"

#define OP_THREAD_BUCKETS 1024

/* Times are in periods. */
struct op_thread {
	struct hlist_node by_pid;
	pid_t pid;
	/* The last round that found it. */
	u32 round;
	/* 0 until a round has found it; and when that was. */
	u64 start_time;
	u64 first_period;
	/*
	 * How much of its life no sample stands for yet. Rounds add to this, and ticks that find it
	 * running take from it. The rest was spent waiting, and goes to the next wait that is seen.
	 */
	s64 owed;
	/* Ticks' sightings that "owed" does not reflect yet. */
	u32 ran;
	/* Whether the last census found any. */
	bool has_run;

	/* Its present wait: in what state, as of which switch, and how long since its first look. */
	enum op_task_state state;
	unsigned long switches;
	u64 waited;
	/* The part of that wait which is not in the ring yet, or NULL. */
	struct op_sample_record *held;
	/* The op_interpreters_generation() that the look was good for. */
	unsigned int generation;
	/* Whether either of the next two needs attention in each round. */
	bool is_watched;
	struct op_lock lock;
	/* Unless there is a lock: once it has waited so long, it is looked at again. */
	u64 review_at;

	/* In the list of those that have run of late, or else empty; and the last round that saw so. */
	struct list_head active;
	u32 moved_in;

	/* Within a round: what the census saw, a reference if it is owed a look, and the next. */
	enum op_task_state seen_state;
	unsigned long seen_switches;
	struct task_struct *task;
	struct op_thread *next_to_visit;
};

struct op_threads {
	struct hlist_head buckets[OP_THREAD_BUCKETS];
	unsigned int count;
};

extern struct op_threads op_threads;

static inline struct hlist_head *op_bucket_of(pid_t pid)
{
	return &op_threads.buckets[(unsigned int)pid % OP_THREAD_BUCKETS];
}

/* NULL if there are too many, or memory is short. It does not sleep. */
struct op_thread *op_add_thread(pid_t pid);

static inline struct op_thread *op_find_thread(pid_t pid)
{
	struct op_thread *thread;

	hlist_for_each_entry(thread, op_bucket_of(pid), by_pid) {
		if (likely(thread->pid == pid))
			return thread;
	}
	return NULL;
}

static inline struct op_thread *op_find_or_add_thread(pid_t pid)
{
	return op_find_thread(pid) ?: op_add_thread(pid);
}

/* In any process context, before the worker starts. */
void op_threads_open(void);
/* Adds to one of op_wall_sampler's statistics. */
void op_count_wall(enum op_stat stat, u64 amount);
void op_note_sightings(void);

/* Waits for the reader until the ring has room for a look. False if the worker is to stop. */
bool op_await_room(void);
/* For the reader, at the end of a pass. */
void op_note_room(void);

void op_write_wall_sample(const struct op_sample_record *sample);

/* Makes @sample, which ends with @tick, the latest part of the thread's wait. */
void op_hold_wait(struct op_thread *thread, struct op_sample_record *sample,
		  const struct op_tick *tick);
/* Drops the held sample, if any, and owes the thread its time again. */
void op_retract_wait(struct op_thread *thread);
/* Writes the held sample, if any, which has got as far as @tick. */
void op_release_wait(struct op_thread *thread, const struct op_tick *tick);
/* Counts what it is owed as lost, as no wait will be seen. It does not sleep. */
void op_write_off(struct op_thread *thread);
/* Does both of those, and frees a thread that has been taken out of its bucket. */
void op_free_thread(struct op_thread *thread, const struct op_tick *tick);

#endif
