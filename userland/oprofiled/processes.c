// SPDX-License-Identifier: GPL-2.0
/* The pidof of busybox and that of sysvinit disagree about scripts, so neither is used. */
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
#include "machine.h"
#include "oprofilefs/stream.h"
#include "processes.h"

static const char *proc_path(int pid, const char *name)
{
	static char path[32];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return path;
}

bool read_process(int pid, struct process *process)
{
	char status[512], *name, *fields, state;
	uint64_t ticks[4];
	int threads;

	read_text(AT_FDCWD, proc_path(pid, "stat"), status, sizeof(status));
	/* The name may hold anything, brackets too. */
	name = strchr(status, '(');
	fields = strrchr(status, ')');
	if (!name || !fields ||
	    sscanf(fields,
		   ") %c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNu64 " %" SCNu64 " %" SCNu64
		   " %" SCNu64 " %*s %*s %d %*s %" SCNu64,
		   &state, &process->parent, ticks, ticks + 1, ticks + 2, ticks + 3, &threads,
		   &process->born) != 8)
		return false;
	snprintf(process->name, sizeof(process->name), "%.*s", (int)(fields - name - 1), name + 1);
	process->pid = pid;
	process->cpu_time = ticks[0] + ticks[1] + ticks[2] + ticks[3];
	/* The first thread shows as a zombie if it ends before the others. */
	process->has_ended = state == 'Z' && threads <= 1;
	return true;
}

bool lives(int pid, uint64_t born)
{
	struct process process;

	return read_process(pid, &process) && !process.has_ended && process.born == born;
}

bool await_exit(int pid, int seconds)
{
	int64_t deadline = now_ms() + seconds * 1000;
	struct process process;

	while (read_process(pid, &process) && !process.has_ended) {
		if (now_ms() >= deadline)
			return false;
		usleep(20000);
	}
	return true;
}

static struct process *list_processes(size_t *count)
{
	DIR *directory = opendir("/proc");
	struct process *all = NULL, process;

	if (!directory)
		op_die("cannot read /proc: %s", strerror(errno));
	*count = 0;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (read_process(atoi(entry->d_name), &process))
			*op_append(all, *count) = process;
	}
	closedir(directory);
	return all;
}

static bool path_has_name(const char *path, const char *name)
{
	return !strcmp(strchr(name, '/') ? path : op_base_name(path), name);
}

/* The kernel cuts a name at 15 bytes. A script's whole name follows its interpreter's. */
static bool is_called(const struct process *process, const char *name)
{
	bool may_be_script = !strncmp(process->name, op_base_name(name), OP_TASK_NAME_SIZE - 1);
	char text[PATH_MAX];
	int length;

	if (process->has_ended || !strcmp(process->name, name))
		return !process->has_ended;
	length = read_text(AT_FDCWD, proc_path(process->pid, "cmdline"), text, sizeof(text));
	for (int at = 0; at < length && (!at || may_be_script); at += strlen(text + at) + 1) {
		if (path_has_name(text + at, name))
			return true;
	}
	length = readlink(proc_path(process->pid, "exe"), text, sizeof(text) - 1);
	text[length < 0 ? 0 : length] = '\0';
	return length > 0 && path_has_name(text, name);
}

/* Descendants are profiled too, so a server with workers of the same name counts as one. */
static int find_by_name(const char *name, int caller)
{
	const char *pids = "";
	struct process parent;
	size_t count;
	const struct process *all = list_processes(&count);

	for (size_t i = 0; i < count; i++) {
		if (all[i].pid != getpid() && all[i].pid != caller && is_called(&all[i], name) &&
		    !(read_process(all[i].parent, &parent) && is_called(&parent, name)))
			pids = op_format("%s %d", pids, all[i].pid);
	}
	if (!*pids)
		op_die("no process is called \"%s\"", name);
	if (strchr(pids + 1, ' '))
		op_die("several processes are called \"%s\"; give one of their pids:%s", name,
		       pids);
	return atoi(pids);
}

struct process find_process(const char *word, int caller)
{
	struct process process;
	char status[512];
	const char *group;
	int pid;

	if (*word == '-')
		op_die("--pid needs a number or a program's name, not \"%s\"", word);
	if (word[strspn(word, "0123456789")])
		word = op_format("%d", find_by_name(word, caller));
	read_text(AT_FDCWD, op_format("/proc/%s/status", word), status, sizeof(status));
	group = strstr(status, "\nTgid:");
	pid = group ? atoi(group + strlen("\nTgid:")) : 0;
	if (!read_process(pid, &process) || process.has_ended)
		op_die("there is no process %s", word);
	if (pid != atoi(word))
		fprintf(stderr, "operf: %s is a thread, so its whole process, %d, is profiled\n",
			word, pid);
	return process;
}

size_t family_time(int pid, uint64_t *cpu_time)
{
	size_t count, gathered = 0;
	struct process *all = list_processes(&count);

	/* Each member is moved to the front, where its children are looked for in their turn. */
	*cpu_time = 0;
	for (size_t next = 0; next <= gathered; next++) {
		for (size_t i = gathered; i < count; i++) {
			struct process process = all[i];

			if (next ? process.parent == all[next - 1].pid : process.pid == pid) {
				all[i] = all[gathered];
				all[gathered++] = process;
				*cpu_time += process.cpu_time;
			}
		}
	}
	free(all);
	return gathered;
}
