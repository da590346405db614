/* SPDX-License-Identifier: GPL-2.0 */
/* What programs write to the mark and snapshot files. Process context. */
#ifndef OPROFILE_CONTROL_MARKS_H
#define OPROFILE_CONTROL_MARKS_H

#include <linux/types.h>

/* As the buffer is opened and closed. */
void op_marks_accept(bool accept);

/* Does nothing unless a timeline is being kept. -EAGAIN past the rate that is allowed. */
int op_mark(const char *text);
/* -EINVAL for a bad name, -ESRCH with no flight recorder, -EAGAIN past the rate. */
int op_snapshot(const char *name);

/* For the reader, before a pass takes its samples. True if that pass is for a snapshot. */
bool op_post_snapshot(void);

#endif
