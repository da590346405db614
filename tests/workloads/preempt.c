// SPDX-License-Identifier: GPL-2.0
/*
 * preempt PID TIMES: takes the CPU from that real-time thread for 100 ms, and leaves it for 200 ms.
 * Prints how often the thread went to sleep in each of the pauses.
 */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

static long count_sleeps(const char *pid)
{
	char text[256];
	FILE *status;
	long count;

	snprintf(text, sizeof(text), "/proc/%s/status", pid);
	status = fopen(text, "r");
	while (status && fgets(text, sizeof(text), status)) {
		if (sscanf(text, "voluntary_ctxt_switches: %ld", &count) == 1) {
			fclose(status);
			return count;
		}
	}
	errx(1, "no count of switches for %s", pid);
}

int main(int argc, char **argv)
{
	struct sched_param above_kernel_threads = { .sched_priority = 60 };

	if (argc != 3)
		return 2;
	if (sched_setscheduler(0, SCHED_FIFO, &above_kernel_threads))
		err(1, "SCHED_FIFO");
	for (int left = atoi(argv[2]); left; left--) {
		long before;

		spin_until(now_ns() + 100 * MS);
		before = count_sleeps(argv[1]);
		sleep_until(now_ns() + 200 * MS);
		printf("%ld\n", count_sleeps(argv[1]) - before);
	}
	return 0;
}
