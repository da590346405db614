// SPDX-License-Identifier: GPL-2.0
/* Counting by the driver's counts file. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/paths.h"
#include "counters.h"
#include "driver/oprofilefs.h"

/* The counts file, while it is open. The driver cannot be unloaded until it is closed. */
static int counts_fd = -1;

/* Beside this program, or else on the path. */
static char *find_opcontrol(void)
{
	char *self = realpath("/proc/self/exe", NULL), *path;

	path = op_format("%.*sopcontrol", self ? (int)(op_base_name(self) - self) : 0, self ?: "");
	free(self);
	if (*path == '/' && !access(path, X_OK))
		return path;
	free(path);
	return op_strdup("opcontrol");
}

/* Runs opcontrol, and shows what it printed only if it failed. */
static bool opcontrol(const char *action)
{
	char *program = find_opcontrol(), *said = NULL;
	const char *argv[] = { "/bin/sh", "-c", "exec \"$0\" \"$1\" 2>&1", program, action, NULL };
	struct op_child child;
	bool done = false;
	size_t size = 0;

	if (!op_child_start(&child, argv, -1, false)) {
		bool spoke = getdelim(&said, &size, '\0', child.output) > 0;

		done = op_child_finish(&child);
		if (!done && spoke)
			fputs(said, stderr);
	}
	free(said);
	free(program);
	return done;
}

static bool is_loaded(void)
{
	FILE *file = fopen("/proc/modules", "re");
	bool found = false;
	char line[128];

	while (file && !found && fgets(line, sizeof(line), file))
		found = !strncmp(line, "oprofile ", 9) || !strncmp(line, "oprofile2 ", 10);
	if (file)
		fclose(file);
	return found;
}

static void unload_driver(void)
{
	if (counts_fd >= 0)
		close(counts_fd);
	/* Someone may have begun a profile between two runs. */
	if (!op_driver_number("reader_pid"))
		opcontrol("--deinit");
}

void need_driver(void)
{
	bool was_loaded = is_loaded();

	if (geteuid())
		op_die("only root can count with the driver, and the kernel's perf is not in use here");
	if (op_driver_number("reader_pid") >= 0)
		return;
	if (!opcontrol("--init"))
		op_die("cannot load the driver");
	if (!was_loaded)
		atexit(unload_driver);
}

/* The driver's own words for why it would not count. */
static void __attribute__((noreturn)) refuse(void)
{
	static const char prefix[] = "error: ";
	char diagnosis[4096], *error;
	int cause = errno;

	op_driver_read("reader_pid", diagnosis, sizeof(diagnosis));
	if (cause == EBUSY && atoi(diagnosis))
		op_die("the counters are in use by a profile; opcontrol --shutdown ends it");
	op_driver_read("diagnosis", diagnosis, sizeof(diagnosis));
	error = strstr(diagnosis, prefix);
	if (error) {
		error += strlen(prefix);
		op_die("%.*s", (int)strcspn(error, "\n"), error);
	}
	if (cause == EBUSY)
		op_die("the counters are in use by another ocount");
	op_die("the driver cannot count: %s", strerror(cause));
}

/* A command inherits our affinity, so other CPUs would add nothing but other work. */
static void keep_own_cpus(struct counters *counters)
{
	size_t kept = 0;
	cpu_set_t ours;

	if (sched_getaffinity(0, sizeof(ours), &ours))
		return;
	for (size_t i = 0; i < counters->nr_scopes; i++)
		if (CPU_ISSET(counters->scopes[i].cpu, &ours))
			counters->scopes[kept++] = counters->scopes[i];
	counters->nr_scopes = kept;
}

void open_driver_counters(struct counters *counters, const struct count_options *options)
{
	struct op_stream_event events[OP_MAX_EVENTS];
	size_t nr_events = counters->events->count;

	if (options->separate_thread)
		op_die("--separate-thread needs the kernel's perf, as the driver counts whole CPUs");
	add_cpu_scopes(counters, options, ANY);
	if (options->target == TARGET_COMMAND)
		keep_own_cpus(counters);

	counts_fd = op_driver_open("counts", O_RDWR);
	if (counts_fd < 0)
		op_die("cannot open %s/counts: %s%s", op_driver_directory(), strerror(errno),
		       errno == ENOENT ? "; the loaded driver is too old" : "");
	for (size_t i = 0; i < nr_events; i++)
		events[i] = counters->events->specs[i].event;
	if (op_write_all(counts_fd, events, nr_events * sizeof(*events)))
		refuse();
}

void read_driver_counters(struct counters *counters)
{
	FILE *file = lseek(counts_fd, 0, SEEK_SET) ? NULL : fdopen(dup(counts_fd), "r");
	char *line = NULL, *rest;
	size_t size = 0;

	if (!file)
		op_die("cannot read the counts: %s", strerror(errno));
	while (getline(&line, &size, file) > 0) {
		int cpu = strtol(line, &rest, 10);
		uint64_t enabled_ns = strtoull(rest, &rest, 10);

		/* The time for all the events together. Each one's own follows the counts. */
		strtoull(rest, &rest, 10);
		for (size_t i = 0; i < counters->nr_scopes; i++) {
			struct scope *scope = &counters->scopes[i];
			size_t count = scope->cpu == cpu ? counters->events->count : 0;

			for (size_t j = 0; j < count; j++)
				scope->readings[j] = (struct reading){ strtoull(rest, &rest, 10),
								       enabled_ns, 0 };
			for (size_t j = 0; j < count; j++)
				scope->readings[j].counted_ns = strtoull(rest, &rest, 10);
		}
	}
	if (ferror(file))
		op_die("cannot read the counts: %s", strerror(errno));
	free(line);
	fclose(file);
}

void close_driver_counters(void)
{
	close(counts_fd);
	counts_fd = -1;
}
