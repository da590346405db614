// SPDX-License-Identifier: GPL-2.0
/*
 * realtime CPU PID: holds that CPU under SCHED_FIFO until it is killed, and never enters the
 * kernel. It gives PID a higher priority than its own.
 */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"

DISTINCT static void hold(void)
{
	for (;;)
		spin(1000000);
}

int main(int argc, char **argv)
{
	const struct sched_param priority = { .sched_priority = 50 },
				 higher = { .sched_priority = 51 };
	cpu_set_t cpus;

	if (argc != 3)
		return 2;
	CPU_ZERO(&cpus);
	CPU_SET(atoi(argv[1]), &cpus);
	if (sched_setscheduler(atoi(argv[2]), SCHED_FIFO, &higher) ||
	    sched_setaffinity(0, sizeof(cpus), &cpus) ||
	    sched_setscheduler(0, SCHED_FIFO, &priority)) {
		perror("realtime");
		return 1;
	}
	hold();
}
