// SPDX-License-Identifier: GPL-2.0
/*
 * punctual TIMES PRIORITY...: starts sampling, asks for a dump and a snapshot TIMES over, and stops.
 * Meanwhile a SCHED_FIFO thread at each priority keeps waking. Prints each priority, its latest
 * wake-up in nanoseconds, and the second at which that came.
 */
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>

#include "clock.h"
#include "driver.h"

#define MAX_WAKERS 8

static struct waker {
	pthread_t thread;
	int priority;
	uint64_t worst;
	uint64_t worst_at;
} wakers[MAX_WAKERS];

static pthread_barrier_t all_are_realtime;
static volatile bool is_over;

/*
 * The first wakes so often that no long delay can fall between two wake-ups. Each of the others
 * has its own pace, so that they seldom wait for one another.
 */
static uint64_t pause_ns(long number)
{
	return number ? 307000 + 13000 * number : 47000;
}

static void *wake_often(void *number)
{
	struct waker *waker = &wakers[(long)number];
	struct sched_param priority = { .sched_priority = waker->priority };

	if (sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "SCHED_FIFO");
	pthread_barrier_wait(&all_are_realtime);
	while (!is_over) {
		uint64_t due = now_ns() + pause_ns((long)number), late;

		sleep_until(due);
		late = now_ns() - due;
		if (late > waker->worst) {
			waker->worst = late;
			waker->worst_at = due;
		}
	}
	return NULL;
}

static void dump(void)
{
	char status[8] = "";
	int fd = put(FS "/dump", "1") ? open(FS "/dump_wait", O_RDONLY) : -1;

	if (fd < 0 || read(fd, status, sizeof(status) - 1) < 0 || strcmp(status, "0\n"))
		errx(1, "the dump failed: %s", status);
	close(fd);
}

int main(int argc, char **argv)
{
	long count = argc - 2;

	if (count < 1 || count > MAX_WAKERS)
		return 2;
	/*
	 * Commands that have just exited leave RCU callbacks. PREEMPT_RT runs those at priority 1,
	 * for over 100,000 instructions at a time, with or without a profiler.
	 */
	sleep_until(now_ns() + 100 * MS);
	pthread_barrier_init(&all_are_realtime, NULL, count + 1);
	for (long i = 0; i < count; i++) {
		wakers[i].priority = atoi(argv[i + 2]);
		wakers[i].thread = start_thread(wake_often, i);
	}
	/* Until they are real-time, the sampler's first round would keep them from starting. */
	pthread_barrier_wait(&all_are_realtime);
	if (!start())
		err(1, "enable");
	for (int left = atoi(argv[1]); left; left--) {
		sleep_until(now_ns() + 1000 * MS);
		dump();
		sleep_until(now_ns() + 1000 * MS);
		if (!put(FS "/snapshot", "late"))
			err(1, "snapshot");
	}
	/* Stop while the last snapshot is being written. */
	sleep_until(now_ns() + 100 * MS);
	if (!put(FS "/enable", "0"))
		err(1, "enable");
	dump();
	is_over = true;
	for (struct waker *waker = wakers; waker < wakers + count; waker++) {
		pthread_join(waker->thread, NULL);
		printf("%d %" PRIu64 " %.6f\n", waker->priority, waker->worst,
		       waker->worst_at / 1e9);
	}
	return 0;
}
