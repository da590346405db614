/* SPDX-License-Identifier: GPL-2.0 */
/* Work and sleep that end at a set time of CLOCK_MONOTONIC, however they are interrupted. */
#ifndef WORKLOADS_CLOCK_H
#define WORKLOADS_CLOCK_H

#include <pthread.h>
#include <sys/prctl.h>

#include "spin.h"

#define MS UINT64_C(1000000)

static inline __attribute__((always_inline)) void spin_until(uint64_t ns)
{
	while (now_ns() < ns)
		spin(20000);
}

static inline __attribute__((always_inline)) void sleep_until(uint64_t ns)
{
	struct timespec until = { ns / 1000000000, ns % 1000000000 };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL))
		;
}

static inline void name_thread(const char *name)
{
	prctl(PR_SET_NAME, name);
}

static inline pthread_t start_thread(void *(*function)(void *), long argument)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	if (pthread_create(&thread, &small, function, (void *)argument))
		__builtin_trap();
	pthread_attr_destroy(&small);
	return thread;
}

#endif
