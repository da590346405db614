// SPDX-License-Identifier: GPL-2.0
/*
 * chain ROUNDS [DEPTH]: calls main, descend DEPTH times, library_enter, library_inner,
 * callback, roomy and leaf. Each does so little that prologues, epilogues and the PLT
 * get a good part of the samples.
 */
#include <stdlib.h>

#include "chain.h"

static volatile unsigned int sink;

FRAME static unsigned int leaf(unsigned int value)
{
	for (int i = 0; i < 12; i++)
		sink += value;
	return value + 1;
}

/* Its frame has a size that no table can give from the stack pointer. */
FRAME OTHER_SET static unsigned int roomy(unsigned int value)
{
	volatile unsigned int room[value % 8 + 40];

	room[0] = value;
	return leaf(room[0]) ^ room[0];
}

static inline __attribute__((always_inline)) unsigned int folded_in(unsigned int value)
{
	return roomy(value) * value;
}

FRAME static unsigned int callback(unsigned int value)
{
	/* An early return lets the compiler put off the prologue. */
	if (value % 16 == 0)
		return sink;
	return folded_in(value) + sink;
}

FRAME OTHER_SET static unsigned int descend(unsigned int depth, unsigned int value)
{
	value = depth > 1 ? descend(depth - 1, value) : library_enter(callback, value);
	sink = value;
	return value;
}

int main(int argc, char **argv)
{
	unsigned int rounds = atoi(argv[1]), depth = argc > 2 ? atoi(argv[2]) : 4;

	for (unsigned int i = 0; i < rounds; i++)
		sink += descend(depth, i);
	return 0;
}
