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
#include "helpers.h"
#include "modes.h"

#define HELPER_OPTION "--helper="

/* The cause is printed bare, for the script to put into a sentence. */
static int run_helper(const char *name, int count, char **arguments)
{
	struct op_error error;
	int result;

	if (!strcmp(name, "find") && count == 1)
		result = find_processes(arguments[0], &error);
	else if (!strcmp(name, "cpu-time") && count == 1)
		result = print_family_time(arguments[0], &error);
	else if (!strcmp(name, "check-output") && count == 1)
		result = check_output(arguments[0], &error);
	else if (!strcmp(name, "pack") && (count == 2 || count == 3))
		result = pack_sessions(arguments[0], arguments[1], arguments[2], &error);
	else
		op_die(HELPER_OPTION "%s is not one of operf's calls", name);
	if (result)
		fprintf(stderr, "%s\n", error.text);
	return !!result;
}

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
	if (argc > 1 && !strncmp(argv[1], HELPER_OPTION, strlen(HELPER_OPTION)))
		return run_helper(argv[1] + strlen(HELPER_OPTION), argc - 2, argv + 2);
	parse_options(argc, argv, &options);
	umask(022);
#ifdef M_MMAP_THRESHOLD
	/* Left to itself, glibc raises this, and then keeps the tables that a save has freed. */
	mallopt(M_MMAP_THRESHOLD, 32 << 10);
#endif
	return options.replay ? run_replay(&options) : run_daemon(&options);
}
