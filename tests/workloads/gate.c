// SPDX-License-Identifier: GPL-2.0
/* gate PARSE SEND: two functions that loop so many times each. */
#include <stdlib.h>

static volatile unsigned long sink;

static __attribute__((noipa)) void parse(long count)
{
	for (long i = 0; i < count; i++)
		sink += i;
}

static __attribute__((noipa)) void send_(long count)
{
	for (long i = 0; i < count; i++)
		sink ^= i;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 1;
	parse(atol(argv[1]));
	send_(atol(argv[2]));
	return 0;
}
