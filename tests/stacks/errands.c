// SPDX-License-Identifier: GPL-2.0
/* errands sort|zero|thread|signal|clock ROUNDS: stacks that leave the program's own code. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "chain.h"

#define NR_NUMBERS 200

static volatile unsigned int sink;
static int rounds, zero;

FRAME static int spin(int turns)
{
	while (turns--)
		sink += turns;
	return sink;
}

FRAME static int compare(const void *a, const void *b)
{
	sink = spin(10);
	return *(const int *)a - *(const int *)b;
}

FRAME static int sort_numbers(void)
{
	static int numbers[NR_NUMBERS];

	for (int i = 0; i < NR_NUMBERS; i++)
		numbers[i] = i * 7919 % NR_NUMBERS;
	qsort(numbers, NR_NUMBERS, sizeof(*numbers), compare);
	return numbers[0];
}

FRAME static int read_zeros(void)
{
	static char buffer[65536];

	return read(zero, buffer, sizeof(buffer)) != sizeof(buffer);
}

FRAME static int read_clock(void)
{
	struct timespec now;

	return clock_gettime(CLOCK_MONOTONIC, &now) != 0;
}

FRAME static void *in_thread(void *unused)
{
	for (int i = 0; i < rounds; i++)
		sink = spin(1000);
	return unused;
}

FRAME static void on_signal(int number)
{
	sink = spin(20000) + number;
}

int main(int argc, char **argv)
{
	int failed = 0;
	pthread_t thread;

	if (argc != 3 || signal(SIGUSR1, on_signal) == SIG_ERR)
		return 2;
	zero = open("/dev/zero", O_RDONLY);
	rounds = atoi(argv[2]);
	if (!strcmp(argv[1], "thread"))
		return pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL);
	for (int i = 0; i < rounds; i++) {
		if (argv[1][0] == 'z')
			failed |= read_zeros();
		else if (argv[1][0] == 'c')
			failed |= read_clock();
		else if (argv[1][1] == 'o')
			failed |= sort_numbers();
		else
			failed |= raise(SIGUSR1);
	}
	return failed;
}
