// SPDX-License-Identifier: GPL-2.0
/* backdate FILE: gives it a change time of exactly 1,000 s, by setting the system's clock. */
#include <sys/stat.h>
#include <time.h>

int main(int argc, char **argv)
{
	const struct timespec when = { .tv_sec = 1000 };
	struct stat status;

	/* A tick may come in between. */
	for (int tries = 0; argc == 2 && tries < 100; tries++) {
		if (clock_settime(CLOCK_REALTIME, &when) || chmod(argv[1], 0755) ||
		    stat(argv[1], &status))
			return 1;
		if (status.st_ctim.tv_sec == when.tv_sec && !status.st_ctim.tv_nsec)
			return 0;
	}
	return 1;
}
