// SPDX-License-Identifier: GPL-2.0
/* Opens and closes the parts of the folder, and hands the worker its tasks. */
#include "buffer/wakeup.h"
#include "images/requests.h"
#include "wall/event_loops.h"
#include "wall/look.h"
#include "wall/rounds.h"
#include "wall/sampler.h"
#include "wall/threads.h"
#include "wall/worker.h"

static bool is_open;
static bool is_stopped;
/* The reader's requests, and how many of them the worker has met. */
static unsigned int flushes_wanted;
static unsigned int flushes_done;

static bool has_work(void)
{
	return READ_ONCE(flushes_wanted) != flushes_done || op_round_is_due();
}

static int work(void *unused)
{
	u64 runtime = 0;

	while (op_worker_await_round(has_work)) {
		/* Pairs with op_wall_request_flush(): the round covers every earlier tick. */
		unsigned int wanted = smp_load_acquire(&flushes_wanted);
		/* Pairs with op_wall_stop(), likewise. */
		bool stopped = smp_load_acquire(&is_stopped);
		u64 before = runtime;

		runtime = op_worker_runtime();
		op_count_wall(OP_STAT_WALL_NS, runtime - before);
		if (op_round_is_due())
			op_do_round();
		if (wanted == flushes_done)
			continue;
		op_flush_waits(stopped);
		/* Pairs with op_wall_is_flushed(). */
		smp_store_release(&flushes_done, wanted);
		op_request_pass();
	}
	op_forget_threads();
	return 0;
}

int op_wall_open(const struct op_event_table *events)
{
	int event = op_events_find(events, OP_KIND_WALL), error;

	if (event < 0)
		return 0;
	flushes_wanted = 0;
	flushes_done = 0;
	op_threads_open();
	error = op_look_open(event);
	if (error)
		return error;
	error = op_event_loops_open();
	if (error)
		goto close_look;
	error = op_ticks_open(events, event);
	if (error)
		goto close_event_loops;
	error = op_worker_start(work);
	if (error)
		goto close_ticks;
	is_open = true;
	return 0;

close_ticks:
	op_ticks_close();
close_event_loops:
	op_event_loops_close();
close_look:
	op_look_close();
	return error;
}

void op_wall_close(void)
{
	if (!is_open)
		return;
	is_open = false;
	op_worker_stop();
	op_requests_sync(&op_wall_sampler);
	op_ticks_close();
	op_event_loops_close();
	op_look_close();
}

void op_wall_start(void)
{
	if (!is_open)
		return;
	WRITE_ONCE(is_stopped, false);
	op_ticks_start();
}

void op_wall_stop(void)
{
	if (!is_open)
		return;
	op_ticks_stop();
	/* Pairs with work(). */
	smp_store_release(&is_stopped, true);
	op_worker_hurry();
}

void op_wall_switch_cpu(unsigned int cpu, bool on)
{
	if (is_open)
		op_ticks_switch_cpu(cpu, on);
}

void op_wall_request_flush(void)
{
	if (!is_open)
		return;
	/* Pairs with work(). */
	smp_store_release(&flushes_wanted, flushes_wanted + 1);
	op_worker_hurry();
}

bool op_wall_is_flushed(void)
{
	/* Pairs with work(): the waits are in the ring. */
	return !is_open || smp_load_acquire(&flushes_done) == flushes_wanted;
}

void op_wall_end_pass(void)
{
	if (is_open)
		op_note_room();
}
