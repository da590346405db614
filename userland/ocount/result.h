/* SPDX-License-Identifier: GPL-2.0 */
/* What was counted in one run or interval, or on average over several runs. */
#ifndef OCOUNT_RESULT_H
#define OCOUNT_RESULT_H

#include "counters.h"

/* The totals, or those of one CPU or thread. */
struct row {
	int cpu;
	pid_t thread;
	uint64_t counts[OP_MAX_EVENTS];
};

struct spread {
	double mean;
	/* The sum of squared distances from the mean. */
	double squares;
	double lowest;
	double highest;
};

struct result {
	struct row *rows;
	size_t nr_rows;
	/* Below 100, the counts have been scaled up to the whole time. */
	double percent_counted[OP_MAX_EVENTS];
	double seconds;

	/* Whether tasks were asked for and whole CPUs counted, and for how long other work ran. */
	bool whole_cpus;
	double other_seconds;
	double busy_seconds;

	/* Set by add_run(). The other members are then means. */
	unsigned int runs;
	struct spread spreads[OP_MAX_EVENTS];
	struct spread seconds_spread;
};

/* Replaces @result's rows with what @counters have counted since @earlier, a copy of its scopes. */
void take_result(struct result *result, const struct counters *counters,
		 const struct scope *earlier, const struct count_options *options);

/* Adds @run, which has one row, to the means and spreads of @all. */
void add_run(struct result *all, const struct result *run, size_t nr_events);
/* The standard deviation of one run, as a percentage of the mean. */
double deviation_percent(const struct spread *spread, unsigned int runs);

#endif
