/* SPDX-License-Identifier: GPL-2.0 */
/* Runs opunwind, which is optional, as a filter on the stream. */
#ifndef OPROFILED_UNWINDER_H
#define OPROFILED_UNWINDER_H

#include <sys/types.h>

#include "options.h"

/* Returns the descriptor of its output, or -1 if it is not installed. */
int start_unwinder(int stream, const struct options *options, pid_t *pid);

#endif
