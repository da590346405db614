// SPDX-License-Identifier: GPL-2.0
/*
 * Draws periods at random. They are stretched by the thinning that the reader asks for, to keep
 * to its budget, and further by the throttle, when sampling takes more than cpu_limit. A sample
 * weighs the periods that it stands for, so neither those nor late interrupts change any share.
 */
#include <linux/math64.h>
#include <linux/random.h>
#include <linux/ktime.h>

#include "sample/period.h"
#include "state/config.h"

/* One sample in this many is timed, and the throttle is reconsidered. */
#define WINDOW 64
#define MAX_SLOWDOWN_PER_WINDOW 16
#define STORM_SLOWDOWN 4
/* In interrupts. Work that does not fall with the rate must not stretch the period for ever. */
#define MAX_READER_COST 256
/* Past this, the place where the interrupt landed says too little about the delay. */
#define MAX_LATE_PERIODS 4

void op_periods_reset(void)
{
	unsigned int number, event;

	for_each_possible_cpu(number) {
		struct op_sampler *sampler = op_cpu_sampler(number);

		sampler->random = get_random_u32() | 1;
		for (event = 0; event < OP_MAX_EVENTS; event++)
			sampler->periods[event] =
				(struct op_period){ .factor = 1, .window_left = WINDOW };
	}
}

static u32 throttle_of(const struct op_period *period)
{
	return period->factor >> period->thinning;
}

static void set_throttle(struct op_sampler *sampler, unsigned int event, u64 throttle)
{
	const struct op_stream_event *wanted = &op_events->rows[event].spec;
	struct op_period *period = &sampler->periods[event];
	u32 mean, spread;
	bool fast;

	throttle = clamp_t(u64, throttle, 1, OP_MAX_PERIOD / wanted->count >> period->thinning);
	period->factor = throttle << period->thinning;
	mean = wanted->count * period->factor;
	/* Spread over a whole period's width, each sample's phase is independent of the last. */
	spread = op_active.jitter ? min(mean / 2, OP_MAX_PERIOD - mean) : 0;
	period->shortest = mean - spread;
	period->choices = 2 * spread + 1;

	/* The fast path does not look for a tick or a software event that it may have interrupted. */
	fast = op_events->nr_rows == op_events->nr_counters && throttle == 1 &&
	       period->factor == sampler->fast_weight && !op_active.depth &&
	       !op_active.times_every_sample;
	period->fast_below[0] = fast && wanted->kernel ? period->shortest : 0;
	period->fast_below[1] = fast && wanted->user ? period->shortest : 0;
}

u32 op_first_period(unsigned int cpu_number, unsigned int event)
{
	struct op_sampler *sampler = op_cpu_sampler(cpu_number);
	const struct op_event_row *row = &op_events->rows[event];
	const struct op_period *period = &sampler->periods[event];
	u32 left;

	/* The fast path stays off, as op_periods_reset() left it. */
	if (row->kind == OP_KIND_SELF_TEST)
		return row->spec.count;
	set_throttle(sampler, event, throttle_of(period));
	if (!op_active.jitter && !op_events->turn_ns)
		return period->shortest;
	/*
	 * What is left of a period at a moment chosen by chance, which long periods are the likelier
	 * to hold. Turns and regions then get their due of samples, however short they are.
	 */
	do {
		left = 1 + op_random_below(sampler, period->shortest + period->choices - 1);
	} while (left > op_next_period(sampler, period));
	return left;
}

void op_take_up_thinning(struct op_sampler *sampler, unsigned int event)
{
	struct op_period *period = &sampler->periods[event];
	u32 thinning = READ_ONCE(op_active.thinning);
	/* More thinning takes the throttle's place. */
	u32 throttle = period->factor >> max(thinning, period->thinning);

	period->thinning = thinning;
	/* Several events change at different moments, and the fast path has one weight for all. */
	if (op_events->nr_counters == 1) {
		sampler->fast_weight = BIT(thinning);
		sampler->fast_flags = thinning << OP_THINNING_SHIFT;
	}
	set_throttle(sampler, event, throttle);
}

void op_note_reader_cost(u64 ns)
{
	WRITE_ONCE(op_active.reader_ns, min(ns, (u64)op_active.interrupt_ns * MAX_READER_COST));
}

u32 op_time_sample(struct op_sampler *sampler, u64 began, u64 now)
{
	u32 took = clamp_t(s64, now - began, 0, NSEC_PER_SEC);

	WRITE_ONCE(sampler->longest_sample_ns, max(sampler->longest_sample_ns, took));
	return took;
}

/* Holds each event to an equal part of the CPU's limit. */
void op_throttle(struct op_sampler *sampler, unsigned int event, u64 began)
{
	struct op_period *period = &sampler->periods[event];
	u64 now = ktime_get_mono_fast_ns();
	u32 took = op_time_sample(sampler, began, now);
	u64 elapsed = clamp_t(s64, now - period->window_start, 1, NSEC_PER_SEC);
	unsigned int parts = sampler->shares_limit ?
				     op_events->nr_rows :
				     op_events->nr_counters + op_events->nr_software;
	u64 allowed = div_u64(elapsed * op_active.cpu_limit, 100 * parts) + 1;
	u32 credible;
	u64 used;

	/* One stall, such as a hypervisor's, must not pass for the usual cost. Two running do. */
	credible = max(period->timed_ns, 4 * (period->sample_ns + op_active.interrupt_ns));
	period->timed_ns = took;
	period->sample_ns = (3 * (u64)period->sample_ns + min(took, credible)) / 4;
	used = (u64)WINDOW * (period->sample_ns + op_active.interrupt_ns);
	sampler->stats[OP_STAT_HANDLER_NS] += used;
	used = min(used + (u64)WINDOW * READ_ONCE(op_active.reader_ns),
		   allowed * MAX_SLOWDOWN_PER_WINDOW);
	sampler->unpaid_ns += min(used, allowed);

	/*
	 * An interrupt can cost far more than the self-test saw. If all came late, each was due
	 * before the last had returned, and nothing else runs, whatever the estimate says.
	 */
	if (period->nr_overdue >= WINDOW - 1)
		used = max(used, allowed * STORM_SLOWDOWN);
	period->nr_overdue = 0;

	if (used > allowed)
		set_throttle(sampler, event, div64_u64(used * throttle_of(period), allowed) + 1);
	else if (used < allowed / 2 && throttle_of(period) > 1)
		set_throttle(sampler, event, 3ULL * throttle_of(period) / 4);
	period->window_start = now;
	period->window_left = WINDOW;
}

u32 op_late_weight(struct op_sampler *sampler, unsigned int event, u64 overshoot)
{
	u32 count = op_events->rows[event].spec.count, factor = sampler->periods[event].factor;
	u64 periods = div_u64(overshoot, count * factor);
	u32 late = min_t(u64, periods, min_t(u32, MAX_LATE_PERIODS, U32_MAX / factor - 1));

	sampler->stats[OP_STAT_LATE] += late * factor;
	sampler->stats[OP_STAT_MISSED] += (periods - late) * factor;
	return late * factor;
}
