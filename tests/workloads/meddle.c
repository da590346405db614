// SPDX-License-Identifier: GPL-2.0
/*
 * meddle SECONDS SEED: does everything that can be done to the driver, in random order.
 * Several run at once, so most attempts fail. Prints how often each one succeeded.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../oprofilefs/stream.h"
#include "spin.h"

#define FS "/dev/oprofile/"
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PICK(array) ((array)[random() % COUNT(array)])

static char scratch[OP_MAX_RECORD];
static int buffer = -1;

static bool put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	bool done = write(fd, text, strlen(text)) > 0;

	close(fd);
	return done;
}

static bool load(void)
{
	int fd = open(getenv("OPROFILE_KO"), O_RDONLY);
	bool done = !syscall(SYS_finit_module, fd, "", 0);

	close(fd);
	return done;
}

static bool attach(void)
{
	return access(FS "enable", F_OK) && !mount("nodev", FS, "oprofilefs", 0, NULL);
}

static bool open_buffer(void)
{
	if (buffer >= 0)
		return false;
	buffer = open(FS "buffer", (random() % 2 ? O_RDWR : O_RDONLY) | O_NONBLOCK);
	return buffer >= 0;
}

static bool close_buffer(void)
{
	bool done = !close(buffer);

	buffer = -1;
	return done;
}

static bool detach(void)
{
	return !umount2(FS, random() % 2 ? MNT_DETACH : 0);
}

static bool unload(void)
{
	/* Or it would hardly ever be free. */
	if (!(random() % 2))
		detach();
	return !syscall(SYS_delete_module, "oprofile", O_NONBLOCK);
}

static bool start(void)
{
	return put(FS "enable", "1");
}

static bool stop(void)
{
	return put(FS "enable", "0");
}

static bool dump(void)
{
	return put(FS "dump", "1");
}

static bool read_buffer(void)
{
	return read(buffer, scratch, random() % 2 ? sizeof(scratch) : 1 + random() % 100) > 0;
}

static bool command(void)
{
	const struct op_command words = { random() % 9, random() % 2, random() % 4, random() % 2 };

	return write(buffer, &words, sizeof(words)) > 0;
}

static bool set(void)
{
	static const char *const settings[][2] = {
		{ FS "source", "auto" },
		{ FS "source", "perf" },
		{ FS "source", "timer" },
		{ FS "source", "pmu" },
		{ FS "backtrace_depth", "0" },
		{ FS "backtrace_depth", "256" },
		{ FS "unwind", "fp" },
		{ FS "unwind", "auto" },
		{ FS "unwind", "tables" },
		{ FS "cpu_buffer_size", "64" },
		{ FS "cpu_buffer_size", "4096" },
		{ FS "stack_copy_size", "65536" },
		{ FS "stack_copy_size", "257" },
		{ FS "0/enabled", "1" },
		{ FS "0/enabled", "0" },
		{ FS "0/event", "0x11" },
		{ FS "0/count", "1000" },
		{ FS "0/count", "1000000" },
		{ FS "pid_filter", "1" },
		{ FS "pid_filter", "0" },
	};
	const char *const *setting = PICK(settings);

	return put(setting[0], setting[1]);
}

static bool look(void)
{
	static const char *const files[] = { FS "diagnosis", FS "pmu_info", FS "reader_pid",
					     FS "interrupt", FS "stats/sample_received" };
	int fd = open(PICK(files), O_RDONLY);
	bool done = read(fd, scratch, sizeof(scratch)) > 0;

	close(fd);
	return done;
}

static bool hotplug(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%ld/online", 1 + random() % 3);
	return put(path, random() % 3 ? "1" : "0");
}

/* Lets samples come. */
static bool linger(void)
{
	return buffer >= 0 && start() && !usleep(50000);
}

static struct action {
	const char *name;
	bool (*attempt)(void);
	int weight;
	int successes;
} actions[] = {
	{ "load", load, 2, 0 },	       { "unload", unload, 2, 0 },
	{ "mount", attach, 8, 0 },     { "unmount", detach, 1, 0 },
	{ "open", open_buffer, 5, 0 }, { "close", close_buffer, 3, 0 },
	{ "start", start, 4, 0 },      { "stop", stop, 2, 0 },
	{ "dump", dump, 3, 0 },	       { "read", read_buffer, 8, 0 },
	{ "command", command, 3, 0 },  { "set", set, 8, 0 },
	{ "look", look, 3, 0 },	       { "hotplug", hotplug, 1, 0 },
	{ "linger", linger, 8, 0 },
};

int main(int argc, char **argv)
{
	uint64_t deadline;

	if (argc != 3 || !getenv("OPROFILE_KO"))
		return 2;
	deadline = now_ns() + atol(argv[1]) * UINT64_C(1000000000);
	srandom(atoi(argv[2]));
	while (now_ns() < deadline) {
		struct action *action = &PICK(actions);

		if (random() % 8 >= action->weight)
			continue;
		action->successes += action->attempt();
		usleep(random() % 10000);
	}
	for (size_t i = 0; i < COUNT(actions); i++)
		printf("%s %d\n", actions[i].name, actions[i].successes);
	return 0;
}
