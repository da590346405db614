// SPDX-License-Identifier: GPL-2.0
/*
 * Serves the stream in passes. A pass reads each ring's head and statistics as of one moment.
 * It then gives the waiting metadata, the samples up to those heads, and the statistics.
 *
 * The samples of waits that have not ended may be more than their ring holds. So a pass that must
 * include them goes round again, without the statistics, until the last has been written.
 */
#include <linux/mutex.h>
#include <linux/uaccess.h>
#include <linux/wait.h>

#include "buffer/dump.h"
#include "buffer/metadata.h"
#include "buffer/wakeup.h"
#include "control/charge.h"
#include "control/marks.h"
#include "control/reader.h"
#include "control/session.h"
#include "images/kernel_symbols.h"
#include "images/requests.h"
#include "sources/speed.h"
#include "state/stats.h"
#include "wall/sampler.h"

enum phase {
	BETWEEN_PASSES,
	NAMES,
	SAMPLES,
	COUNTS,
	ENDED,
};

static DEFINE_MUTEX(reader_lock);
static struct {
	enum phase phase;
	bool answers;
	bool is_told_to_end;
	bool last_pass;
	bool awaits_flush;
	struct op_sampler *sampler;
	/* How much of the next record an earlier, short read took. */
	size_t taken;
	struct op_stats_record counts;
} reader;

void op_reader_open(bool answers)
{
	memset(&reader, 0, sizeof(reader));
	reader.answers = answers;
	op_wakeup_reset();
}

static void read_state(struct op_sampler *sampler)
{
	u64 stats[OP_NR_STATS];
	unsigned int i;

	sampler->ring.limit = op_read_stats(sampler, stats);
	for (i = 0; i < OP_NR_STATS; i++)
		reader.counts.values[i] += stats[i];
}

/* Settles what the next statistics record will answer for. */
static void take_requests(void)
{
	const struct op_stats_record last = reader.counts;
	bool is_saved, has_stopped;

	reader.last_pass = reader.is_told_to_end;
	/* Before the heads are read: a dump covers all that were taken before it. */
	reader.counts = (struct op_stats_record){
		.head = { sizeof(reader.counts), OP_RECORD_STATS },
		.dump = op_dump_latest(),
		.enabled = op_is_enabled(),
		.enabled_ns = op_enabled_ns(),
	};
	is_saved = op_post_snapshot() || reader.counts.dump != last.dump;
	op_post_charge(is_saved);
	op_post_speeds();
	has_stopped = !reader.counts.enabled &&
		      (last.enabled || reader.counts.enabled_ns != last.enabled_ns);
	reader.awaits_flush = is_saved || has_stopped;
	if (reader.awaits_flush)
		op_wall_request_flush();
}

static void begin_pass(void)
{
	bool is_repeated = reader.awaits_flush;
	struct op_sampler *sampler;
	unsigned int cpu, stat;

	reader.is_told_to_end |= op_take_pass_requests();
	if (!is_repeated)
		take_requests();
	if (reader.awaits_flush && op_wall_is_flushed()) {
		reader.awaits_flush = false;
		/* For whatever was requested meanwhile. */
		if (is_repeated)
			op_request_pass();
	}
	memset(reader.counts.values, 0, sizeof(reader.counts.values));
	op_for_each_sampler(sampler)
		read_state(sampler);

	op_requests_flush();
	for_each_possible_cpu(cpu)
		op_kernel_symbols_resolve_to_limit(&op_cpu_sampler(cpu)->ring);
	for (stat = 0; stat < OP_NR_STATS; stat++)
		reader.counts.values[stat] += op_shared_stat(stat);
	reader.sampler = op_first_sampler;
	WRITE_ONCE(reader.phase, NAMES);
}

