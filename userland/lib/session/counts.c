// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "session/packed.h"
#include "session/session.h"

#define NAME(id, name) name,
const char *const op_stat_names[] = { OP_STATS(NAME) };
const char *const op_time_names[] = { OP_TIMES(NAME) };

void op_session_add_counts(struct op_session *session, const struct op_counts *counts)
{
	for (size_t i = 0; i < OP_NR_STATS; i++)
		op_session_add_stat(session, op_stat_names[i], counts->stats[i]);
	for (size_t i = 0; i < OP_NR_TIMES; i++) {
		if (counts->times[i])
			op_session_add_stat(session, op_time_names[i], counts->times[i]);
	}
}

uint64_t op_session_counted_weight(const struct op_session *session)
{
	uint64_t weight = 0;

	op_for_every_stack(stack, &session->stacks) {
		if (!op_is_elapsed_time(&session->events[session->contexts[stack->context].event]))
			weight += stack->count;
	}
	return weight;
}

/* Rounds up, so that no loss comes to nothing. */
static uint64_t part_of(uint64_t count, double share)
{
	double part = count * share;

	return share < 1 ? (uint64_t)part + ((uint64_t)part < part) : count;
}

static void add_share(struct op_counts *sum, const struct op_counts *counts, double share)
{
	for (size_t i = 0; i < OP_NR_STATS; i++)
		sum->stats[i] += part_of(counts->stats[i], share);
	for (size_t i = 0; i < OP_NR_TIMES; i++)
		sum->times[i] += part_of(counts->times[i], share);
}

/* What was stored is known exactly, where the rest may be estimates. */
static void balance(uint64_t *stats, uint64_t stored)
{
	stats[OP_STAT_STORED] = stored;
	stats[OP_STAT_RECEIVED] = stored + stats[OP_STAT_FILTERED] + stats[OP_STAT_LOST_OVERFLOW] +
				  stats[OP_STAT_LOST_NO_MM] + stats[OP_STAT_LOST_NO_MAPPING] +
				  stats[OP_STAT_LOST_INVALID_PC];
}

void op_session_count_intervals(struct op_session *session, uint64_t from_ns, uint64_t to_ns)
{
	struct op_counts sum = { 0 };
	bool is_first = true, was_charged = false;

	for (size_t i = 0; i < session->nr_intervals; i++) {
		const struct op_interval *interval = &session->intervals[i];
		uint64_t begin = interval->from_ns > from_ns ? interval->from_ns : from_ns;
		uint64_t end = interval->to_ns < to_ns ? interval->to_ns : to_ns;
		uint64_t seconds_in = (interval->to_ns - begin) / OP_NS_A_SECOND;
		double share;

		if (begin >= end)
			continue;
		share = (double)(end - begin) / (interval->to_ns - interval->from_ns);
		add_share(&sum, &interval->counts, share);
		/*
		 * Such time may have been spent outside. The driver adds up run time only now and
		 * then, so the first whole interval to have any may hold some from before the window.
		 */
		if (share < 1 || !was_charged)
			sum.times[OP_TIME_DOUBT] +=
				part_of(interval->counts.times[OP_TIME_CHARGED], share);
		/* Threads come and go, so a part of an interval need not have its share of their lives. */
		if (share < 1)
			sum.stats[OP_STAT_THREAD_NS] -=
				part_of(interval->counts.stats[OP_STAT_THREAD_NS], share);
		if (is_first && interval->date > seconds_in)
			session->run.started = interval->date - seconds_in;
		is_first = false;
		was_charged |= share == 1 && interval->counts.times[OP_TIME_CHARGED];
	}
	/* Those were of the whole session. */
	session->run.ended = session->run.rotation = 0;
	balance(sum.stats, op_session_counted_weight(session));
	op_session_add_counts(session, &sum);
	free(session->intervals);
	session->intervals = NULL;
	session->nr_intervals = 0;
}
