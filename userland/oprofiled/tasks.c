// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "python/python.h"
#include "tasks.h"

/* What Python calls a thread that was given no name: "Thread-7", or "Thread-7 (target)". */
#define DEFAULT_PREFIX "Thread-"
/* A server may start one for each request, and a session must not grow with time. */
#define MOST_NUMBERED_THREADS 64

static uint64_t hash_item(const void *tasks, uint32_t item)
{
	return op_hash_word(0, ((const struct tasks *)tasks)->items[item].cookie);
}

static bool has_cookie(const void *tasks, uint32_t item, const void *cookie)
{
	return ((const struct tasks *)tasks)->items[item].cookie == *(const uint64_t *)cookie;
}

const struct task *tasks_find(const struct tasks *tasks, uint64_t cookie)
{
	uint32_t item =
		op_index_find(&tasks->index, op_hash_word(0, cookie), has_cookie, tasks, &cookie);

	return item == OP_NOT_FOUND ? NULL : &tasks->items[item];
}

static void append(struct tasks *tasks, struct op_session *session, struct task task,
		   const char *process, const char *thread, const char *ancestors)
{
	task.process_name = op_session_add_task_name(session, process);
	task.thread_name = op_session_add_task_name(session, thread);
	task.ancestors = op_session_add_task_name(session, ancestors);
	*op_append(tasks->items, tasks->count) = task;
	op_index_add(&tasks->index, tasks->count - 1, hash_item, tasks);
}

void tasks_add(struct tasks *tasks, struct op_session *session, const struct op_task_record *record)
{
	char ancestors[OP_MAX_TASK_NAMES * OP_TASK_NAME_SIZE], *end = ancestors;

	if (tasks_find(tasks, record->cookie))
		return;
	for (size_t i = record->nr_names - 1; i >= 2; i--) {
		for (const char *letter = record->names[i]; *letter; letter++)
			*end++ = *letter == *OP_ANCESTOR_SEPARATOR ? '?' : *letter;
		if (i > 2)
			*end++ = *OP_ANCESTOR_SEPARATOR;
	}
	*end = '\0';
	append(tasks, session,
	       (struct task){ .cookie = record->cookie, .program = record->program },
	       record->names[1], record->names[0], ancestors);
}

/* Takes @name, and gives a new string. */
static char *choose_name(char *name, const char *kernel_name, const char *process)
{
	size_t prefix = strlen(DEFAULT_PREFIX);
	size_t digits =
		strncmp(name, DEFAULT_PREFIX, prefix) ? 0 : strspn(name + prefix, "0123456789");
	char *better;

	if (!digits)
		return name;
	/* The program has named the thread to the kernel alone. */
	if (strcmp(kernel_name, process) && strncmp(kernel_name, DEFAULT_PREFIX, prefix))
		better = op_strdup(kernel_name);
	else if (strtoul(name + prefix, NULL, 10) > MOST_NUMBERED_THREADS)
		better = op_format(DEFAULT_PREFIX "N%s", name + prefix + digits);
	else
		return name;
	free(name);
	return better;
}

void tasks_add_named_thread(struct tasks *tasks, struct op_session *session,
			    const struct op_thread_name_record *record)
{
	const struct task *unnamed = tasks_find(tasks, record->task);
	struct task task;
	char *name;

	if (!unnamed || tasks_find(tasks, record->cookie))
		return;
	task = *unnamed;
	name = choose_name(op_python_text(record->name, record->name_size, record->name_width),
			   op_session_task_name(session, task.thread_name),
			   op_session_task_name(session, task.process_name));
	task.cookie = record->cookie;
	append(tasks, session, task, op_session_task_name(session, task.process_name), name,
	       op_session_task_name(session, task.ancestors));
	free(name);
}

void tasks_forget_old(struct tasks *tasks, struct op_session *session)
{
	struct op_session names = { .task_names = session->task_names };
	struct tasks old = *tasks;

	*tasks = (struct tasks){ 0 };
	session->task_names = (struct op_strings){ 0 };
	for (size_t i = old.count / 2; i < old.count; i++) {
		const struct task *task = &old.items[i];

		append(tasks, session, *task, op_session_task_name(&names, task->process_name),
		       op_session_task_name(&names, task->thread_name),
		       op_session_task_name(&names, task->ancestors));
	}
	op_strings_free(&names.task_names);
	tasks_free(&old);
}

void tasks_free(struct tasks *tasks)
{
	free(tasks->items);
	op_index_free(&tasks->index);
}
