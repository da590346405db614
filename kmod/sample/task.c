// SPDX-License-Identifier: GPL-2.0
/* Writes task records. Tasks are freed through RCU, and the handler is a read-side section. */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "buffer/ring.h"
#include "images/requests.h"
#include "sample/task.h"

/* Stands for the process of a thread that has outlived it. */
#define UNKNOWN_PROCESS "(exited)"

static u64 program_cookie(struct op_sampler *sampler, struct mm_struct *mm)
{
	struct inode *inode = op_program_inode(mm);
	u64 cookie;

	if (!inode)
		return OP_COOKIE_KERNEL;
	cookie = op_file_cookie(inode);
	if (unlikely(!op_cookie_set_has(&sampler->requested, cookie)))
		op_request_program(sampler, cookie, mm, false);
	return cookie;
}

/* Another thread may be renaming it, so nothing is assumed of its bytes. */
static void copy_name(char to[OP_TASK_NAME_SIZE], const struct task_struct *task)
{
	unsigned int i;

	memset(to, 0, OP_TASK_NAME_SIZE);
	for (i = 0; i < OP_TASK_NAME_SIZE - 1; i++) {
		to[i] = READ_ONCE(task->comm[i]);
		if (!to[i])
			break;
	}
}

static unsigned int list_names(char names[][OP_TASK_NAME_SIZE], struct task_struct *task,
			       struct task_struct *leader)
{
	unsigned int count = 2, left;
	struct task_struct *ancestor;

	copy_name(names[0], task);
	if (leader || task->pid == task->tgid)
		copy_name(names[1], leader ?: task);
	else
		strscpy_pad(names[1], UNKNOWN_PROCESS, OP_TASK_NAME_SIZE);
	op_for_each_ancestor(ancestor, leader, left) {
		if (count == OP_MAX_TASK_NAMES)
			break;
		copy_name(names[count], ancestor);
		/* A subshell, or a child that has yet to exec, is more of its parent. */
		count += !!memcmp(names[count], names[count - 1], OP_TASK_NAME_SIZE);
	}
	return count;
}

static u64 record_task(struct op_sampler *sampler, struct task_struct *task,
		       struct task_struct *leader, u64 program)
{
	struct op_task_record *record = op_ring_reserve(&sampler->ring);
	size_t names_size;
	u64 cookie;

	if (!record)
		return OP_COOKIE_NONE;
	record->nr_names = list_names(record->names, task, leader);
	names_size = record->nr_names * OP_TASK_NAME_SIZE;
	cookie = op_mix(op_text_hash(program, (u8 *)record->names, names_size), 0) |
		 OP_COOKIE_HASHED;
	if (op_cookie_set_has(&sampler->requested, cookie))
		return cookie;
	record->head = (struct op_record){ sizeof(*record) + names_size, OP_RECORD_TASK };
	record->cookie = cookie;
	record->program = program;
	op_ring_commit(&sampler->ring, record->head.size);
	op_cookie_set_add(&sampler->requested, cookie);
	return cookie;
}

u64 op_describe_task(struct op_sampler *sampler, struct task_struct *task, struct mm_struct *mm,
		     unsigned long key)
{
	struct op_task_slot *slot = op_task_slot(sampler, task);
	struct task_struct *leader = op_find_leader(task);
	u64 program, cookie;

	/* Its process is gone, so all that is known is what its last sample said. */
	if (unlikely(!leader) && READ_ONCE(slot->key) && slot->born == (u32)task->start_time)
		return slot->cookie;
	program = program_cookie(sampler, mm);
	cookie = record_task(sampler, task, leader, program);
	/* If the program's name could not be requested, the next sample tries again. */
	if (cookie &&
	    (program == OP_COOKIE_KERNEL || op_cookie_set_has(&sampler->requested, program)))
		*slot = (struct op_task_slot){ key, task->start_time, cookie };
	return cookie;
}

bool op_pause_task_walk(struct task_struct *process, struct task_struct *thread,
			void (*pause)(void))
{
	bool are_listed;

	get_task_struct(process);
	get_task_struct(thread);
	rcu_read_unlock();
	pause();
	rcu_read_lock();
	/* A task that is still listed now is not freed before this new section ends. */
	are_listed = pid_alive(process) && pid_alive(thread);
	put_task_struct(thread);
	put_task_struct(process);
	return are_listed;
}
