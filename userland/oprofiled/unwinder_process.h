/* SPDX-License-Identifier: GPL-2.0 */
/* Finds and starts opunwind, which is optional. */
#ifndef OPROFILED_UNWINDER_PROCESS_H
#define OPROFILED_UNWINDER_PROCESS_H

#include <sys/types.h>

#include "options.h"

/* In $OPDIR, beside this program, or on PATH; or else NULL. */
char *find_unwinder(void);

/* See driver/unwind_service.h. */
struct unwinder_process {
	/* 0 while there is none. */
	pid_t pid;
	int requests;
	int answers;
	uint8_t *batch;
};

/* False if it is not installed, or cannot be started, which it warns of. */
bool start_unwinder_process(struct unwinder_process *process, const struct options *options);
/* Does not wait for one that is stuck in a filesystem. Returns its wait status, if known. */
int end_unwinder_process(struct unwinder_process *process);

#endif
