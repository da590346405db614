/* SPDX-License-Identifier: GPL-2.0 */
/* Work whose cost is known. */
#ifndef SPIN_H
#define SPIN_H

#include <stdint.h>
#include <sys/mman.h>
#include <time.h>

/* Neither inlined nor merged with a function of the same body. */
#define DISTINCT __attribute__((noipa))

static inline __attribute__((always_inline)) void spin(unsigned long turns)
{
	for (; turns; turns--)
		__asm__ volatile("");
}

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static inline void *map_anonymous(size_t size, int protection)
{
	/* cppcheck-suppress invalidFunctionArg */
	return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

#endif
