// SPDX-License-Identifier: GPL-2.0
#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t held, original_mask;

void hold_signals(void)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };

	sigemptyset(&held);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		struct sigaction action;

		/* Blocked, even an ignored signal would reach us, and nohup would not work. */
		sigaction(endings[i], NULL, &action);
		if (action.sa_handler != SIG_IGN)
			sigaddset(&held, endings[i]);
	}
	sigprocmask(SIG_BLOCK, &held, &original_mask);
	/* Were it ignored, the command's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
}

static void __attribute__((noreturn)) run_when_released(char **argv, int release, int failure)
{
	int cause;
	char go;

	sigprocmask(SIG_SETMASK, &original_mask, NULL);
	if (read(release, &go, 1) == 1) {
		execvp(argv[0], argv);
		cause = errno;
		op_write_all(failure, &cause, sizeof(cause));
	}
	_exit(1);
}

void prepare_command(struct command *command, char **argv)
{
	int release[2], failure[2];

	*command = (struct command){ .argv = argv };
	if (!argv)
		return;
	if (pipe2(release, O_CLOEXEC) || pipe2(failure, O_CLOEXEC))
		op_die("cannot start the command: %s", strerror(errno));
	command->pid = fork();
	if (command->pid < 0)
		op_die("cannot start the command: %s", strerror(errno));
	if (!command->pid) {
		close(release[1]);
		run_when_released(argv, release[0], failure[1]);
	}
	close(release[0]);
	close(failure[1]);
	command->release = release[1];
	command->failure = failure[0];
}

void release_command(struct command *command)
{
	int cause;

	if (!command->argv)
		return;
	op_close_and_return(command->release, op_write_all(command->release, "", 1));
	/* An exec that works closes the pipe. */
	if (op_close_and_return(command->failure, read(command->failure, &cause, sizeof(cause))) <=
	    0)
		return;
	fprintf(stderr, "ocount: cannot run %s: %s\n", op_printable(command->argv[0]),
		strerror(cause));
	exit(cause == ENOENT ? 127 : 126);
}

static double seconds_of(struct timeval time)
{
	return time.tv_sec + time.tv_usec / 1e6;
}

static bool reap(struct command *command)
{
	struct rusage usage;
	int status;

	if (!command->pid || wait4(command->pid, &status, WNOHANG, &usage) <= 0)
		return false;
	command->pid = 0;
	command->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	command->cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
	return true;
}

int wait_a_while(struct command *command, unsigned int milliseconds)
{
	const struct timespec timeout = { milliseconds / 1000, milliseconds % 1000 * 1000000 };
	sigset_t awaited = held;
	siginfo_t info;
	int caught = 0;

	/* Only here, since the shell that runs opcontrol inherits our mask. */
	sigaddset(&awaited, SIGCHLD);
	sigprocmask(SIG_BLOCK, &awaited, NULL);
	if (!reap(command))
		caught = sigtimedwait(&awaited, &info, &timeout);
	sigprocmask(SIG_SETMASK, &held, NULL);
	reap(command);
	if (caught <= 0 || caught == SIGCHLD)
		return 0;
	if (command->pid && info.si_code != SI_KERNEL)
		kill(command->pid, caught);
	return caught;
}
