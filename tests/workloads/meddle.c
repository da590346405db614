// SPDX-License-Identifier: GPL-2.0
/*
 * meddle SECONDS SEED [ACTION...]: does everything that can be done to the driver, in random
 * order. Several run at once, so most attempts fail. Prints how often each one succeeded.
 * How many attempts fit in SECONDS depends on the host, so it goes on until each ACTION has
 * succeeded, or until it has had ample tries.
 */
#include <stdio.h>

#include "../../oprofilefs/commands.h"
#include "driver.h"
#include "spin.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PICK(array) ((array)[random() % COUNT(array)])
#define AMPLE_TRIES 20000

static char scratch[OP_MAX_RECORD];

static bool attach_once(void)
{
	return access(FS "/enable", F_OK) && attach();
}

static bool open_any_way(void)
{
	return buffer < 0 && open_buffer_with((random() % 2 ? O_RDWR : O_RDONLY) | O_NONBLOCK);
}

static bool detach_any_way(void)
{
	return detach_with(random() % 2 ? MNT_DETACH : 0);
}

static bool detach_and_unload(void)
{
	/* Or it would hardly ever be free. */
	if (!(random() % 2))
		detach_any_way();
	return unload();
}

static bool stop(void)
{
	return put(FS "/enable", "0");
}

static bool dump(void)
{
	return put(FS "/dump", "1");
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
		{ FS "/source", "auto" },
		{ FS "/source", "perf" },
		{ FS "/source", "timer" },
		{ FS "/source", "pmu" },
		{ FS "/backtrace_depth", "0" },
		{ FS "/backtrace_depth", "256" },
		{ FS "/unwind", "fp" },
		{ FS "/unwind", "auto" },
		{ FS "/unwind", "tables" },
		{ FS "/cpu_buffer_size", "64" },
		{ FS "/cpu_buffer_size", "4096" },
		{ FS "/stack_copy_size", "65536" },
		{ FS "/stack_copy_size", "257" },
		{ FS "/0/enabled", "1" },
		{ FS "/0/enabled", "0" },
		{ FS "/0/event", "0x11" },
		{ FS "/0/count", "1000" },
		{ FS "/0/count", "1000000" },
		{ FS "/pid_filter", "1" },
		{ FS "/pid_filter", "0" },
		{ FS "/parent_filter", "1" },
		{ FS "/parent_filter", "0" },
	};
	const char *const *setting = PICK(settings);

	return put(setting[0], setting[1]);
}

static bool look(void)
{
	static const char *const files[] = { FS "/diagnosis", FS "/pmu_info", FS "/reader_pid",
					     FS "/interrupt", FS "/stats/sample_received" };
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

/* Negative if it cannot be read. */
static long samples_stored(void)
{
	char text[32] = "-1";
	int fd = open(FS "/stats/sample_stored", O_RDONLY);
	bool done = read(fd, text, sizeof(text) - 1) > 0;

	close(fd);
	return done ? atol(text) : -1;
}

/* Succeeds only if samples came. */
static bool sample(void)
{
	long before = buffer >= 0 && start() ? samples_stored() : -1;

	return before >= 0 && !usleep(50000) && samples_stored() > before;
}

static struct action {
	const char *name;
	bool (*attempt)(void);
	int weight;
	int successes;
} actions[] = {
	{ "load", load, 2, 0 },		{ "unload", detach_and_unload, 2, 0 },
	{ "mount", attach_once, 8, 0 }, { "unmount", detach_any_way, 1, 0 },
	{ "open", open_any_way, 5, 0 }, { "close", close_buffer, 3, 0 },
	{ "start", start, 4, 0 },	{ "stop", stop, 2, 0 },
	{ "dump", dump, 3, 0 },		{ "read", read_buffer, 8, 0 },
	{ "command", command, 3, 0 },	{ "set", set, 8, 0 },
	{ "look", look, 3, 0 },		{ "hotplug", hotplug, 1, 0 },
	{ "sample", sample, 8, 0 },
};

static bool all_succeeded(char *const *names)
{
	for (; *names; names++) {
		for (size_t i = 0; i < COUNT(actions); i++) {
			if (!strcmp(actions[i].name, *names) && !actions[i].successes)
				return false;
		}
	}
	return true;
}

int main(int argc, char **argv)
{
	uint64_t deadline;
	int tries = 0;

	if (argc < 3)
		return 2;
	find_module();
	deadline = now_ns() + atol(argv[1]) * UINT64_C(1000000000);
	srandom(atoi(argv[2]));
	while (now_ns() < deadline || (!all_succeeded(argv + 3) && tries++ < AMPLE_TRIES)) {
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
