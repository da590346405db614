// SPDX-License-Identifier: GPL-2.0
/*
 * manystacks MILLISECONDS [MEGABYTES]: never has the same stack twice, like a parser or an
 * interpreter. It first fills so much memory, and keeps it.
 */
#include <stdlib.h>
#include <string.h>

#include "spin.h"

#define DEPTH 50

static void (*const steps[4])(int);
static unsigned int seed = 1;
static char *volatile ballast;

#define STEP(name, number)                            \
	DISTINCT static void name(int depth)          \
	{                                             \
		seed = seed * 1664525 + 1013904223;   \
		if (depth)                            \
			steps[seed >> 30](depth - 1); \
		spin(depth ? number : 2000);          \
	}

STEP(north, 1)
STEP(east, 2)
STEP(south, 3)
STEP(west, 4)

static void (*const steps[4])(int) = { north, east, south, west };

int main(int argc, char **argv)
{
	size_t bytes = argc > 2 ? (size_t)atoi(argv[2]) << 20 : 0;
	uint64_t until;

	if (argc < 2 || (bytes && !(ballast = malloc(bytes))))
		return 2;
	if (bytes)
		memset(ballast, 1, bytes);
	until = now_ns() + atol(argv[1]) * UINT64_C(1000000);
	seed = until;
	while (now_ns() < until)
		north(DEPTH);
	return 0;
}
