/* SPDX-License-Identifier: GPL-2.0 */
/* What a futex is: a variable of some image, perhaps a mutex that has an owner. For the worker. */
#ifndef OPROFILE_WALL_FUTEXES_H
#define OPROFILE_WALL_FUTEXES_H

#include "arch/blocked_call.h"
#include "oprofilefs/stream.h"

/* A mutex, by its addresses in a process. */
struct op_lock {
	unsigned long futex;
	/* The word that holds its owner's thread ID; 0 if it has none. */
	unsigned long owner;
};

/*
 * Sets the cookie and the text of @wait, for the futex at @address in @task's memory. False if
 * the mappings were being changed, so that the futex has only its address for now.
 */
bool op_name_futex(struct task_struct *task, unsigned long address,
		   struct op_wait_attachment *wait);

/* Gives op_lock.owner for the futex that @task sleeps on in @call. */
unsigned long op_find_owner_word(struct task_struct *task, const struct op_blocked_call *call);

/* The task that @task's pid namespace calls @id, or NULL. Within an RCU read-side section. */
struct task_struct *op_find_neighbour(struct task_struct *task, pid_t id);
/* A reference to the thread of @task's process that an owner's @word names, or NULL. */
struct task_struct *op_get_owner(struct task_struct *task, u32 word);

#endif
