// SPDX-License-Identifier: GPL-2.0
/* operf --paused ./region: only wanted() is profiled. */
#include <fcntl.h>
#include <unistd.h>

/* Does nothing when no profiler is waiting. */
static int profile(int on)
{
	int fd = open("/dev/oprofile/enable", O_WRONLY | O_CLOEXEC);
	int done = fd >= 0 && write(fd, on ? "1" : "0", 1) == 1;

	if (fd >= 0)
		close(fd);
	return done;
}

static volatile unsigned long total;

static __attribute__((noinline)) void unwanted(void)
{
	for (long i = 0; i < 10000000; i++)
		total += i;
}

static __attribute__((noinline)) void wanted(void)
{
	for (long i = 0; i < 10000000; i++)
		total ^= i;
}

int main(void)
{
	unwanted();
	profile(1);
	wanted();
	profile(0);
	unwanted();
	return 0;
}
