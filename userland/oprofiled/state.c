// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"
#include "directory.h"
#include "machine.h"
#include "processes.h"
#include "state.h"

#define PERF_RATE_FILE "/proc/sys/kernel/perf_event_max_sample_rate"
#define SYSLOG_READ_ALL 3
#define MAX_KERNEL_LOG (1 << 20)

char *state_path(const char *name)
{
	const char *directory = "/dev/.oprofile";

	if (access(directory, F_OK) && (!mkdir("/run/oprofile", 0755) || errno == EEXIST))
		directory = "/run/oprofile";
	mkdir(directory, 0755);
	return op_format("%s/%s", directory, name);
}

int store_text(const char *path, const char *text)
{
	const char *partial = op_format("%s.tmp", path);
	struct op_error ignored;

	if (!op_make_parents(path, strlen(path), &ignored) &&
	    !replace_file(AT_FDCWD, partial, text) && !rename(partial, path))
		return 0;
	unlink(partial);
	return -1;
}

/* The pid of the first ticket whose process lives, or 0. Appends @ticket if it is missing. */
static int first_in_queue(const char *name, const char *ticket)
{
	/* remove_locks() may take the directory away between its making and the opening. */
	FILE *queue = fopen(state_path(name), "a+e") ?: fopen(state_path(name), "a+e");
	bool queued = false;
	int first = 0, pid;
	char line[64];
	uint64_t born;

	while (queue && fgets(line, sizeof(line), queue)) {
		queued |= !strcmp(line, ticket);
		if (!first && sscanf(line, "%d %" SCNu64, &pid, &born) == 2 && lives(pid, born))
			first = pid;
	}
	if (!queue || (!queued && op_write_all(fileno(queue), ticket, strlen(ticket))))
		op_refuse("Neither /run nor /dev is writable.");
	fclose(queue);
	return first;
}

/*
 * A small kernel has no flock(). So runs queue up in a file, and the first that still lives holds
 * the lock: one that is killed leaves nothing stale. The holder drops the other tickets, and those
 * who wait add theirs again. A first win may be in the file that was dropped, so it takes two.
 */
int take_lock(const char *name, int pid, int seconds)
{
	int64_t deadline = now_ms() + seconds * 1000;
	const char *path = state_path(name), *ticket;
	struct process self = { 0 };

	read_process(pid, &self);
	ticket = op_format("%d %" PRIu64 "\n", pid, self.born);
	for (int wins = 0; wins < 2;) {
		int first = first_in_queue(name, ticket);

		if (!lives(pid, self.born))
			op_refuse("There is no process %d.", pid);
		wins = first == pid ? wins + 1 : 0;
		if (first && !wins && now_ms() >= deadline)
			return first;
		if (first && !wins)
			usleep(50000);
	}
	store_text(path, ticket);
	return 0;
}

void remove_locks(int pid)
{
	char *queue = state_path("queue"), *own = state_path("operf");

	/* An opcontrol that is at work will want the directory. */
	if (take_lock("queue", pid, 0))
		return;
	unlink(own);
	unlink(queue);
	rmdir(dirname(queue));
}

int read_perf_rate(void)
{
	char text[16];

	read_text(AT_FDCWD, PERF_RATE_FILE, text, sizeof(text));
	return atoi(text);
}

void write_daemon_note(int perf_rate, const char *session_dir)
{
	store_text(state_path("daemon"),
		   op_format("%d %d %s", (int)getpid(), perf_rate, session_dir));
}

bool read_daemon_note(struct daemon_note *note)
{
	char text[sizeof(*note) + 32];

	read_text(AT_FDCWD, state_path("daemon"), text, sizeof(text));
	return sscanf(text, "%d %d %4095[^\n]", &note->pid, &note->perf_rate, note->session_dir) ==
	       3;
}

void forget_daemon(void)
{
	struct daemon_note note;
	bool lowered = read_daemon_note(&note) && read_perf_rate() < note.perf_rate;
	FILE *file = lowered ? fopen(PERF_RATE_FILE, "we") : NULL;

	if (file) {
		fprintf(file, "%d\n", note.perf_rate);
		fclose(file);
	}
	unlink(state_path("daemon"));
}

char *cause_of_death(const char *session_dir)
{
	char text[16], *lock, *log;
	struct daemon_note note;
	int pid;

	if (!session_dir && !read_daemon_note(&note))
		return NULL;
	session_dir = session_dir ?: note.session_dir;
	lock = op_format("%s/" LOCK_FILE, session_dir);
	read_text(AT_FDCWD, lock, text, sizeof(text));
	pid = atoi(text);
	if (pid <= 0 || !await_exit(pid, 1) || access(lock, F_OK))
		return NULL;
	log = op_calloc(MAX_KERNEL_LOG + 1, 1);
	klogctl(SYSLOG_READ_ALL, log, MAX_KERNEL_LOG);
	if (strstr(log, op_format("Killed process %d (oprofiled)", pid)))
		return op_format(
			"the kernel's out-of-memory killer ended the daemon (pid %d), and its unsaved samples are lost. Free some memory, or lower --memory-limit or --callgraph",
			pid);
	return op_format(
		"the daemon (pid %d) was killed or crashed, and its unsaved samples are lost; see %s/samples/oprofiled.log",
		pid, session_dir);
}
