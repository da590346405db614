// SPDX-License-Identifier: GPL-2.0
/* hostile MILLISECONDS: that long in each of the stacks that a walker could trip on. arm64 only. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/time.h>
#include <unistd.h>

#include "spin.h"

#define WORDS 4096
#define TURNS 20000
/* Time for which the host kept the guest waiting brings no samples, and must not count. */
#define LONGEST_ROUND_NS 2000000

static uint64_t length_ns;

/* The link register gets the frame pointer's value too. */
static inline __attribute__((always_inline)) void spin_with(uintptr_t fp, uintptr_t sp)
{
#ifdef __aarch64__
	unsigned long turns = TURNS;

	__asm__ volatile("mov x9, x29; mov x10, sp; mov x29, %1; mov x30, %1; mov sp, %2\n"
			 "1: subs %0, %0, #1; b.ne 1b\n"
			 "mov x29, x9; mov sp, x10"
			 : "+&r"(turns)
			 : "r"(fp), "r"(sp)
			 : "x9", "x10", "x30", "cc", "memory");
#else
	exit(fp && sp ? 2 : 3);
#endif
}

static uintptr_t random_word(void)
{
	return ((uintptr_t)random() << 31 ^ random()) << 2 >> random() % 32;
}

DISTINCT static void garbage(void)
{
	_Alignas(16) uintptr_t words[WORDS];

	for (int i = 0; i < 64; i++) {
		uintptr_t kinds[] = { random_word(), ~random_word(),
				      (uintptr_t)&words[random() % 64],
				      (uintptr_t)garbage + random() % 4096 };

		words[i] = kinds[random() % 4];
	}
	spin_with(words[0], (uintptr_t)words);
	spin_with((uintptr_t)words, words[1] & ~(uintptr_t)15);
}

DISTINCT static void cyclic(void)
{
	_Alignas(16) uintptr_t records[4];

	records[0] = (uintptr_t)&records[2];
	records[2] = (uintptr_t)&records[random() % 2 * 2];
	records[1] = records[3] = (uintptr_t)cyclic + 8;
	spin_with((uintptr_t)records, (uintptr_t)records);
}

DISTINCT static void unmapped(void)
{
	size_t page = getpagesize();
	char *pages = map_anonymous(4 * page, PROT_READ);

	/* Present, never touched, forbidden and gone, with a record across each border. */
	spin(*(volatile char *)pages);
	mprotect(pages + 2 * page, page, PROT_NONE);
	munmap(pages + 3 * page, page);
	for (int i = 1; i <= 4; i++)
		spin_with((uintptr_t)pages + i * page - 8, (uintptr_t)pages);
	munmap(pages, 3 * page);
}

DISTINCT static void in_handler(int number)
{
	spin(TURNS + number);
}

static void signals(void)
{
	static char other_stack[65536];
	const stack_t stack = { .ss_sp = other_stack, .ss_size = sizeof(other_stack) };
	struct sigaction action = { .sa_handler = in_handler };

	sigaction(SIGUSR1, &action, NULL);
	action.sa_flags = SA_ONSTACK;
	sigaltstack(&stack, NULL);
	sigaction(SIGUSR2, &action, NULL);
	raise(SIGUSR1);
	raise(SIGUSR2);
}

DISTINCT static void *in_thread(void *unused)
{
	spin(TURNS / 4);
	return unused;
}

static void threads(void)
{
	pthread_t started[4];

	for (int i = 0; i < 4; i++) {
		if (pthread_create(&started[i], NULL, in_thread, NULL))
			exit(1);
	}
	for (int i = 0; i < 4; i++)
		pthread_join(started[i], NULL);
}

static void repeat(void (*work)(void))
{
	for (uint64_t spent = 0, took; spent < length_ns; spent += MIN(took, LONGEST_ROUND_NS)) {
		uint64_t began = now_ns();

		work();
		took = now_ns() - began;
	}
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	length_ns = atol(argv[1]) * UINT64_C(1000000);
	repeat(garbage);
	repeat(cyclic);
	repeat(unmapped);
	repeat(signals);
	repeat(threads);
	return 0;
}
