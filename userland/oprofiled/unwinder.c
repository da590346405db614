// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "unwinder.h"

#define PROGRAM "opunwind"

static char *program_in(const char *directory, int length)
{
	char *path = op_format("%.*s/" PROGRAM, length, directory);

	if (*directory == '/' && length && !access(path, X_OK))
		return path;
	free(path);
	return NULL;
}

/* In $OPDIR, beside this program, or on PATH, as opcontrol looks for it. */
static char *find_unwinder(void)
{
	const char *directory = getenv("OPDIR");
	char *path = directory ? program_in(directory, strlen(directory)) : NULL;
	char self[PATH_MAX] = "";

	if (!path && readlink("/proc/self/exe", self, sizeof(self) - 1) > 0 && *self == '/')
		path = program_in(self, strrchr(self, '/') - self);
	for (directory = getenv("PATH"); !path && directory && *directory;) {
		int length = strcspn(directory, ":");

		path = program_in(directory, length);
		directory += length + !!directory[length];
	}
	return path;
}

static void run_unwinder(const char *path, int stream, int output, const struct options *options)
{
	char *arguments[4] = { PROGRAM }, **next = arguments + 1;
	sigset_t none;

	if (options->root)
		*next++ = op_format("--root=%s", options->root);
	if (options->image_path)
		*next++ = op_format("--image-path=%s", options->image_path);
	/* It holds the buffer open, so it must not outlive us; but it ends when we say. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGINT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (dup2(stream, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0)
		execv(path, arguments);
	op_warn("cannot run %s: %s", path, strerror(errno));
	_exit(1);
}

int start_unwinder(int stream, const struct options *options, pid_t *pid)
{
	char *path = find_unwinder();
	int ends[2];

	if (!path)
		return -1;
	if (pipe2(ends, O_CLOEXEC))
		op_die("cannot make a pipe for " PROGRAM ": %s", strerror(errno));
	*pid = fork();
	if (*pid < 0)
		op_die("cannot start " PROGRAM ": %s", strerror(errno));
	if (!*pid)
		run_unwinder(path, stream, ends[1], options);
	close(ends[1]);
	free(path);
	return ends[0];
}
