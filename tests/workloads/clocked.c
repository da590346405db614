// SPDX-License-Identifier: GPL-2.0
/*
 * clocked MILLISECONDS: runs 60, 30 and 10% of its instructions in three functions, and prints
 * the ns that each took. On the host's clock, equal loops need not run at equal speeds.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"

/* Long, so that reading the clock is a negligible part of a call. */
#define TURNS 1000000

DISTINCT static void sixty(void)
{
	spin(6 * TURNS);
}

DISTINCT static void thirty(void)
{
	spin(3 * TURNS);
}

DISTINCT static void ten(void)
{
	spin(TURNS);
}

static uint64_t ns_in(void (*function)(void))
{
	uint64_t began = now_ns();

	function();
	return now_ns() - began;
}

int main(int argc, char **argv)
{
	uint64_t in_sixty = 0, in_thirty = 0, in_ten = 0;

	if (argc != 2)
		return 2;
	do {
		in_sixty += ns_in(sixty);
		in_thirty += ns_in(thirty);
		in_ten += ns_in(ten);
	} while (in_sixty + in_thirty + in_ten < atol(argv[1]) * UINT64_C(1000000));
	printf("%" PRIu64 " sixty\n%" PRIu64 " thirty\n%" PRIu64 " ten\n", in_sixty, in_thirty,
	       in_ten);
	return 0;
}
