// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "own_cost.h"

/* Over less, reading one file's tables would pass for the usual cost. */
#define LEAST_NS 1000000000
#define LEAST_SAMPLES 256

static uint64_t advance(uint64_t *last, clockid_t clock)
{
	uint64_t before = *last;
	struct timespec now;

	if (!clock_gettime(clock, &now))
		*last = now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
	return *last - before;
}

uint64_t own_cost_take(struct own_cost *cost, pid_t unwinder)
{
	uint64_t spent = advance(&cost->daemon_clock, CLOCK_PROCESS_CPUTIME_ID);
	clockid_t clock;

	if (unwinder && !clock_getcpuclockid(unwinder, &clock))
		spent += advance(&cost->unwinder_clock, clock);
	cost->untold_ns += spent;
	return spent;
}

uint64_t own_cost_skip(struct own_cost *cost)
{
	return advance(&cost->daemon_clock, CLOCK_PROCESS_CPUTIME_ID);
}

bool own_cost_of_sample(struct own_cost *cost, const struct op_stats_record *counts, uint64_t *ns)
{
	uint64_t taken = counts->values[OP_STAT_INTERRUPTS] + counts->values[OP_STAT_WALL_SAMPLES];
	uint64_t samples = taken - cost->samples;

	if (samples < LEAST_SAMPLES || counts->enabled_ns - cost->enabled_ns < LEAST_NS)
		return false;
	*ns = cost->untold_ns / samples;
	cost->untold_ns = 0;
	cost->samples = taken;
	cost->enabled_ns = counts->enabled_ns;
	return true;
}
