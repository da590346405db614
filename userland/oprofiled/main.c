// SPDX-License-Identifier: GPL-2.0
/* Counts equal stacks in the driver's stream, and keeps them as a session. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "modes.h"

int main(int argc, char **argv)
{
	struct options options;

	/* So that no file of ours is ever taken for standard input, output or error. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_RDONLY) != fd)
			return 1;
	}
	parse_options(argc, argv, &options);
	umask(022);
	return options.replay ? run_replay(&options) : run_daemon(&options);
}
