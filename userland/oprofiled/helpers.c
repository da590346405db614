// SPDX-License-Identifier: GPL-2.0
/* "oprofiled --helper NAME WORD...": what a shell does badly. oprofiled(1) describes each. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "command_line.h"
#include "modes.h"
#include "pack.h"
#include "processes.h"
#include "state.h"

#define OPERF_FAILED 125

/* Descendants take a scan of /proc to find, which is skipped if @was_alone. */
static int print_cpu_time(int pid, uint64_t born, bool was_alone)
{
	struct process process;
	size_t family;

	if (!read_process(pid, &process) || process.born != born)
		return 1;
	family = was_alone ? 1 : family_time(pid, &process.cpu_time);
	printf("%" PRIu64 " %zu\n", process.cpu_time, family);
	return process.has_ended;
}

static enum origin script_named(char *name)
{
	program_invocation_short_name = name;
	return strcmp(name, "operf") ? OPCONTROL : OPERF;
}

int run_as_subreaper(char **command)
{
	if (!prctl(PR_SET_CHILD_SUBREAPER, 1UL))
		execvp(command[0], command);
	fprintf(stderr, "operf: cannot run %s as a subreaper: %s\n", command[0], strerror(errno));
	return OPERF_FAILED;
}

int run_helper(const char *name, int count, char **words)
{
	struct op_error error;

	/* So that what goes to standard output and to standard error stays in order. */
	setvbuf(stdout, NULL, _IOLBF, 0);
	if (!strcmp(name, "getopt") && count >= 2) {
		print_long_options(script_named(words[0]), words[1], words + 2);
	} else if (!strcmp(name, "help") && count == 1) {
		print_help(script_named(words[0]));
	} else if (!strcmp(name, "is-root")) {
		return !!geteuid();
	} else if (!strcmp(name, "lock") && count == 3) {
		int holder = take_lock(words[0], atoi(words[1]), atoi(words[2]));

		if (holder)
			printf("%d\n", holder);
	} else if (!strcmp(name, "unlock") && count == 1) {
		remove_locks(atoi(words[0]));
	} else if (!strcmp(name, "await-exit") && count == 2) {
		return !await_exit(atoi(words[0]), atoi(words[1]));
	} else if (!strcmp(name, "find") && count == 2) {
		struct process process;

		script_named("operf");
		process = find_process(words[0], atoi(words[1]));
		printf("%d %" PRIu64 "\n", process.pid, process.born);
	} else if (!strcmp(name, "cpu-time") && count == 3) {
		return print_cpu_time(atoi(words[0]), strtoull(words[1], NULL, 10),
				      atoi(words[2]) == 1);
	} else if (!strcmp(name, "check-output") && count == 1) {
		if (check_output(words[0], &error))
			op_refuse("%s", error.text);
	} else if (!strcmp(name, "pack") && count >= 2) {
		if (pack_sessions(words[0], words[1], words[2], &error))
			op_refuse("%s", error.text);
	} else if (!strcmp(name, "cause-of-death") && count == 1) {
		const char *cause = cause_of_death(words[0]);

		return !cause || puts(cause) < 0;
	} else {
		return run_control_helper(name, words);
	}
	return 0;
}
