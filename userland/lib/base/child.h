/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the output of another program. No shell is involved. */
#ifndef OP_CHILD_H
#define OP_CHILD_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct op_child {
	pid_t pid;
	FILE *output;
};

/* @input becomes its standard input, unless it is -1. Returns 0 or an errno value. */
int op_child_start(struct op_child *child, const char *const *argv, int input, bool quiet);
/* Whether it succeeded. */
bool op_child_finish(struct op_child *child);

#endif
