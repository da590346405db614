// SPDX-License-Identifier: GPL-2.0
/* split [MILLISECONDS]: spends 60, 30 and 10% of its time in three functions, and prints its ns. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"

#define TURNS 50000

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

int main(int argc, char **argv)
{
	uint64_t began = now_ns(), length = (argc > 1 ? atol(argv[1]) : 500) * UINT64_C(1000000);

	do {
		sixty();
		thirty();
		ten();
	} while (now_ns() - began < length);
	printf("%" PRIu64 "\n", now_ns() - began);
	return 0;
}
