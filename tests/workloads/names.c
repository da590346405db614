// SPDX-License-Identifier: GPL-2.0
/* names MILLISECONDS: half in a thread "alpha", 30% in "beta", which then renames itself twice. */
#include <stdlib.h>

#include "clock.h"

static uint64_t began, tenth;

static void *alpha(void *unused)
{
	name_thread("alpha");
	spin_until(began + 5 * tenth);
	return unused;
}

static void *beta(void *unused)
{
	name_thread("beta");
	spin_until(began + 8 * tenth);
	name_thread("renamed");
	spin_until(began + 9 * tenth);
	name_thread("<b>\033[2J\"\n");
	spin_until(began + 10 * tenth);
	return unused;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	began = now_ns();
	tenth = atol(argv[1]) * MS / 10;
	pthread_join(start_thread(alpha, 0), NULL);
	pthread_join(start_thread(beta, 0), NULL);
	return 0;
}
