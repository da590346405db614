/* SPDX-License-Identifier: GPL-2.0 */
/* Names the file, pipe or socket that a thread waits on. */
#ifndef OPROFILE_WALL_DESCRIPTORS_H
#define OPROFILE_WALL_DESCRIPTORS_H

#include "arch/blocked_call.h"

/*
 * For @task, which is in @call on the descriptor @fd, and is kept from exiting by its task_lock().
 * Writes up to OP_MAX_WAIT_TEXT bytes at @text, or returns false if the file is not certain.
 */
bool op_name_descriptor(struct task_struct *task, const struct op_blocked_call *call,
			unsigned int fd, char *text);

#endif
