// SPDX-License-Identifier: GPL-2.0
/* service TICKS HANDLE PARSE COMPACT: fifty times a second, so many thousand turns in each function. */
#include <stdlib.h>

#include "spin.h"

#define TICK_NS 20000000

DISTINCT static void handle(unsigned long turns)
{
	spin(turns);
}

DISTINCT static void parse(unsigned long turns)
{
	spin(turns);
}

DISTINCT static void compact(unsigned long turns)
{
	spin(turns);
}

int main(int argc, char **argv)
{
	uint64_t next = now_ns();

	if (argc != 5)
		return 2;
	for (long tick = atol(argv[1]); tick > 0; tick--) {
		handle(1000 * atol(argv[2]));
		parse(1000 * atol(argv[3]));
		compact(1000 * atol(argv[4]));
		next += TICK_NS;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){ next / 1000000000, next % 1000000000 }, NULL);
	}
	return 0;
}