/* As many records as lie end to end and fit in @room, and at least one. */
static size_t run_of_samples(const struct op_ring *ring, size_t room)
{
	unsigned long before_end = ring->size - (ring->tail & (ring->size - 1));
	unsigned long starts_before = min(ring->limit - ring->tail, before_end);
	const u8 *first = op_ring_at(ring, ring->tail);
	size_t size = ((const struct op_record *)first)->size;

	while (size < starts_before) {
		size_t longer = size + ((const struct op_record *)(first + size))->size;

		if (longer > room)
			break;
		size = longer;
	}
	return size;
}

/* The next whole records of this pass, or NULL after its last. */
static const void *peek(size_t room, size_t *size)
{
	if (reader.phase == NAMES) {
		const void *record = op_metadata_peek(size);

		if (record)
			return record;
		WRITE_ONCE(reader.phase, SAMPLES);
	}
	while (reader.phase == SAMPLES) {
		const struct op_ring *ring = &reader.sampler->ring;

		if (ring->tail != ring->limit) {
			*size = run_of_samples(ring, reader.taken ? 0 : room);
			return op_ring_at(ring, ring->tail);
		}
		reader.sampler = reader.sampler->next;
		if (!reader.sampler) {
			op_wall_end_pass();
			WRITE_ONCE(reader.phase, reader.awaits_flush ? BETWEEN_PASSES : COUNTS);
		}
	}
	*size = sizeof(reader.counts);
	return reader.phase == COUNTS ? &reader.counts : NULL;
}

static void pop(size_t size)
{
	reader.taken = 0;
	if (reader.phase == NAMES)
		op_metadata_pop();
	else if (reader.phase == SAMPLES)
		op_ring_consume(&reader.sampler->ring, size);
	else
		WRITE_ONCE(reader.phase, reader.last_pass ? ENDED : BETWEEN_PASSES);
}

/* A record is split only for a read that is too small to hold it. */
static ssize_t copy_records(char __user *to, size_t room)
{
	const u8 *records;
	size_t done = 0, size;

	while (done < room && (records = peek(room - done, &size))) {
		size_t piece = min(size - reader.taken, room - done);

		if (done && piece < size)
			break;
		if (copy_to_user(to + done, records + reader.taken, piece))
			return done ?: -EFAULT;
		done += piece;
		reader.taken += piece;
		if (reader.taken == size)
			pop(size);
		cond_resched();
	}
	return done;
}

static int await_pass(bool may_block)
{
	int error;

	/* A reader that cannot answer has stored one pass when it asks for the next. */
	if (!reader.answers && !reader.awaits_flush)
		op_dump_done(reader.counts.dump, 0, 0);
	if (!may_block && !op_pass_is_due())
		return -EAGAIN;
	error = wait_event_interruptible(op_reader_queue, op_pass_is_due());
	if (!error)
		begin_pass();
	return error;
}

ssize_t op_read(char __user *to, size_t size, bool may_block)
{
	ssize_t result = 0;

	if (!size)
		return 0;
	if (mutex_lock_interruptible(&reader_lock))
		return -ERESTARTSYS;
	/* A pass that is to go round again may have nothing to give, which is not the end. */
	do {
		if (reader.phase == BETWEEN_PASSES)
			result = await_pass(may_block);
		if (!result)
			result = copy_records(to, size);
	} while (!result && reader.phase == BETWEEN_PASSES);
	mutex_unlock(&reader_lock);
	return result;
}

__poll_t op_poll(struct file *file, poll_table *table)
{
	__poll_t wanted = poll_requested_events(table), ready = 0;

	poll_wait(file, &op_reader_queue, table);
	/* Each question also asks for a wake-up, so only those of the caller are put. */
	if (wanted & (EPOLLIN | EPOLLRDNORM) &&
	    (READ_ONCE(reader.phase) != BETWEEN_PASSES || op_pass_is_due()))
		ready |= EPOLLIN | EPOLLRDNORM;
	if (wanted & EPOLLPRI && op_ring_is_nearly_full())
		ready |= EPOLLPRI;
	return ready;
}
