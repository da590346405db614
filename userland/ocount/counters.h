/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running counters. The kernel's perf can follow tasks, and the driver needs no perf but counts
 * whole CPUs. Every function here ends the program on failure.
 */
#ifndef OCOUNT_COUNTERS_H
#define OCOUNT_COUNTERS_H

#include "events.h"
#include "options.h"

#define ANY -1

/* Since the counters were opened. */
struct reading {
	uint64_t count;
	uint64_t enabled_ns;
	/* The part of that in which the event had a counter. */
	uint64_t counted_ns;
};

/* What is counted apart: a CPU, a task, or a task while on one CPU. */
struct scope {
	int cpu;
	pid_t thread;
	struct reading readings[OP_MAX_EVENTS];
};

struct perf_counter {
	int fd;
	size_t scope;
	size_t event;
	/* A task's counters for one event are all enabled at once, so only one gives that time. */
	bool gives_enabled_time;
};

struct counters {
	const struct event_list *events;
	struct scope *scopes;
	size_t nr_scopes;
	bool by_driver;
	struct perf_counter *perf;
	size_t nr_perf;
};

/* Whether the kernel's perf drives the PMU of every online CPU. */
bool perf_is_usable(void);
/* @command has been forked and has yet to exec; 0 if there is none. */
void open_perf_counters(struct counters *counters, const struct count_options *options,
			pid_t command);
void read_perf_counters(struct counters *counters);

/* Loads the driver if need be, and then unloads it when the program ends. */
void need_driver(void);
void open_driver_counters(struct counters *counters, const struct count_options *options);
void read_driver_counters(struct counters *counters);
void close_driver_counters(void);

/* Gives @counters a scope for each online CPU that @options select, with @thread. */
void add_cpu_scopes(struct counters *counters, const struct count_options *options, pid_t thread);
void read_counters(struct counters *counters);
void close_counters(struct counters *counters);

#endif
