// SPDX-License-Identifier: GPL-2.0
/* A thread works for 200 ms, while the main one changes one letter of its own name every 20. */
#include <stdio.h>
#include <unistd.h>

#include "clock.h"

static void *work(void *unused)
{
	name_thread("worker");
	spin_until(now_ns() + 200 * MS);
	return unused;
}

int main(void)
{
	pthread_t worker = start_thread(work, 0);
	char name[16];

	for (int step = 0; step < 10; step++) {
		snprintf(name, sizeof(name), "renamer-%d", step);
		name_thread(name);
		usleep(20000);
	}
	return pthread_join(worker, NULL);
}
