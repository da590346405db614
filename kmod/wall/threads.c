// SPDX-License-Identifier: GPL-2.0
/* Keeps threads and their held samples, within a share of memory, and writes to the ring. */
#include <linux/gfp.h>
#include <linux/slab.h>

#include "buffer/ring_memory.h"
#include "buffer/wakeup.h"
#include "state/config.h"
#include "state/stats.h"
#include "wall/look.h"
#include "wall/threads.h"
#include "wall/worker.h"

#define MAX_THREADS 16384
/* More than the comings and goings of a few threads make. */
#define MAX_FREES_IN_A_ROW 16

struct op_threads op_threads;
/* For threads and held samples. Threads may take it below 0. */
static long bytes_left;
static unsigned int frees_in_a_row;
static bool awaits_room;

void op_threads_open(void)
{
	const struct op_ring *ring = &op_wall_sampler.ring;

	/* One record is the ring's slack, and one is for looks. */
	bytes_left = (long)op_wall_memory() - ring->size - 2 * ring->largest_record;
}

void op_count_wall(enum op_stat stat, u64 amount)
{
	preempt_disable();
	op_begin_update(&op_wall_sampler);
	op_wall_sampler.stats[stat] += amount;
	op_end_update(&op_wall_sampler);
	preempt_enable();
}

/* The worker may be real-time, and must not spend that on reclaim. */
static void *allocate(size_t size)
{
	void *memory = kmalloc(size, GFP_NOWAIT | __GFP_NOWARN);

	if (memory)
		bytes_left -= ksize(memory);
	frees_in_a_row = 0;
	return memory;
}

/*
 * A CPU that frees pages and allocates none returns them to the zone in ever larger batches, and
 * cannot be preempted during one. An allocation makes them smaller again. See nr_pcp_free().
 */
static void keep_page_batches_small(void)
{
	free_page(__get_free_page(GFP_NOWAIT | __GFP_NOWARN));
}

static void release(void *memory)
{
	bytes_left += ksize(memory);
	kfree(memory);
	if (++frees_in_a_row > MAX_FREES_IN_A_ROW)
		keep_page_batches_small();
}

struct op_thread *op_add_thread(pid_t pid)
{
	struct op_thread *thread =
		op_threads.count < MAX_THREADS ? allocate(sizeof(*thread)) : NULL;

	if (!thread)
		return NULL;
	*thread = (struct op_thread){ .pid = pid };
	INIT_LIST_HEAD(&thread->active);
	hlist_add_head(&thread->by_pid, op_bucket_of(pid));
	op_threads.count++;
	return thread;
}

static void note_sighting(pid_t pid, u32 periods)
{
	struct op_thread *thread = op_find_or_add_thread(pid);

	if (thread)
		thread->ran += periods;
}

void op_note_sightings(void)
{
	op_take_sightings(note_sighting);
}

/* Past this level, a look would not copy the stack. */
static bool has_room(void)
{
	return op_ring_fill(&op_wall_sampler.ring) < op_wall_sampler.ring.copy_level;
}

bool op_await_room(void)
{
	bool goes_on = true;

	while (goes_on && !has_room()) {
		op_done_looking();
		WRITE_ONCE(awaits_room, true);
		op_request_pass();
		goes_on = op_worker_sleep(has_room);
		WRITE_ONCE(awaits_room, false);
		/* Ticks go on meanwhile, and can list only so many threads. */
		op_note_sightings();
	}
	return goes_on;
}

void op_note_room(void)
{
	/* The worker sees the room, or we see it waiting. Pairs with op_worker_sleep(). */
	smp_mb();
	if (READ_ONCE(awaits_room))
		op_worker_wake();
}

/* Only a wait like this one can turn out to have lasted for nearly all of the recording. */
static bool is_long_sleep(const struct op_thread *thread, const struct op_tick *tick)
{
	return thread->state == OP_STATE_ASLEEP && thread->waited * 2 >= tick->periods &&
	       thread->waited * 10 >= (tick->periods - thread->first_period) * 9;
}

void op_write_wall_sample(const struct op_sample_record *sample)
{
	struct op_ring *ring = &op_wall_sampler.ring;
	unsigned long size = sample->head.size;

	if (!op_await_room())
		return;
	memcpy(op_ring_reserve(ring), sample, size);
	preempt_disable();
	op_begin_update(&op_wall_sampler);
	op_ring_commit(ring, size);
	op_wall_sampler.stats[OP_STAT_WALL_SAMPLES]++;
	op_end_update(&op_wall_sampler);
	preempt_enable();
	if (op_ring_fill(ring) - ring->wake_level < size)
		op_request_pass();
}

static void write_wait(const struct op_thread *thread, struct op_sample_record *sample,
		       const struct op_tick *tick)
{
	sample->state = is_long_sleep(thread, tick) ? OP_STATE_LONG_SLEEP : thread->state;
	/* See op_attach_time(). */
	if (op_active.timeline)
		((u64 *)((u8 *)sample + sample->head.size))[-1] = tick->end_ns;
	op_write_wall_sample(sample);
}

/* A wait that there is no memory to hold is looked at again in each round. */
void op_hold_wait(struct op_thread *thread, struct op_sample_record *sample,
		  const struct op_tick *tick)
{
	long size = sample->head.size;

	thread->held = size <= bytes_left ? allocate(size) : NULL;
	if (thread->held)
		memcpy(thread->held, sample, size);
	else
		write_wait(thread, sample, tick);
}

void op_retract_wait(struct op_thread *thread)
{
	if (!thread->held)
		return;
	thread->owed += thread->held->weight;
	thread->waited -= min_t(u64, thread->waited, thread->held->weight);
	release(thread->held);
	thread->held = NULL;
}

void op_release_wait(struct op_thread *thread, const struct op_tick *tick)
{
	if (!thread->held)
		return;
	write_wait(thread, thread->held, tick);
	release(thread->held);
	thread->held = NULL;
}

void op_write_off(struct op_thread *thread)
{
	s64 owed = thread->owed - thread->ran;

	/* Below 0, ticks saw it run in periods at whose end no round found it. */
	if (owed < 0)
		op_count_wall(OP_STAT_THREAD_NS, -owed * op_wall_period_ns());
	else if (owed)
		op_count_wall(OP_STAT_WALL_LOST, owed);
	thread->owed = 0;
	thread->ran = 0;
}

void op_free_thread(struct op_thread *thread, const struct op_tick *tick)
{
	op_release_wait(thread, tick);
	op_write_off(thread);
	list_del(&thread->active);
	op_threads.count--;
	release(thread);
}
