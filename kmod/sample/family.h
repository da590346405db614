/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks pid_filter lets through. All but op_forget_family() need an RCU read-side section. */
#ifndef OPROFILE_SAMPLE_FAMILY_H
#define OPROFILE_SAMPLE_FAMILY_H

#include <linux/sched.h>

#include "state/config.h"

/* By its present chain of parents. */
bool op_task_descends_from(struct task_struct *task, pid_t tgid);

/* Whether @task descends from pid_filter's process, or from one that was once seen to. Any context. */
bool op_task_is_of_family(struct task_struct *task);

/* While nothing is sampled. */
void op_forget_family(void);

static inline bool op_task_passes_filter(struct task_struct *task)
{
	return !op_active.only_tgid || op_task_is_of_family(task);
}

#endif
