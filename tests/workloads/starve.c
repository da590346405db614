// SPDX-License-Identifier: GPL-2.0
/*
 * Loads, mounts and opens with the first allocation failing, then the second, and so on
 * until there are no more. Prints how many attempts at each were refused.
 */
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FS "/dev/oprofile"

static int fail_nth, module, buffer;

static bool load(void)
{
	return !syscall(SYS_finit_module, module, "", 0);
}

static bool unload(void)
{
	return !syscall(SYS_delete_module, "oprofile", O_NONBLOCK);
}

static bool attach(void)
{
	return !mount("nodev", FS, "oprofilefs", 0, NULL);
}

static bool detach(void)
{
	return !umount(FS);
}

static bool open_buffer(void)
{
	buffer = open(FS "/buffer", O_RDONLY);
	return buffer >= 0;
}

static bool close_buffer(void)
{
	return !close(buffer);
}

/* Leaves the thing done. */
static void starve(const char *name, bool (*attempt)(void), bool (*undo)(void))
{
	char left[16] = "0";
	int refused = 0;

	for (int nth = 1; *left == '0'; nth++) {
		bool done;

		dprintf(fail_nth, "%d", nth);
		done = attempt();
		if (pread(fail_nth, left, sizeof(left), 0) < 1 || pwrite(fail_nth, "0", 1, 0) != 1)
			err(1, "fail-nth");
		refused += !done;
		if (done && !undo())
			err(1, "undoing %s after failure %d", name, nth);
	}
	if (!attempt())
		err(1, "%s", name);
	printf("%s %d\n", name, refused);
}

int main(void)
{
	const char *path = getenv("OPROFILE_KO");

	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	module = path ? open(path, O_RDONLY) : -1;
	if (fail_nth < 0 || module < 0)
		err(1, "open");
	starve("load", load, unload);
	starve("mount", attach, detach);
	starve("open", open_buffer, close_buffer);
	return !(close_buffer() && detach() && unload());
}
