// SPDX-License-Identifier: GPL-2.0
/*
 * measure NAME [--dump] COMMAND...: adds "NAME NS" and "NAME.kb PEAK" to /out/results.
 * NS is the time for which the one CPU was not idle, whoever used it. Under -icount
 * that is a count of instructions. With --dump, it runs until the samples are on disk.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

static uint64_t idle_ns(void)
{
	FILE *timers = fopen("/proc/timer_list", "r");
	uint64_t idle;
	char line[256];

	while (timers && fgets(line, sizeof(line), timers)) {
		if (sscanf(line, " .idle_sleeptime : %" SCNu64, &idle) == 1) {
			fclose(timers);
			return idle;
		}
	}
	errx(1, "/proc/timer_list gives no idle time");
}

static void dump(void)
{
	int request = open("/dev/oprofile/dump", O_WRONLY);
	int answer = open("/dev/oprofile/dump_wait", O_RDONLY);
	char status;

	if (write(request, "1", 1) != 1 || read(answer, &status, 1) != 1 || status != '0')
		errx(1, "the dump failed");
}

int main(int argc, char **argv)
{
	int dumps = argc > 2 && !strcmp(argv[2], "--dump"), status;
	uint64_t idle = idle_ns(), began = now_ns(), elapsed;
	struct rusage usage;
	FILE *results;
	pid_t child;

	if (argc < 3 + dumps)
		errx(2, "no command");
	child = fork();
	if (!child) {
		execvp(argv[2 + dumps], argv + 2 + dumps);
		err(127, "%s", argv[2 + dumps]);
	}
	if (wait4(child, &status, 0, &usage) < 0 || status)
		errx(1, "%s failed", argv[2 + dumps]);
	if (dumps)
		dump();
	elapsed = now_ns() - began;
	results = fopen("/out/results", "a");
	if (!results)
		err(1, "/out/results");
	fprintf(results, "%s %" PRIu64 "\n%s.kb %ld\n", argv[1], elapsed - (idle_ns() - idle),
		argv[1], usage.ru_maxrss);
	return fclose(results);
}
