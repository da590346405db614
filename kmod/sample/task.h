/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who the sampled task is. A sample carries one cookie for its task's names and program, which
 * a task record explains. Working that out takes a climb through the task's ancestors, so each
 * sampler keeps the answer in a slot, under a key that changes whenever the answer would.
 */
#ifndef OPROFILE_SAMPLE_TASK_H
#define OPROFILE_SAMPLE_TASK_H

#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "images/cookie.h"

/* Kernel threads have none, though they may borrow one. */
static inline struct mm_struct *op_task_mm(const struct task_struct *task)
{
	return task->flags & PF_KTHREAD ? NULL : task->mm;
}

/*
 * A thread runs on for a moment after it has been released, when its pointers to its leader and
 * its parent may dangle. Its process's ID leads to the leader for as long as there is one. NULL
 * once the process has been reaped.
 */
static inline struct task_struct *op_find_leader(struct task_struct *task)
{
	struct task_struct *leader;

	if (likely(!task->exit_state))
		return task->group_leader;
	/* For lockdep, which does not count an interrupt as a read-side section. */
	rcu_read_lock();
	leader = pid_task(READ_ONCE(task->signal->pids[PIDTYPE_TGID]), PIDTYPE_TGID);
	rcu_read_unlock();
	return leader;
}

/* The leader of the parent of @leader, which may be NULL. Init has none. */
static inline struct task_struct *op_find_parent(struct task_struct *leader)
{
	if (leader)
		leader = op_find_leader(rcu_dereference_raw(leader->real_parent));
	return leader && leader->tgid ? leader : NULL;
}

/* @left bounds the climb through a process tree that is changing under us. */
#define op_for_each_ancestor(ancestor, leader, left)                                  \
	for ((left) = 128, (ancestor) = op_find_parent(leader); (ancestor) && (left); \
	     (left)--, (ancestor) = op_find_parent(ancestor))

/* Good enough for a key. A thread that has exited may outlive its leader, and stands in for it. */
static inline const struct task_struct *op_key_leader(const struct task_struct *task)
{
	return unlikely(task->exit_state) ? task : task->group_leader;
}

/* Tells address spaces apart. The pointer alone would not: the next process often gets the same. */
static inline unsigned long op_memory_key(const struct task_struct *task, struct mm_struct *mm)
{
	return (unsigned long)op_key_leader(task)->start_time + task->self_exec_id +
	       (unsigned long)mm;
}

static __always_inline unsigned long op_add_name_to_key(unsigned long key, unsigned long mixer,
							const struct task_struct *task)
{
	unsigned long word;
	unsigned int at;

	BUILD_BUG_ON(sizeof(task->comm) < OP_TASK_NAME_SIZE);
#pragma GCC unroll 4
	for (at = 0; at < OP_TASK_NAME_SIZE; at += sizeof(word)) {
		memcpy(&word, task->comm + at, sizeof(word));
		key = key * mixer + word;
	}
	return key;
}

/* One word will do, as it is only ever compared with the last key in the same slot. */
static __always_inline unsigned long op_task_key(const struct task_struct *task,
						 struct mm_struct *mm)
{
	unsigned long key = task->self_exec_id, mixer = OP_MIXER & ULONG_MAX;

	/* Or the compiler builds the constant afresh for each term. */
	OPTIMIZER_HIDE_VAR(mixer);
	/* The amount of code, roughly: a process that loads a large library may have gained Python. */
	if (mm)
		key = key * mixer + (unsigned long)rcu_access_pointer(mm->exe_file) +
		      READ_ONCE(mm->exec_vm) / (SZ_256K / PAGE_SIZE);
	key = op_add_name_to_key(op_add_name_to_key(key, mixer, task), mixer, op_key_leader(task));
	/* Not a name last: a change in one letter could pass for OP_KEY_SLOW. */
	return key * mixer + (unsigned long)task->start_time;
}

/* Flipped in a slot's key, this keeps the task's samples off the fast path. */
#define OP_KEY_SLOW 1

static inline struct op_task_slot *op_task_slot(struct op_sampler *sampler,
						const struct task_struct *task)
{
	return &sampler->tasks[(unsigned int)task->pid % OP_TASK_SLOTS];
}

/*
 * For a task whose slot does not hold its key: gives its cookie, and writes a task record
 * to @sampler's ring if that is new. OP_COOKIE_NONE if the ring is full.
 */
u64 op_describe_task(struct op_sampler *sampler, struct task_struct *task, struct mm_struct *mm,
		     unsigned long key);

/*
 * In a walk over the tasks, which stands on @thread of @process: leaves the RCU read-side section
 * while @pause runs. False if either task has left the lists meanwhile, so the walk cannot go on.
 */
bool op_pause_task_walk(struct task_struct *process, struct task_struct *thread,
			void (*pause)(void));

#endif
