// SPDX-License-Identifier: GPL-2.0
#include "result.h"

#include <stdlib.h>

static struct row *row_for(struct result *result, int cpu, pid_t thread)
{
	struct row *row;

	for (size_t i = 0; i < result->nr_rows; i++)
		if (result->rows[i].cpu == cpu && result->rows[i].thread == thread)
			return &result->rows[i];
	row = op_append(result->rows, result->nr_rows);
	*row = (struct row){ .cpu = cpu, .thread = thread };
	return row;
}

/* A task that never ran was never enabled, and nothing of it was missed. */
static double percent_counted(const struct counters *counters, const struct scope *earlier,
			      size_t event)
{
	uint64_t enabled = 0, counted = 0;

	for (size_t i = 0; i < counters->nr_scopes; i++) {
		const struct reading *now = &counters->scopes[i].readings[event];

		enabled += now->enabled_ns - earlier[i].readings[event].enabled_ns;
		counted += now->counted_ns - earlier[i].readings[event].counted_ns;
	}
	return counted < enabled ? op_percent(counted, enabled) : 100;
}

void take_result(struct result *result, const struct counters *counters,
		 const struct scope *earlier, const struct count_options *options)
{
	free(result->rows);
	*result = (struct result){};
	for (size_t event = 0; event < counters->events->count; event++)
		result->percent_counted[event] = percent_counted(counters, earlier, event);

	for (size_t i = 0; i < counters->nr_scopes; i++) {
		const struct scope *scope = &counters->scopes[i];
		struct row *row = row_for(result, options->separate_cpu ? scope->cpu : ANY,
					  options->separate_thread ? scope->thread : ANY);

		for (size_t event = 0; event < counters->events->count; event++) {
			uint64_t count =
				scope->readings[event].count - earlier[i].readings[event].count;
			double percent = result->percent_counted[event];

			if (percent > 0 && percent < 100)
				count = count * 100.0 / percent;
			row->counts[event] += count;
		}
	}
}

static void add_to_mean(double *mean, double value, unsigned int runs)
{
	*mean += (value - *mean) / runs;
}

/* Welford's method, which stays exact where the runs differ in their last few digits. */
static void add_to_spread(struct spread *spread, double value, unsigned int runs)
{
	double distance = value - spread->mean;

	add_to_mean(&spread->mean, value, runs);
	spread->squares += distance * (value - spread->mean);
	if (runs == 1 || value < spread->lowest)
		spread->lowest = value;
	if (value > spread->highest)
		spread->highest = value;
}

void add_run(struct result *all, const struct result *run, size_t nr_events)
{
	struct row *means = row_for(all, ANY, ANY);
	unsigned int runs = ++all->runs;

	for (size_t event = 0; event < nr_events; event++) {
		add_to_spread(&all->spreads[event], run->rows->counts[event], runs);
		means->counts[event] = all->spreads[event].mean + 0.5;
		add_to_mean(&all->percent_counted[event], run->percent_counted[event], runs);
	}
	add_to_spread(&all->seconds_spread, run->seconds, runs);
	all->seconds = all->seconds_spread.mean;
	all->whole_cpus = run->whole_cpus;
	add_to_mean(&all->other_seconds, run->other_seconds, runs);
	add_to_mean(&all->busy_seconds, run->busy_seconds, runs);
}

/* By Newton's method, from above: the recorder does without libm. */
static double square_root(double square)
{
	double root = square + 1, next;

	while (square > 0 && (next = (root + square / root) / 2) < root)
		root = next;
	return square > 0 ? root : 0;
}

double deviation_percent(const struct spread *spread, unsigned int runs)
{
	if (runs < 2 || spread->mean <= 0)
		return 0;
	return 100 * square_root(spread->squares / (runs - 1)) / spread->mean;
}
