// SPDX-License-Identifier: GPL-2.0
/*
 * misses SLICE_NS SLICES FUNCTIONS: gives each slice of the clock to the next of the first so many
 * functions below, and prints how many thousand instructions they ran, and in how many ns.
 * It needs the test build known-misses, and a profile or count to have been started.
 */
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"

#define L1D_CACHE_REFILL 0x03
#define L1D_TLB_REFILL 0x05
#define BR_MIS_PRED 0x10
#define L2D_CACHE_REFILL 0x17

#define SPARE_COUNTER 5
#define INSTRUCTIONS_COUNTER 2
/* A block is so many thousand instructions, of which about so many are outside its loops. */
#define THOUSANDS 4
#define BLOCK_OVERHEAD 40
#define BLOCKS 5

#if defined(__aarch64__)
#define READ "msr pmselr_el0, %1\nmrs %0, pmxevcntr_el0"
#define INCREMENT "msr pmswinc_el0, %1"
#elif defined(__arm__)
#define READ "mcr p15, 0, %1, c9, c12, 5\nmrc p15, 0, %0, c9, c13, 2"
#define INCREMENT "mcr p15, 0, %1, c9, c12, 4"
#else
#define READ ""
#define INCREMENT ""
#endif

#define INLINE static inline __attribute__((always_inline))
#define LOOP(body, turns, operand)                                     \
	do {                                                           \
		unsigned long left = (turns);                          \
		__asm__ volatile("1:" body "\nsubs %0, %0, #1\nbne 1b" \
				 : "+r"(left)                          \
				 : "r"(operand)                        \
				 : "cc");                              \
	} while (0)

INLINE unsigned long read_counter(unsigned long counter)
{
	unsigned long value;

	__asm__ volatile(READ : "=r"(value) : "r"(counter));
	return value;
}

/* Takes three instructions for each, whether or not the event has a counter just now. */
INLINE void miss(unsigned long events, unsigned int event, unsigned long count)
{
	unsigned long mask = ((events & 0xff) == event) | ((events >> 8 & 0xff) == event) << 1 |
			     ((events >> 16 & 0xff) == event) << 2;

	if (mask)
		LOOP(INCREMENT, count, mask);
	else
		LOOP("nop", count, mask);
}

/* Rates are for 1,000 instructions. */
INLINE void work(unsigned int event, unsigned int rate, unsigned int other, unsigned int other_rate)
{
	for (int block = 0; block < BLOCKS; block++) {
		unsigned long events = read_counter(SPARE_COUNTER);

		miss(events, event, THOUSANDS * rate);
		miss(events, other, THOUSANDS * other_rate);
		LOOP("", (THOUSANDS * (1000 - 3 * (rate + other_rate)) - BLOCK_OVERHEAD) / 2, 0);
	}
	/* QEMU notices that a count of instructions has overflowed only when it is next read. */
	read_counter(INSTRUCTIONS_COUNTER);
}

DISTINCT static void chase(void)
{
	work(L2D_CACHE_REFILL, 41, L1D_CACHE_REFILL, 45);
}

DISTINCT static void guess(void)
{
	work(BR_MIS_PRED, 30, L1D_CACHE_REFILL, 2);
}

DISTINCT static void stride(void)
{
	work(L1D_TLB_REFILL, 32, L2D_CACHE_REFILL, 1);
}

DISTINCT static void sum(void)
{
	work(L1D_CACHE_REFILL, 3, BR_MIS_PRED, 1);
}

int main(int argc, char **argv)
{
	static void (*const functions[])(void) = { chase, guess, stride, sum };
	uint64_t began = now_ns(), end = began, calls = 0;

	if (argc != 4)
		return 2;
	for (int slice = 0; slice < atoi(argv[2]); slice++) {
		void (*function)(void) = functions[slice % atoi(argv[3]) % 4];

		for (end += atoi(argv[1]); now_ns() < end; calls++)
			function();
	}
	printf("%llu %llu\n", (unsigned long long)calls * BLOCKS * THOUSANDS,
	       (unsigned long long)(now_ns() - began));
	return 0;
}
