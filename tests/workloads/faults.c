// SPDX-License-Identifier: GPL-2.0
/*
 * faults memory   tables() touches 10,240 pages and fonts() 2,560; leak() keeps what churn() frees
 * faults moves    nap() sleeps 200 times, and hop() changes CPU 100 times if there are two
 */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spin.h"

#define BLOCK 2000

static char *volatile kept;

static inline __attribute__((always_inline)) void touch(size_t pages)
{
	size_t size = getpagesize();

	/* cppcheck-suppress invalidFunctionArg */
	kept = mmap(NULL, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(kept, pages * size, MADV_NOHUGEPAGE);
	while (pages--)
		kept[pages * size] = 1;
}

DISTINCT static void tables(void)
{
	touch(10240);
}

DISTINCT static void fonts(void)
{
	touch(2560);
}

DISTINCT static void leak(void)
{
	kept = malloc(BLOCK); /* grows */
	*kept = 1;
}

DISTINCT static void churn(void)
{
	for (int i = 0; i < 20; i++) {
		kept = malloc(BLOCK / 4);
		*kept = 1;
		free(kept);
	}
}

DISTINCT static void nap(void)
{
	for (int i = 0; i < 200; i++)
		usleep(1000);
	kept = NULL;
}

DISTINCT static void hop(void)
{
	cpu_set_t cpus;

	for (int i = 0; i < 100; i++) {
		CPU_ZERO(&cpus);
		CPU_SET(!sched_getcpu(), &cpus);
		sched_setaffinity(0, sizeof(cpus), &cpus);
	}
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "moves")) {
		nap();
		hop();
		return 0;
	}
	tables();
	fonts();
	for (int i = 0; i < 2000; i++) {
		leak();
		churn();
	}
	return 0;
}
