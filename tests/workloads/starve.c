// SPDX-License-Identifier: GPL-2.0
/*
 * Loads, mounts and opens with the first allocation failing, then the second, and so on
 * until there are no more. Prints how many attempts at each were refused.
 */
#include <stdio.h>

#include "driver.h"

static int fail_nth;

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

/* Each source claims its counters as the buffer opens. */
static void starve_opening(const char *source)
{
	if (!put(FS "/source", source))
		err(1, "choosing %s", source);
	starve(source, open_buffer, close_buffer);
	if (!close_buffer())
		err(1, "closing");
}

int main(void)
{
	find_module();
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	if (fail_nth < 0)
		err(1, "fail-nth");
	starve("load", load, unload);
	starve("mount", attach, detach);
	starve_opening("auto");
	starve_opening("pmu");
	starve_opening("perf");
	return !(detach() && unload());
}
