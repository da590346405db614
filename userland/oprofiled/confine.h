/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROFILED_CONFINE_H
#define OPROFILED_CONFINE_H

#include <signal.h>
#include <unistd.h>

/* Above any that the daemon has open. */
#define MAX_FD 255

/* For a child that reads users' files. It must hold nothing of root's, nor the driver if it hangs. */
static inline void confine_child(int kept_fd, unsigned int seconds)
{
	for (int fd = 0; fd <= MAX_FD; fd++) {
		if (fd != kept_fd)
			close(fd);
	}
	signal(SIGALRM, SIG_DFL);
	alarm(seconds);
}

#endif
