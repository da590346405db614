// SPDX-License-Identifier: GPL-2.0
/* Counts equal stacks in the driver's stream, and keeps them as a session. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../ocount/ocount.h"
#include "../ophelp/ophelp.h"
#include "modes.h"

int main(int argc, char **argv)
{
	static struct options options;
	int fd;

	/* ophelp and ocount are links to this file, so that a board holds the event tables once. */
	if (!strcmp(program_invocation_short_name, "ophelp"))
		return ophelp_main(argc, argv);
	if (!strcmp(program_invocation_short_name, "ocount"))
		return ocount_main(argc, argv);

	/* So that no file of ours is ever taken for standard input, output or error. */
	do
		fd = open("/", O_RDONLY);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
	parse_options(argc, argv, &options);
	umask(022);
#ifdef M_MMAP_THRESHOLD
	/* Left to itself, glibc raises this, and then keeps the tables that a save has freed. */
	mallopt(M_MMAP_THRESHOLD, 32 << 10);
#endif
	return options.replay ? run_replay(&options) : run_daemon(&options);
}
