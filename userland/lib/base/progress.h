/* SPDX-License-Identifier: GPL-2.0 */
/* Showing that a long step is under way. */
#ifndef OP_PROGRESS_H
#define OP_PROGRESS_H

#include "base/base.h"

/* One self-erasing line on stderr, if that is a terminal and the work has taken a second. */
void op_progress(const char *what, size_t done, size_t total);
/* The same where the total is not known. */
static inline void op_progress_count(const char *what, size_t done)
{
	op_progress(what, done, 0);
}

void op_progress_end(void);

#endif
