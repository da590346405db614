// SPDX-License-Identifier: GPL-2.0
/* loop MILLIONS [THREADS]: counts that far, twelve frames deep. The work is fixed, not the time. */
#include <pthread.h>
#include <stdlib.h>

#include "spin.h"

#define MAX_THREADS 16

static unsigned long millions;

DISTINCT static void count(void)
{
	for (unsigned long i = 0; i < millions; i++)
		spin(1000000);
}

DISTINCT static void descend(int levels)
{
	if (levels > 1)
		descend(levels - 1);
	else
		count();
	/* Keeps the calls above from becoming jumps. */
	__asm__ volatile("");
}

static void *work(void *unused)
{
	descend(7);
	return unused;
}

int main(int argc, char **argv)
{
	int others = argc > 2 ? atoi(argv[2]) - 1 : 0;
	pthread_t threads[MAX_THREADS];

	if (argc < 2 || others < 0 || others > MAX_THREADS)
		return 2;
	millions = atol(argv[1]);
	for (int i = 0; i < others; i++) {
		if (pthread_create(&threads[i], NULL, work, NULL))
			return 1;
	}
	work(NULL);
	for (int i = 0; i < others; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
