// SPDX-License-Identifier: GPL-2.0
/* Finds processes by name, and by descent. The pidof of busybox and that of sysvinit disagree about scripts. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "directory.h"
#include "helpers.h"
#include "oprofilefs/stream.h"

static bool path_has_name(const char *path, const char *name)
{
	return !strcmp(strchr(name, '/') ? path : op_base_name(path), name);
}

/* The kernel cuts a name at 15 bytes. A script's whole name follows its interpreter's. */
static bool has_name(int process, const char *short_name, const char *name)
{
	bool may_be_script = !strncmp(short_name, op_base_name(name), OP_TASK_NAME_SIZE - 1);
	char text[PATH_MAX];
	int length;

	if (!strcmp(short_name, name))
		return true;
	length = read_text(process, "cmdline", text, sizeof(text));
	for (int at = 0; at < length && (!at || may_be_script); at += strlen(text + at) + 1) {
		if (path_has_name(text + at, name))
			return true;
	}
	length = readlinkat(process, "exe", text, sizeof(text) - 1);
	text[length < 0 ? 0 : length] = '\0';
	return length > 0 && path_has_name(text, name);
}

/* Its parent's pid if it lives and is called @name; or else -1. */
static int parent_if_called(int pid, const char *name)
{
	char *path = op_format("/proc/%d", pid), status[512], *open_bracket, *close_bracket, state;
	int process = open(path, O_PATH | O_CLOEXEC), parent, threads;
	bool matches;

	free(path);
	if (process < 0)
		return -1;
	read_text(process, "stat", status, sizeof(status));
	/* The name may hold anything, brackets too. */
	open_bracket = strchr(status, '(');
	close_bracket = strrchr(status, ')');
	if (!open_bracket || !close_bracket ||
	    sscanf(close_bracket,
		   ") %c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %d", &state,
		   &parent, &threads) != 3)
		return op_close_and_return(process, -1);
	*close_bracket = '\0';
	/* A process whose first thread has ended shows as a zombie. */
	matches = (state != 'Z' || threads > 1) && has_name(process, open_bracket + 1, name);
	return op_close_and_return(process, matches ? parent : -1);
}

int find_processes(const char *name, struct op_error *error)
{
	DIR *processes = opendir("/proc");
	const struct dirent *entry;
	const char *gap = "";

	if (!processes)
		return op_fail(error, "cannot read /proc: %s", strerror(errno));
	while ((entry = readdir(processes))) {
		int pid = atoi(entry->d_name), parent;

		if (pid <= 0 || pid == getpid() || pid == getppid())
			continue;
		parent = parent_if_called(pid, name);
		if (parent >= 0 && parent_if_called(parent, name) < 0) {
			printf("%s%d", gap, pid);
			gap = " ";
		}
	}
	closedir(processes);
	return 0;
}

struct process {
	int pid;
	int parent;
	/* With those of the children that it has waited for. */
	uint64_t ticks;
};

static bool read_process(int directory, struct process *process)
{
	char *path = op_format("%d/stat", process->pid), status[512], *fields;
	uint64_t ticks[4];

	read_text(directory, path, status, sizeof(status));
	free(path);
	fields = strrchr(status, ')');
	if (!fields || sscanf(fields,
			      ") %*c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNu64 " %" SCNu64
			      " %" SCNu64 " %" SCNu64,
			      &process->parent, ticks, ticks + 1, ticks + 2, ticks + 3) != 5)
		return false;
	process->ticks = ticks[0] + ticks[1] + ticks[2] + ticks[3];
	return true;
}

/* Moves @root and its descendants to the front, and gives their number. */
static size_t gather_family(struct process *all, size_t count, int root)
{
	size_t gathered = 0;

	for (size_t next = 0; next <= gathered; next++) {
		for (size_t i = gathered; i < count; i++) {
			struct process process = all[i];

			if (next ? process.parent == all[next - 1].pid : process.pid == root) {
				all[i] = all[gathered];
				all[gathered++] = process;
			}
		}
	}
	return gathered;
}

int print_family_time(const char *pid, struct op_error *error)
{
	DIR *processes = opendir("/proc");
	const struct dirent *entry;
	struct process *all = NULL;
	uint64_t ticks = 0;
	size_t count = 0;

	if (!processes)
		return op_fail(error, "cannot read /proc: %s", strerror(errno));
	while ((entry = readdir(processes))) {
		struct process process = { .pid = atoi(entry->d_name) };

		if (process.pid > 0 && read_process(dirfd(processes), &process))
			*op_append(all, count) = process;
	}
	closedir(processes);
	count = gather_family(all, count, atoi(pid));
	for (size_t i = 0; i < count; i++)
		ticks += all[i].ticks;
	free(all);
	if (!count)
		return op_fail(error, "there is no process %s", pid);
	printf("%" PRIu64 " %zu\n", ticks, count);
	return 0;
}
