// SPDX-License-Identifier: GPL-2.0
/*
 * A mutex changes hands while its waiters sleep on, so each round asks again who has it. A holder
 * is believed only if the mutex named it while it stood still for its stack to be read. Its
 * sample is held, and gains weight, for as long as it does not run.
 */
#include <linux/sched/task.h>
#include <uapi/linux/futex.h>

#include "wall/holders.h"
#include "wall/look.h"
#include "wall/objects.h"
#include "wall/threads.h"
#include "wall/worker.h"

/* The holders of any more locks at one moment go unseen. */
#define MAX_LOCKS 32

static struct contended_lock {
	struct op_lock lock;
	pid_t tgid;
	/* One of this round's waiters, or 0. */
	pid_t waiter;
	/* It is in no bucket, and only keeps the sample. */
	struct op_thread holder;
} locks[MAX_LOCKS];

void op_note_waiter(const struct task_struct *task, const struct op_lock *lock)
{
	struct contended_lock *each, *chosen = NULL;

	for (each = locks; each < locks + MAX_LOCKS; each++) {
		if (!each->waiter && !each->holder.held) {
			chosen = chosen ?: each;
		} else if (each->lock.futex == lock->futex && each->tgid == task->tgid) {
			chosen = each;
			break;
		}
	}
	if (!chosen)
		return;
	chosen->lock = *lock;
	chosen->tgid = task->tgid;
	chosen->waiter = task->pid;
}

static bool has_stood_still(const struct op_thread *holder)
{
	struct task_struct *task = op_get_task(holder->pid);
	bool is_still;

	if (!task)
		return false;
	is_still = op_task_state(task) == holder->seen_state &&
		   holder->seen_state != OP_STATE_RUNNING &&
		   op_task_switches(task) == holder->switches;
	put_task_struct(task);
	return is_still;
}

/* Sets @word to the lock's owner as of the sample. */
static struct op_sample_record *look_at_holder(struct contended_lock *each,
					       struct task_struct *task, u32 *word)
{
	const struct op_thread *counted = op_find_thread(task->pid);
	struct op_thread *holder = &each->holder;
	struct op_awaited unused;

	holder->pid = task->pid;
	holder->switches = op_task_switches(task);
	/* The count is from before it was seen to be off its CPU. */
	smp_rmb();
	holder->seen_state = op_task_state(task);
	holder->state = holder->seen_state;
	if (holder->state == OP_STATE_RUNNING)
		return op_look_at_running(task, each->lock.owner, word);
	/* If the tick found it running, it has only made way for the worker. */
	if (holder->state == OP_STATE_WAITING_FOR_CPU && counted && counted->has_run)
		holder->state = OP_STATE_RUNNING;
	if (!op_peek(task, word, each->lock.owner, sizeof(*word)))
		return ERR_PTR(-EFAULT);
	return op_look_at_wait(task, holder->switches, holder->seen_state, &unused);
}

static void sample_holder(struct contended_lock *each, struct task_struct *waiter,
			  const struct op_tick *tick, u32 periods)
{
	struct op_sample_record *sample;
	struct task_struct *task;
	u32 owner, owner_then;

	if (!op_peek(waiter, &owner, each->lock.owner, sizeof(owner)))
		return;
	task = op_get_owner(waiter, owner);
	if (!task)
		return;
	sample = look_at_holder(each, task, &owner_then);
	if (!IS_ERR(sample) && !((owner ^ owner_then) & FUTEX_TID_MASK) &&
	    op_attach_lock(sample, task, each->lock.futex)) {
		sample->weight = periods;
		op_hold_wait(&each->holder, sample, tick);
	}
	put_task_struct(task);
}

void op_sample_holders(const struct op_tick *before, const struct op_tick *tick, u32 periods)
{
	struct contended_lock *each;

	for (each = locks; each < locks + MAX_LOCKS; each++) {
		struct op_sample_record *held = each->holder.held;
		pid_t pid = each->waiter;
		struct task_struct *waiter;

		each->waiter = 0;
		if (pid && held && held->weight <= U32_MAX - periods &&
		    has_stood_still(&each->holder)) {
			held->weight += periods;
			continue;
		}
		op_release_wait(&each->holder, before);
		waiter = pid && op_await_room() ? op_get_task(pid) : NULL;
		if (!waiter)
			continue;
		if (waiter->tgid == each->tgid)
			sample_holder(each, waiter, tick, periods);
		put_task_struct(waiter);
		op_worker_give_way();
	}
}
