// SPDX-License-Identifier: GPL-2.0
/*
 * waits shares MS IDLE     "worker" computes 20%, sleeps 50% and waits for a lock 30% of the time
 * waits rivals MS          two threads want the CPU all the time
 * waits apart MS           the same two, on CPUs 0 and 1
 * waits late MS IDLE       "late" sleeps for the first 40% of the time, and computes for the rest
 * waits churn MS           threads start, block in one of two known ways, and exit, at top rate
 * waits crowd MS IDLE      ten threads each wake every 5 ms
 * IDLE more threads sleep throughout.
 */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clock.h"

#define CYCLE (100 * MS)
#define CROWD 10
#define CHURNERS 4

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t began, length;
/* Keeps a last call from becoming a jump. */
static volatile int returned;

DISTINCT static void compute(uint64_t until)
{
	spin_until(until);
}

DISTINCT static void nap(uint64_t until)
{
	sleep_until(until);
	returned = 1;
}

DISTINCT static void take_lock(void)
{
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
	returned = 2;
}

DISTINCT static void *worker(void *unused)
{
	name_thread("worker");
	for (uint64_t cycle = began; cycle < began + length; cycle += CYCLE) {
		compute(cycle + CYCLE * 2 / 10);
		nap(cycle + CYCLE * 7 / 10);
		take_lock();
	}
	return unused;
}

static void hold_lock_in_turn(void)
{
	for (uint64_t cycle = began; cycle < began + length; cycle += CYCLE) {
		sleep_until(cycle + CYCLE / 2);
		pthread_mutex_lock(&lock);
		sleep_until(cycle + CYCLE);
		pthread_mutex_unlock(&lock);
	}
}

DISTINCT static void *idler(void *unused)
{
	name_thread("idler");
	for (;;)
		pause();
	return unused;
}

DISTINCT static void *rival(void *second)
{
	name_thread(second ? "second" : "first");
	compute(began + length);
	return NULL;
}

static void *rival_apart(void *cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET((long)cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		abort();
	return rival(cpu);
}

DISTINCT static void *late_starter(void *unused)
{
	name_thread("late");
	nap(began + length * 4 / 10);
	compute(began + length);
	return unused;
}

DISTINCT static void *brief_sleeper(void *unused)
{
	nap(now_ns() + MS / 2);
	returned = 3;
	return unused;
}

DISTINCT static void *brief_worker(void *unused)
{
	compute(now_ns() + MS / 2);
	returned = 4;
	return unused;
}

DISTINCT static void *churner(void *unused)
{
	while (now_ns() < began + length) {
		pthread_t sleeper = start_thread(brief_sleeper, 0);

		pthread_join(start_thread(brief_worker, 0), NULL);
		pthread_join(sleeper, NULL);
	}
	return unused;
}

DISTINCT static void *ticker(void *number)
{
	name_thread("ticker");
	for (uint64_t at = began + (long)number * MS / 2; at < began + length; at += 5 * MS)
		nap(at);
	return NULL;
}

static void run_threads(void *(*function)(void *), long count)
{
	pthread_t threads[CROWD] = { 0 };

	for (long i = 0; i < count; i++)
		threads[i] = start_thread(function, i);
	if (function == worker)
		hold_lock_in_turn();
	while (count--)
		pthread_join(threads[count], NULL);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	for (int idle = argc > 3 ? atoi(argv[3]) : 0; idle; idle--)
		start_thread(idler, 0);
	length = atol(argv[2]) * MS;
	began = now_ns();
	if (!strcmp(argv[1], "shares"))
		run_threads(worker, 1);
	else if (!strcmp(argv[1], "rivals"))
		run_threads(rival, 2);
	else if (!strcmp(argv[1], "apart"))
		run_threads(rival_apart, 2);
	else if (!strcmp(argv[1], "late"))
		run_threads(late_starter, 1);
	else if (!strcmp(argv[1], "churn"))
		run_threads(churner, CHURNERS);
	else if (!strcmp(argv[1], "crowd"))
		run_threads(ticker, CROWD);
	else
		return 2;
	return 0;
}
