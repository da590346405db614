// SPDX-License-Identifier: GPL-2.0
/* ocount: counts hardware events for a command, some tasks, some CPUs or the whole system. */
#include "ocount.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "command.h"
#include "cpu_time.h"
#include "print.h"

/* How often tasks that are not our children are looked for, and perf's counters read. */
#define POLL_MS 100

struct counting {
	struct count_options options;
	struct event_list events;
	bool by_driver;
	FILE *out;
	/* The signal that asked us to end, or 0. */
	int signal;

	struct command command;
	struct counters counters;
	/* The CPU time of each listed task, as last seen. */
	double *task_seconds;

	/* The latest run or interval, and when the next began. */
	struct result result;
	struct scope *earlier;
	double began;
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static bool is_alive(struct counting *counting, size_t index)
{
	const struct count_options *options = &counting->options;

	return task_is_alive(options->ids[index], options->target == TARGET_PROCESSES,
			     &counting->task_seconds[index]);
}

static bool goes_on(struct counting *counting)
{
	bool any_alive = !counting->options.nr_ids;

	for (size_t i = 0; i < counting->options.nr_ids; i++)
		any_alive |= is_alive(counting, i);
	/* A command decides for itself what to do about a signal. */
	if (counting->options.command)
		return counting->command.pid;
	return any_alive && !counting->signal;
}

static double target_seconds(const struct counting *counting)
{
	double seconds = 0;

	if (counting->options.target == TARGET_COMMAND)
		return counting->command.cpu_seconds;
	for (size_t i = 0; i < counting->options.nr_ids; i++)
		seconds += counting->task_seconds[i];
	return seconds;
}

static void begin_interval(struct counting *counting, double began)
{
	const struct counters *counters = &counting->counters;

	counting->earlier =
		op_realloc(counting->earlier, counters->nr_scopes, sizeof(struct scope));
	memcpy(counting->earlier, counters->scopes, counters->nr_scopes * sizeof(struct scope));
	counting->began = began;
}

static void end_interval(struct counting *counting)
{
	double ended = now();

	read_counters(&counting->counters);
	take_result(&counting->result, &counting->counters, counting->earlier, &counting->options);
	counting->result.seconds = ended - counting->began;
	counting->result.whole_cpus = counting->by_driver && counts_tasks(&counting->options);
	begin_interval(counting, ended);
}

/* Prints each interval but the last, which is left running. */
static void wait_for_end(struct counting *counting)
{
	const struct count_options *options = &counting->options;
	double first_began = counting->began;
	unsigned int interval = 1;

	while (goes_on(counting)) {
		double due_ms = (double)interval * options->interval_ms;
		double left_ms = due_ms ? due_ms - 1000 * (now() - first_began) : POLL_MS;
		unsigned int wait_ms = left_ms <= 0 ? 0 : left_ms < POLL_MS ? left_ms + 1 : POLL_MS;

		if (left_ms <= 0) {
			if (interval++ == options->max_intervals)
				return;
			end_interval(counting);
			print_result(counting->out, &counting->result, &counting->events, options);
		}
		counting->signal = wait_a_while(&counting->command, wait_ms) ?: counting->signal;
		/* Perf widens a 32-bit counter by its interrupt, which some boards never raise. */
		if (!counting->by_driver)
			read_counters(&counting->counters);
	}
}

/* Leaves the run's result, or its last interval's, in counting->result. */
static void count_one_run(struct counting *counting)
{
	struct counters *counters = &counting->counters;
	struct result *result = &counting->result;
	double busy_before, target_before, target;

	prepare_command(&counting->command, counting->options.command);
	*counters =
		(struct counters){ .events = &counting->events, .by_driver = counting->by_driver };
	if (counting->by_driver)
		open_driver_counters(counters, &counting->options);
	else
		open_perf_counters(counters, &counting->options, counting->command.pid);
	goes_on(counting);
	target_before = target_seconds(counting);
	busy_before = busy_seconds(counters);

	read_counters(counters);
	begin_interval(counting, now());
	release_command(&counting->command);
	wait_for_end(counting);
	end_interval(counting);

	result->busy_seconds = busy_seconds(counters) - busy_before;
	target = target_seconds(counting) - target_before;
	result->other_seconds = result->busy_seconds > target ? result->busy_seconds - target : 0;
	close_counters(counters);
}

static void set_up(struct counting *counting)
{
	const struct count_options *options = &counting->options;
	bool has_perf = perf_is_usable();

	counting->task_seconds = op_calloc(options->nr_ids + 1, sizeof(double));
	for (size_t i = 0; i < options->nr_ids; i++)
		if (!is_alive(counting, i))
			op_die("there is no %s %d",
			       options->target == TARGET_PROCESSES ? "process" : "thread",
			       options->ids[i]);
	if (options->source == SOURCE_PERF && !has_perf)
		op_die("the kernel's perf does not drive the counters of every CPU here");
	counting->by_driver = options->source == SOURCE_PMU || !has_perf;
	hold_signals();
	if (counting->by_driver)
		need_driver();
	choose_events(&counting->events, &options->events, options->metrics);
	if (counting->events.has_ratios_by_cpu_only && options->runs > 1)
		op_warn("the cores are of several kinds, so --metrics gives no ratios with --repeat");
	else
		counting->options.separate_cpu |= counting->events.has_ratios_by_cpu_only;
	counting->out = options->output_file ? fopen(options->output_file, "we") : stdout;
	if (!counting->out)
		op_die("cannot write %s: %s", options->output_file, strerror(errno));
	if (options->verbose)
		fprintf(stderr, "ocount: counting on the %s with %s\n",
			counting->events.machine.cpu->name,
			counting->by_driver ? "the driver" : "the kernel's perf");
	if (!options->command && !options->max_intervals && isatty(STDERR_FILENO))
		fputs("ocount: press Ctrl-C to stop counting\n", stderr);
}

int ocount_main(int argc, char *argv[])
{
	static struct counting counting;
	static struct result means;
	const struct count_options *options = &counting.options;
	const struct result *result = &counting.result;

	parse_count_options(argc, argv, &counting.options);
	set_up(&counting);
	do {
		count_one_run(&counting);
		if (options->runs > 1) {
			add_run(&means, &counting.result, counting.events.count);
			result = &means;
		}
	} while (means.runs && means.runs < options->runs && !counting.command.status &&
		 !counting.signal);

	print_result(counting.out, result, &counting.events, options);
	warn_of_result(result, &counting.events, options->metrics);
	if (means.runs && means.runs < options->runs)
		op_warn("stopped after %u of %u runs", means.runs, options->runs);
	/* It may outlast the intervals that were asked for. */
	while (counting.command.pid)
		wait_a_while(&counting.command, POLL_MS);
	return counting.command.status;
}
