// SPDX-License-Identifier: GPL-2.0
/* Linked into a program, stops it before main() if $HOLD is set. */
#include <signal.h>
#include <stdlib.h>

static __attribute__((constructor)) void hold(void)
{
	if (getenv("HOLD"))
		raise(SIGSTOP);
}
