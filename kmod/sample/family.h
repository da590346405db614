/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks the filters let through. All but op_forget_family() need an RCU read-side section. */
#ifndef OPROFILE_SAMPLE_FAMILY_H
#define OPROFILE_SAMPLE_FAMILY_H

#include <linux/sched.h>

#include "state/config.h"

/* By its present chain of parents. */
bool op_task_descends_from(struct task_struct *task, pid_t tgid);

/* Whether @task descends from the root, or from a process that was once seen to. Any context. */
bool op_task_is_of_family(struct task_struct *task);

/* For a task that is not: whether it comes from an orphan whose parent is not known. */
bool op_task_may_be_of_family(struct task_struct *task);

/* While nothing is sampled. */
void op_forget_family(void);

static inline bool op_task_passes_filter(struct task_struct *task)
{
	return !op_active.root_tgid || op_task_is_of_family(task);
}

#endif
