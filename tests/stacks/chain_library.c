// SPDX-License-Identifier: GPL-2.0
#include "chain.h"

/* These call a library for floating point, which would add to the chain. */
#if defined(__mips16) || defined(__mips_soft_float)
typedef int number;
#else
typedef double number;
#endif

static volatile number scale = 1.5;

/* Keeps a floating-point register and a fixed array across its call. */
FRAME static unsigned int library_inner(step_fn *step, unsigned int value)
{
	volatile unsigned int room[100];
	number kept = scale;

	room[value % 100] = value;
	return (unsigned int)(kept * (step(value) & 0xff)) + room[value % 100];
}

FRAME unsigned int library_enter(step_fn *step, unsigned int value)
{
	return library_inner(step, value) ^ value;
}
