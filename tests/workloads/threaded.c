// SPDX-License-Identifier: GPL-2.0
/* threaded MILLISECONDS: the first thread ends at once. The second prints its id, and spins. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "spin.h"

static uint64_t deadline;

DISTINCT static void *in_thread(void *unused)
{
	printf("%d\n", gettid());
	fflush(stdout);
	while (now_ns() < deadline)
		spin(100000);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	deadline = now_ns() + (argc > 1 ? atol(argv[1]) : 500) * UINT64_C(1000000);
	if (pthread_create(&thread, NULL, in_thread, NULL))
		return 1;
	pthread_exit(NULL);
}
