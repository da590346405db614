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
#include "command_line.h"
#include "modes.h"
#include "session/session.h"

/* 0.5% of the CPU, less a fifth for what the budget cannot see, such as gzip. */
#define ROTATION_BUDGET 40

static void parse_options(char **words, struct options *options)
{
	default_settings(options);
	take_options(options, DAEMON, words);
	if (!options->replay && (options->root || options->image_path))
		op_die("--root and --image-path go with --replay");
	for_each_setting(setting) {
		if (options->replay && options->given[setting] &&
		    (*column(setting, DRIVER_FILE) || options->events.count || options->timeline ||
		     options->wall || options->rotate))
			op_die("--rotate, --timeline, --wall and the driver's settings do not go with --replay, which takes what the capture has");
	}
	if (options->disk_limit > OP_MAX_SESSION_BYTES)
		options->disk_limit = OP_MAX_SESSION_BYTES;
	if (options->rotate && options->cpu_budget == VALUE_ON)
		options->cpu_budget = ROTATION_BUDGET;
	if (options->rotate && options->disk_limit / 512 > options->keep)
		options->disk_limit = options->keep * 512;
	if (options->command)
		options->command = op_format("%.*s", OP_MAX_COMMAND_TEXT, options->command);
	options->timeline_seconds = options->timeline == VALUE_ON ? 0 : options->timeline;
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
	/* First, as the user's command inherits our files and umask. */
	if (argc > 3 && !strcmp(argv[1], "--helper") && !strcmp(argv[2], "adopt"))
		return run_as_subreaper(argv + 3);

	/* So that no file of ours is ever taken for standard input, output or error. */
	do
		fd = open("/", O_RDONLY);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
	umask(022);
	if (argc > 2 && !strcmp(argv[1], "--helper"))
		return run_helper(argv[2], argc - 3, argv + 3);
	parse_options(argv + 1, &options);
#ifdef M_MMAP_THRESHOLD
	/* Left to itself, glibc raises this, and then keeps the tables that a save has freed. */
	mallopt(M_MMAP_THRESHOLD, 32 << 10);
#endif
	return options.replay ? run_replay(&options) : run_daemon(&options);
}
