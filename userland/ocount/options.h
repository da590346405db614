/* SPDX-License-Identifier: GPL-2.0 */
/* ocount's command line. */
#ifndef OCOUNT_OPTIONS_H
#define OCOUNT_OPTIONS_H

#include <sys/types.h>

#include "base/words.h"

enum target {
	TARGET_COMMAND,
	TARGET_PROCESSES,
	TARGET_THREADS,
	TARGET_CPUS,
	TARGET_SYSTEM,
};

enum source {
	SOURCE_AUTO,
	SOURCE_PMU,
	SOURCE_PERF,
};

enum layout {
	LAYOUT_TABLE,
	LAYOUT_BRIEF,
	LAYOUT_JSON,
};

struct count_options {
	enum target target;
	/* As given: the CPUs, or the ids that are also in @ids. */
	const char *list;
	pid_t *ids;
	size_t nr_ids;
	/* NULL if there is none. Beside another target, it only says how long to count. */
	char **command;

	struct op_words events;
	bool metrics;
	enum source source;
	bool separate_cpu;
	bool separate_thread;
	unsigned int runs;
	unsigned int interval_ms;
	/* 0 for no limit. */
	unsigned int max_intervals;

	enum layout layout;
	const char *output_file;
	bool verbose;
};

static inline bool counts_tasks(const struct count_options *options)
{
	return options->target < TARGET_CPUS;
}

/* Ends the program for bad options, --help and --version. */
void parse_count_options(int argc, char *argv[], struct count_options *options);

#endif
