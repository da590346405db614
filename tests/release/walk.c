// SPDX-License-Identifier: GPL-2.0
/*
 * Stands for every program in a release's manual, so it has the names and marks that those use.
 * walk            works, marks its frames, and sleeps
 * walk snapshot   then asks for a snapshot
 * walk linger     then works now and then for 15 s
 */
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static volatile long sink;

static void tell(const char *file, const char *text)
{
	int fd = open(file, O_WRONLY);

	sink = write(fd, text, strlen(text));
	close(fd);
}

static __attribute__((noipa)) void sixty(long turns)
{
	while (turns--)
		sink++;
}

static __attribute__((noipa)) void shade(const char *mark)
{
	tell("/dev/oprofile/mark", mark);
	sixty(1000000);
	sink++;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (strcmp(mode, "linger"))
		prctl(PR_SET_NAME, "worker");
	shade("frame 41");
	shade("frame 42");
	usleep(50000);
	shade("late");
	if (!strcmp(mode, "snapshot"))
		tell("/dev/oprofile/snapshot", "late");
	for (int i = 0; !strcmp(mode, "linger") && i < 30; i++) {
		sixty(100000);
		usleep(500000);
	}
	return 0;
}
