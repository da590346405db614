// SPDX-License-Identifier: GPL-2.0
/* uring MS: sleeps beside io_uring's polling thread, which has no user side and sleeps too. */
#include <err.h>
#include <linux/io_uring.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"

int main(int argc, char **argv)
{
	struct io_uring_params parameters = { .flags = IORING_SETUP_SQPOLL, .sq_thread_idle = 1 };

	if (argc != 2)
		return 2;
	if (syscall(SYS_io_uring_setup, 1, &parameters) < 0)
		err(1, "io_uring_setup");
	sleep_until(now_ns() + atol(argv[1]) * MS);
	return 0;
}
