// SPDX-License-Identifier: GPL-2.0
/*
 * moments intruder   2 s of steady work, with 15 ms of other work whose times it prints
 * moments marks      a thread on each CPU works in turn, and marks where its phases begin and end
 * moments control    a 10 ms control loop, which asks for a snapshot when a logger makes it late
 */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "clock.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int done;

static void tell(const char *file, const char *text)
{
	int fd = open(file, O_WRONLY);

	if (write(fd, text, strlen(text)) < 0)
		perror(file);
	close(fd);
}

#define WORK(name, turns)                         \
	DISTINCT static void name(uint64_t until) \
	{                                         \
		while (now_ns() < until)          \
			spin(turns);              \
	}

WORK(steady, 20000)
WORK(intruder, 20001)
WORK(before_mark, 20002)
WORK(between_marks, 20003)
WORK(after_mark, 20004)
WORK(pid_step, 20005)
WORK(telemetry, 20006)
WORK(compact_log, 20007)

static void run_with_intruder(void)
{
	uint64_t began = now_ns(), from, to;

	steady(began + 1200 * MS);
	from = now_ns();
	intruder(from + 15 * MS);
	to = now_ns();
	steady(began + 2000 * MS);
	printf("%.6f-%.6f\n", from / 1e9, to / 1e9);
}

static void *mark_phases(void *cpu)
{
	cpu_set_t only;
	char text[32];

	CPU_ZERO(&only);
	CPU_SET((long)cpu, &only);
	sched_setaffinity(0, sizeof(only), &only);
	before_mark(now_ns() + 100 * MS);
	snprintf(text, sizeof(text), "begin %ld\n", (long)cpu);
	tell("/dev/oprofile/mark", text);
	between_marks(now_ns() + 100 * MS);
	snprintf(text, sizeof(text), "end %ld", (long)cpu);
	tell("/dev/oprofile/mark", text);
	after_mark(now_ns() + 100 * MS);
	return NULL;
}

static void mark_on_every_cpu(void)
{
	for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		pthread_join(start_thread(mark_phases, cpu), NULL);
}

static void *logger(void *unused)
{
	name_thread("logger");
	for (int round = 1; !done; round++) {
		usleep(10000);
		telemetry(now_ns() + MS);
		if (round != 250)
			continue;
		pthread_mutex_lock(&lock);
		compact_log(now_ns() + 25 * MS);
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

static void control(void)
{
	pthread_t thread = start_thread(logger, 0);
	uint64_t due = now_ns();
	int missed = 0;

	name_thread("control");
	for (int step = 0; step < 350; step++) {
		sleep_until(due += 10 * MS);
		pthread_mutex_lock(&lock);
		pid_step(now_ns() + MS / 3);
		pthread_mutex_unlock(&lock);
		if (now_ns() > due + 8 * MS && !missed++)
			tell("/dev/oprofile/snapshot", "late");
	}
	done = 1;
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "intruder"))
		run_with_intruder();
	else if (argc == 2 && !strcmp(argv[1], "marks"))
		mark_on_every_cpu();
	else if (argc == 2 && !strcmp(argv[1], "control"))
		control();
	else
		return 2;
	return 0;
}
