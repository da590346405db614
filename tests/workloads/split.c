// SPDX-License-Identifier: GPL-2.0
/*
 * split [MILLISECONDS [SCALE]]: spends 60, 30 and 10% of its time in three functions, and
 * prints its ns. A round of the three takes SCALE million instructions.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"

static unsigned long turns = 50000;

DISTINCT static void sixty(void)
{
	spin(6 * turns);
}

DISTINCT static void thirty(void)
{
	spin(3 * turns);
}

DISTINCT static void ten(void)
{
	spin(turns);
}

int main(int argc, char **argv)
{
	uint64_t began = now_ns(), length = (argc > 1 ? atol(argv[1]) : 500) * UINT64_C(1000000);

	if (argc > 2)
		turns *= atol(argv[2]);
	do {
		sixty();
		thirty();
		ten();
	} while (now_ns() - began < length);
	printf("%" PRIu64 "\n", now_ns() - began);
	return 0;
}
