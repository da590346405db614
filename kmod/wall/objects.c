// SPDX-License-Identifier: GPL-2.0
/* Puts a wait's object into words. struct op_wait_attachment lists them. */
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <uapi/linux/wait.h>

#include "sample/record.h"
#include "state/config.h"
#include "wall/descriptors.h"
#include "wall/look.h"
#include "wall/objects.h"
#include "wall/worker.h"

static union {
	struct op_wait_attachment wait;
	u8 bytes[OP_MAX_WAIT_SIZE];
} named;

/* All that is said of a call of each kind, unless more is found. */
static const char plain_names[OP_NR_CALL_KINDS][sizeof("signal")] = {
	[OP_CALL_SOCKETCALL] = "socket", [OP_CALL_POLL] = "poll",     [OP_CALL_SELECT] = "poll",
	[OP_CALL_EPOLL] = "epoll",	 [OP_CALL_WAIT] = "child",    [OP_CALL_WAITID] = "child",
	[OP_CALL_SLEEP] = "sleep",	 [OP_CALL_SIGNAL] = "signal",
};

static void begin_name(enum op_call_kind kind)
{
	named.wait.cookie = OP_COOKIE_NONE;
	memcpy(named.wait.text, plain_names[kind], sizeof(plain_names[kind]));
}

static void attach_name(struct op_sample_record *sample, enum op_attachment_type type)
{
	size_t length = strlen(named.wait.text),
	       size = round_up(sizeof(named.wait) + length + 1, 8);
	size_t at = sample->head.size;

	if (!length)
		return;
	named.wait.head = (struct op_record){ size, type };
	/* The time stays last. It is filled in later. */
	if (op_active.timeline) {
		at -= sizeof(struct op_time_attachment);
		op_attach_time(sample, at + size, 0);
	} else {
		sample->head.size += size;
	}
	memset((u8 *)sample + at + size - 8, 0, 8);
	memcpy((u8 *)sample + at, &named, sizeof(named.wait) + length);
}

/* A task's stack and its table of files last for as long as this lock finds it with memory. */
static bool name_descriptor(struct task_struct *task, const struct op_blocked_call *call, int fd)
{
	bool is_named;

	task_lock(task);
	is_named = task->mm && op_name_descriptor(task, call, fd, named.wait.text);
	task_unlock(task);
	return is_named;
}

/* Any thread may reap any of its process's children. Within an RCU read-side section. */
static struct task_struct *only_child(struct task_struct *task)
{
	struct list_head *first = READ_ONCE(task->children.next);

	if (get_nr_threads(task) > 1 || first == &task->children ||
	    first != READ_ONCE(task->children.prev))
		return NULL;
	return list_entry(first, struct task_struct, sibling);
}

/* @id is a process, or any other number for whichever child ends first. */
static bool name_child(struct task_struct *task, pid_t id)
{
	struct task_struct *child;

	rcu_read_lock();
	child = id > 0 ? op_find_neighbour(task, id) : only_child(task);
	if (child)
		snprintf(named.wait.text, OP_MAX_WAIT_TEXT, "child %.15s", child->comm);
	rcu_read_unlock();
	return child;
}

/* glibc joins a thread by waiting on the copy of its ID that the kernel clears as it ends. */
static bool name_joined_thread(struct task_struct *task, const struct op_blocked_call *call)
{
	struct task_struct *thread = op_get_owner(task, call->arguments[2]);
	bool is_joined;

	if (!thread)
		return false;
	is_joined = (unsigned long)READ_ONCE(thread->clear_child_tid) == call->arguments[0];
	if (is_joined)
		snprintf(named.wait.text, OP_MAX_WAIT_TEXT, "thread %.15s", thread->comm);
	put_task_struct(thread);
	return is_joined;
}

static void name_sleep(struct task_struct *task, const struct op_blocked_call *call,
		       struct op_awaited *awaited)
{
	const unsigned long *arguments = call->arguments;
	enum op_call_kind kind = call->kind;
	int fd;

	/* With no descriptors, these are a way to sleep. */
	if ((kind == OP_CALL_POLL && !arguments[1]) || (kind == OP_CALL_SELECT && !arguments[0]))
		kind = OP_CALL_SLEEP;
	begin_name(kind);
	if (kind == OP_CALL_POLL && arguments[1] == 1) {
		if (op_peek(task, &fd, arguments[0] + offsetof(struct pollfd, fd), sizeof(fd)))
			name_descriptor(task, call, fd);
	} else if (kind == OP_CALL_WAIT) {
		awaited->may_be_renamed = name_child(task, arguments[0]);
	} else if (kind == OP_CALL_WAITID) {
		awaited->may_be_renamed =
			name_child(task, arguments[0] == P_PID ? arguments[1] : 0);
	} else if (kind == OP_CALL_FUTEX) {
		awaited->may_be_renamed = name_joined_thread(task, call);
		if (awaited->may_be_renamed)
			return;
		awaited->lock = (struct op_lock){ arguments[0], op_find_owner_word(task, call) };
		awaited->may_improve = !op_name_futex(task, arguments[0], &named.wait);
	}
}

static void name_wait(struct task_struct *task, enum op_task_state state,
		      struct op_awaited *awaited)
{
	struct op_blocked_call call = {};

	task_lock(task);
	/* These have the registers of a call that is over, or of none. */
	if (task->mm && !task_is_stopped_or_traced(task) && !op_is_user_worker(task))
		op_read_blocked_call(task, &call);
	task_unlock(task);
	if (call.kind == OP_CALL_FILE || call.kind == OP_CALL_SOCKET) {
		int fd = call.arguments[0];

		if (!name_descriptor(task, &call, fd) && state != OP_STATE_WAITING_FOR_CPU)
			snprintf(named.wait.text, OP_MAX_WAIT_TEXT, "descriptor %d", fd);
	} else if (state == OP_STATE_ASLEEP) {
		name_sleep(task, &call, awaited);
	}
}

struct op_sample_record *op_look_at_wait(struct task_struct *task, unsigned long switches,
					 enum op_task_state state, struct op_awaited *awaited)
{
	struct op_sample_record *sample;

	*awaited = (struct op_awaited){};
	begin_name(OP_CALL_OTHER);
	name_wait(task, state, awaited);
	op_worker_give_way();
	/* This shows that the thread stood still for the naming too. */
	sample = op_look_at(task, switches);
	if (!IS_ERR(sample))
		attach_name(sample, OP_ATTACHMENT_WAIT);
	return sample;
}

bool op_attach_lock(struct op_sample_record *sample, struct task_struct *task, unsigned long futex)
{
	begin_name(OP_CALL_FUTEX);
	if (!op_name_futex(task, futex, &named.wait))
		return false;
	attach_name(sample, OP_ATTACHMENT_HELD_LOCK);
	return true;
}
