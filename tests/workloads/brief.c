// SPDX-License-Identifier: GPL-2.0
/* brief COUNT: threads called "worker" that do nothing, so that much of their time is their exit. */
#include <stdlib.h>

#include "clock.h"

static void *work(void *unused)
{
	name_thread("worker");
	return unused;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	for (int left = atoi(argv[1]); left; left--)
		pthread_join(start_thread(work, 0), NULL);
	return 0;
}
