/* SPDX-License-Identifier: GPL-2.0 */
/* What a thread waits for, from the system call that it is in. For the worker. */
#ifndef OPROFILE_WALL_OBJECTS_H
#define OPROFILE_WALL_OBJECTS_H

#include "wall/futexes.h"

/* What can change about a wait while its thread stands still. */
struct op_awaited {
	/* Its holder, if it is for a mutex. */
	struct op_lock lock;
	/* The name of the child or thread that it is for. */
	bool may_be_renamed;
	/* Its object could not be named, for a reason that will pass. */
	bool may_improve;
};

/*
 * As op_look_at(), and the sample says what @task waits for, if that is certain. @state is what
 * it was seen in. Of a thread that is runnable, only the file that it is working on is named.
 */
struct op_sample_record *op_look_at_wait(struct task_struct *task, unsigned long switches,
					 enum op_task_state state, struct op_awaited *awaited);

/*
 * Marks @sample, which is the latest look's, as that of @task holding the lock at @futex.
 * False if the lock cannot be named just now.
 */
bool op_attach_lock(struct op_sample_record *sample, struct task_struct *task, unsigned long futex);

#endif
