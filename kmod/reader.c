// SPDX-License-Identifier: GPL-2.0
/*
 * Serves the stream in passes. A pass fixes a moment, and then gives the names that
 * its samples need, the samples of each CPU up to that moment, and counts that match.
 */
#include <linux/mutex.h>
#include <linux/uaccess.h>
#include <linux/wait.h>

#include "core.h"

enum phase {
	BETWEEN_PASSES,
	NAMES,
	SAMPLES,
	COUNTS,
	ENDED,
};

enum request {
	WANT_PASS,
	WANT_END,
};

/* A hint for the sample path, which wakes only a reader that may be asleep. */
bool op_reader_sleeps __read_mostly;

static DECLARE_WAIT_QUEUE_HEAD(readable);
static unsigned long requests;

static DEFINE_MUTEX(reader_lock);
static struct {
	enum phase phase;
	bool answers;
	bool last_pass;
	unsigned int cpu;
	/* How much of the next record an earlier, short read took. */
	size_t taken;
	struct op_stats_record counts;
} reader;

void op_reader_open(bool answers)
{
	memset(&reader, 0, sizeof(reader));
	reader.answers = answers;
	WRITE_ONCE(requests, BIT(WANT_PASS));
}

void op_reader_wake_work(struct irq_work *work)
{
	WRITE_ONCE(op_reader_sleeps, false);
	wake_up_interruptible(&readable);
}

void op_reader_flush(bool last)
{
	/* Ordered, so that the pass sees whatever made it wanted. */
	smp_mb__before_atomic();
	set_bit(last ? WANT_END : WANT_PASS, &requests);
	wake_up_interruptible(&readable);
}

/* For one who will sleep if this is false. */
static bool pass_is_due(void)
{
	unsigned int cpu;

	if (READ_ONCE(requests))
		return true;
	for_each_possible_cpu(cpu) {
		if (op_ring_wants_reader(&op_cpu(cpu)->ring))
			return true;
	}
	WRITE_ONCE(op_reader_sleeps, true);
	return false;
}

static void fix_moment(struct op_cpu *cpu)
{
	u64 stats[OP_NR_STATS];
	unsigned int sequence, i;

	do {
		sequence = raw_read_seqcount_begin(&cpu->sequence);
		memcpy(stats, cpu->stats, sizeof(stats));
		cpu->ring.limit = op_ring_head(&cpu->ring);
	} while (read_seqcount_retry(&cpu->sequence, sequence));
	for (i = 0; i < OP_NR_STATS; i++)
		reader.counts.values[i] += stats[i];
}

static void begin_pass(void)
{
	unsigned int cpu;

	WRITE_ONCE(op_reader_sleeps, false);
	reader.last_pass = xchg(&requests, 0) & BIT(WANT_END);
	/* Before the samples are fixed: a dump covers all that were taken before it. */
	reader.counts = (struct op_stats_record){
		.head = { sizeof(reader.counts), OP_RECORD_STATS },
		.dump = op_dump_latest(),
		.enabled = op_is_enabled(),
		.enabled_ns = op_enabled_ns(),
	};
	for_each_possible_cpu(cpu)
		fix_moment(op_cpu(cpu));

	op_naming_flush();
	mutex_lock(&op_kernel_names_lock);
	op_kernel_names_resolve();
	mutex_unlock(&op_kernel_names_lock);
	reader.counts.values[OP_STAT_NAMES_LOST] += op_outbox_lost();
	reader.cpu = cpumask_first(cpu_possible_mask);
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
		const void *record = op_outbox_peek(size);

		if (record)
			return record;
		WRITE_ONCE(reader.phase, SAMPLES);
	}
	while (reader.phase == SAMPLES) {
		const struct op_ring *ring = &op_cpu(reader.cpu)->ring;

		if (ring->tail != ring->limit) {
			*size = run_of_samples(ring, reader.taken ? 0 : room);
			return op_ring_at(ring, ring->tail);
		}
		reader.cpu = cpumask_next(reader.cpu, cpu_possible_mask);
		if (reader.cpu >= nr_cpu_ids)
			WRITE_ONCE(reader.phase, COUNTS);
	}
	*size = sizeof(reader.counts);
	return reader.phase == COUNTS ? &reader.counts : NULL;
}

static void pop(size_t size)
{
	reader.taken = 0;
	if (reader.phase == NAMES)
		op_outbox_pop();
	else if (reader.phase == SAMPLES)
		op_ring_consume(&op_cpu(reader.cpu)->ring, size);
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
	}
	return done;
}

static int await_pass(bool may_block)
{
	int error;

	/* A reader that cannot answer has stored one pass when it asks for the next. */
	if (!reader.answers)
		op_dump_done(reader.counts.dump, 0);
	if (!may_block && !pass_is_due())
		return -EAGAIN;
	error = wait_event_interruptible(readable, pass_is_due());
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
	if (reader.phase == BETWEEN_PASSES)
		result = await_pass(may_block);
	if (!result)
		result = copy_records(to, size);
	mutex_unlock(&reader_lock);
	return result;
}

__poll_t op_poll(struct file *file, poll_table *table)
{
	poll_wait(file, &readable, table);
	if (READ_ONCE(reader.phase) != BETWEEN_PASSES || pass_is_due())
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}
