// SPDX-License-Identifier: GPL-2.0
/* Counting by perf_event_open(), with a counter for each scope, event and kind of core. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/ranges.h"
#include "counters.h"
#include "events/perf_pmus.h"
#include "kmod/sources/riscv/events.h"
#include "perf_abi.h"

bool perf_is_usable(void)
{
	const char *online = op_online_cpus();
	size_t nr_pmus;
	const struct op_perf_pmu *pmus = op_perf_pmus(&nr_pmus);

	for (int cpu = 0; cpu <= op_ranges_highest(online); cpu++) {
		bool served = !op_ranges_have(online, cpu);

		for (size_t i = 0; i < nr_pmus; i++)
			served |= op_ranges_have(pmus[i].cpus, cpu);
		if (!served)
			return false;
	}
	return true;
}

static void describe(struct perf_event_attr *attr, const struct event_list *events, size_t index,
		     const struct op_perf_pmu *pmu, bool only_pmu)
{
	const struct op_stream_event *event = &events->specs[index].event;

	attr->exclude_kernel = !event->kernel;
	attr->exclude_user = !event->user;
	attr->type = pmu->type;
	attr->config = event->number;
	switch (events->machine.cpu->family) {
	case OP_CPU_PERF:
		attr->type = PERF_TYPE_HARDWARE;
		attr->config |= only_pmu ? 0 : (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
		break;
	case OP_CPU_INTEL:
	case OP_CPU_AMD:
		/* As in an event-select register. */
		attr->config = (event->number & 0xff) | event->unit_mask << 8 | event->extra |
			       (uint64_t)(event->number >> 8) << 32;
		break;
	case OP_CPU_RISCV:
		attr->type = op_riscv_perf_event(event, &attr->config);
		break;
	default:
		break;
	}
}

static int open_counter(struct perf_event_attr attr, const struct scope *scope)
{
	int fd = syscall(SYS_perf_event_open, &attr, scope->thread, scope->cpu, -1,
			 PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0 || (errno != EINVAL && errno != EOPNOTSUPP))
		return fd;
	/* Apple's PMU cannot count guests, and others cannot leave them out. */
	attr.exclude_guest = 1;
	return syscall(SYS_perf_event_open, &attr, scope->thread, scope->cpu, -1,
		       PERF_FLAG_FD_CLOEXEC);
}

static void __attribute__((noreturn)) refuse(const char *label)
{
	if (errno == EACCES || errno == EPERM)
		op_die("this user may not count %s: run as root, or lower /proc/sys/kernel/perf_event_paranoid (at 2, %.*s:u works for your own tasks)",
		       label, (int)strcspn(label, ":"), label);
	op_die("the kernel's perf cannot count %s: %s", label, strerror(errno));
}

static void open_scope(struct counters *counters, size_t index, struct perf_event_attr attr)
{
	const struct scope *scope = &counters->scopes[index];
	bool first_of_task = scope->thread == ANY || !index || scope[-1].thread != scope->thread;
	size_t nr_pmus;
	const struct op_perf_pmu *pmus = op_perf_pmus(&nr_pmus);

	for (size_t i = 0; i < nr_pmus; i++) {
		if (scope->cpu != ANY && !op_ranges_have(pmus[i].cpus, scope->cpu))
			continue;
		for (size_t event = 0; event < counters->events->count; event++) {
			int fd;

			describe(&attr, counters->events, event, &pmus[i], nr_pmus == 1);
			fd = open_counter(attr, scope);
			/* A thread may end at any time. */
			if (fd < 0 && errno == ESRCH)
				return;
			if (fd < 0)
				refuse(counters->events->labels[event]);
			*op_append(counters->perf, counters->nr_perf) =
				(struct perf_counter){ fd, index, event, first_of_task };
		}
		first_of_task = false;
	}
}

static void add_thread(struct counters *counters, const struct count_options *options, pid_t thread)
{
	for (size_t i = 0; i < counters->nr_scopes; i++)
		if (counters->scopes[i].thread == thread)
			return;
	if (options->separate_cpu)
		add_cpu_scopes(counters, options, thread);
	else
		*op_append(counters->scopes, counters->nr_scopes) =
			(struct scope){ .cpu = ANY, .thread = thread };
}

static void add_process(struct counters *counters, const struct count_options *options, pid_t pid)
{
	char *path = op_format("/proc/%d/task", pid);
	DIR *threads = opendir(path);
	const struct dirent *entry;

	if (!threads)
		op_die("cannot read %s: %s", path, strerror(errno));
	while ((entry = readdir(threads)))
		if (entry->d_name[0] != '.')
			add_thread(counters, options, atoi(entry->d_name));
	closedir(threads);
	free(path);
}

void open_perf_counters(struct counters *counters, const struct count_options *options,
			pid_t command)
{
	enum target target = options->target;
	const struct perf_event_attr attr = {
		.size = sizeof(attr),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.inherit = target == TARGET_COMMAND || target == TARGET_PROCESSES,
		.disabled = target == TARGET_COMMAND,
		.enable_on_exec = target == TARGET_COMMAND,
	};

	if (target == TARGET_COMMAND)
		add_thread(counters, options, command);
	else if (!counts_tasks(options))
		add_cpu_scopes(counters, options, ANY);
	for (size_t i = 0; i < options->nr_ids; i++) {
		if (target == TARGET_PROCESSES)
			add_process(counters, options, options->ids[i]);
		else
			add_thread(counters, options, options->ids[i]);
	}
	for (size_t i = 0; i < counters->nr_scopes; i++)
		open_scope(counters, i, attr);
}

void read_perf_counters(struct counters *counters)
{
	for (size_t i = 0; i < counters->nr_scopes; i++)
		memset(counters->scopes[i].readings, 0, sizeof(counters->scopes[i].readings));
	for (size_t i = 0; i < counters->nr_perf; i++) {
		const struct perf_counter *counter = &counters->perf[i];
		struct reading *sum = &counters->scopes[counter->scope].readings[counter->event];
		/* The members are in the order that read_format asks for. */
		struct reading part;

		if (read(counter->fd, &part, sizeof(part)) != sizeof(part))
			op_die("cannot read a counter: %s", strerror(errno));
		sum->count += part.count;
		sum->counted_ns += part.counted_ns;
		sum->enabled_ns += counter->gives_enabled_time ? part.enabled_ns : 0;
	}
}
