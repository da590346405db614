/* SPDX-License-Identifier: GPL-2.0 */
/* Running the command, and waiting for whatever ends the counting. */
#ifndef OCOUNT_COMMAND_H
#define OCOUNT_COMMAND_H

#include <sys/types.h>

#include "base/base.h"

struct command {
	char **argv;
	/* 0 if there is none, or once it has ended. */
	pid_t pid;
	/* Pipes to the child, and from it. */
	int release;
	int failure;
	/* Once it has ended: as a shell gives it, and the CPU time of it and its children. */
	int status;
	double cpu_seconds;
};

/* From now on, the signals that would end this program reach only wait_a_while(). */
void hold_signals(void);

/* Forks. The child waits for release_command(), and ends if this program does first. */
void prepare_command(struct command *command, char **argv);
/* If the command cannot be run, ends this program as a shell would, with 126 or 127. */
void release_command(struct command *command);

/*
 * Returns early if the command ends or a signal comes. The result is that signal, or 0.
 * The command is sent it too, unless the terminal has done so.
 */
int wait_a_while(struct command *command, unsigned int milliseconds);

#endif
