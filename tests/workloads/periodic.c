// SPDX-License-Identifier: GPL-2.0
/* periodic MILLISECONDS PHASE: in each millisecond, tenth number PHASE goes to brief(). */
#include <stdlib.h>

#include "spin.h"

#define TENTH_NS 100000

/* Nearly all of the time is spent here, and not in reading the clock. */
static inline __attribute__((always_inline)) void spin_until(uint64_t deadline)
{
	for (uint64_t now; (now = now_ns()) < deadline;)
		spin((deadline - now) / 64);
}

DISTINCT static void brief(uint64_t deadline)
{
	spin_until(deadline);
}

/* A tenth at a time, so that reading the clock takes the same part of it as of brief(). */
DISTINCT static void rest(uint64_t deadline)
{
	for (int tenths = 8; tenths >= 0; tenths--)
		spin_until(deadline - tenths * TENTH_NS);
}

int main(int argc, char **argv)
{
	uint64_t at = now_ns() / (10 * TENTH_NS) * (10 * TENTH_NS);

	if (argc != 3)
		return 2;
	/* The kernel's tick then falls within a tenth, and delays the start of none. */
	at += atoi(argv[2]) * TENTH_NS + TENTH_NS * 3 / 4;
	for (int left = atoi(argv[1]); left > 0; left--) {
		rest(at += 9 * TENTH_NS);
		brief(at += TENTH_NS);
	}
	return 0;
}
