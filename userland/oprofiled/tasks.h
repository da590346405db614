/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks that the stream's task cookies stand for. */
#ifndef OPROFILED_TASKS_H
#define OPROFILED_TASKS_H

#include "session/session.h"

struct task {
	uint64_t cookie;
	uint64_t program;
	/* Numbers of the session's task names. */
	uint32_t process_name;
	uint32_t thread_name;
	uint32_t ancestors;
};

/* Zeroed, it is empty. */
struct tasks {
	struct task *items;
	size_t count;
	struct op_index index;
};

void tasks_add(struct tasks *tasks, struct op_session *session,
	       const struct op_task_record *record);
void tasks_add_named_thread(struct tasks *tasks, struct op_session *session,
			    const struct op_thread_name_record *record);
/* NULL if no record has explained @cookie. */
const struct task *tasks_find(const struct tasks *tasks, uint64_t cookie);
/* Keeps the newer half, for samples that are on their way. No context may be using names. */
void tasks_forget_old(struct tasks *tasks, struct op_session *session);
void tasks_free(struct tasks *tasks);

#endif
