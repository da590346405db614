// SPDX-License-Identifier: GPL-2.0
/* What the two kinds of counter share. */
#include "counters.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/ranges.h"
#include "events/perf_pmus.h"

void add_cpu_scopes(struct counters *counters, const struct count_options *options, pid_t thread)
{
	const char *online = op_online_cpus();
	const char *wanted = options->target == TARGET_CPUS ? options->list : online;
	int highest = op_ranges_highest(wanted);

	if (highest > op_ranges_highest(online))
		op_die("CPU %d is not online; %s are", highest, online);
	for (int cpu = 0; cpu <= highest; cpu++) {
		if (!op_ranges_have(wanted, cpu))
			continue;
		if (!op_ranges_have(online, cpu))
			op_die("CPU %d is not online; %s are", cpu, online);
		*op_append(counters->scopes, counters->nr_scopes) =
			(struct scope){ .cpu = cpu, .thread = thread };
	}
}

void read_counters(struct counters *counters)
{
	if (counters->by_driver)
		read_driver_counters(counters);
	else
		read_perf_counters(counters);
}

void close_counters(struct counters *counters)
{
	if (counters->by_driver)
		close_driver_counters();
	for (size_t i = 0; i < counters->nr_perf; i++)
		close(counters->perf[i].fd);
	free(counters->perf);
	free(counters->scopes);
}
