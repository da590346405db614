// SPDX-License-Identifier: GPL-2.0
/*
 * A process whose parent exits is adopted by init, and nothing in it says where it came from. So
 * each process that is found in the profiled tree is remembered. A probe on fork would miss none,
 * but many boards have no tracepoints, and removing a probe can wait for a real-time task.
 * One that is orphaned before it is found is therefore in doubt, and its samples are counted.
 * A root that is a child subreaper, as operf gives to a command, leaves no such doubt.
 */
#include <linux/ktime.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "sample/family.h"
#include "sample/task.h"

#define NR_MEMBERS 1024
/* A process may be in any of this many places, from the one that its ID gives. */
#define NR_PLACES 4
/* A process is remembered with its nearest ancestors, which may only wait and have no samples. */
#define MAX_LINE 8

/*
 * CPUs and NMIs write these without a lock. Two writers can leave one's ID beside the other's
 * birth. That matches no process, and both are remembered again when they are next found.
 */
static struct member {
	pid_t tgid;
	u32 born;
} members[NR_MEMBERS];

/* An orphan that is older than this was either found or never of the family, unless @was_full. */
static u64 began_ns;
static bool was_full;

static struct member *nth_place(const struct task_struct *leader, unsigned int n)
{
	return &members[(leader->tgid + n) % NR_MEMBERS];
}

static bool stands_for(const struct member *member, const struct task_struct *leader)
{
	return READ_ONCE(member->tgid) == leader->tgid &&
	       READ_ONCE(member->born) == (u32)leader->start_time;
}

static bool is_remembered(const struct task_struct *leader)
{
	unsigned int n;

	for (n = 0; n < NR_PLACES; n++)
		if (stands_for(nth_place(leader, n), leader))
			return true;
	return false;
}

static bool is_vacant(const struct member *member)
{
	pid_t tgid = READ_ONCE(member->tgid);
	struct task_struct *leader;
	bool is_alive;

	if (!tgid)
		return true;
	/* For lockdep, which does not count an interrupt as a read-side section. */
	rcu_read_lock();
	leader = pid_task(find_pid_ns(tgid, &init_pid_ns), PIDTYPE_PID);
	is_alive = leader && stands_for(member, leader);
	rcu_read_unlock();
	return !is_alive;
}

/* A living member is never displaced, as it may be an orphan already. */
static void remember(const struct task_struct *leader)
{
	unsigned int n;

	for (n = 0; n < NR_PLACES; n++) {
		struct member *member = nth_place(leader, n);

		if (is_vacant(member)) {
			WRITE_ONCE(member->born, (u32)leader->start_time);
			WRITE_ONCE(member->tgid, leader->tgid);
			return;
		}
	}
	WRITE_ONCE(was_full, true);
}

/* Nothing joins a session but by birth, so one that the root began holds only its descendants. */
static bool is_known(struct task_struct *leader)
{
	return pid_nr(task_session(leader)) == op_active.root_tgid || is_remembered(leader);
}

bool op_task_descends_from(struct task_struct *task, pid_t tgid)
{
	struct task_struct *ancestor;
	unsigned int left;

	if (task->tgid == tgid)
		return true;
	op_for_each_ancestor(ancestor, op_find_leader(task), left)
		if (ancestor->tgid == tgid)
			return true;
	return false;
}

bool op_task_is_of_family(struct task_struct *task)
{
	struct task_struct *line[MAX_LINE], *leader, *ancestor;
	unsigned int length = 0, left;

	if (task->tgid == op_active.root_tgid)
		return op_active.samples_root;
	leader = op_find_leader(task);
	if (!leader || !leader->tgid)
		return false;
	if (is_known(leader))
		return true;
	/* The line is kept, as a second climb could follow an adoption, and remember init. */
	line[length++] = leader;
	op_for_each_ancestor(ancestor, leader, left) {
		if (ancestor->tgid == op_active.root_tgid || is_known(ancestor)) {
			while (length)
				remember(line[--length]);
			return true;
		}
		if (length < MAX_LINE)
			line[length++] = ancestor;
	}
	return false;
}

/* A child keeps its first parent's count of execs, and a descendant's is higher than init's. */
static bool was_adopted(const struct task_struct *child, const struct task_struct *parent)
{
	struct pid *pid = READ_ONCE(parent->signal->pids[PIDTYPE_TGID]);

	return child->parent_exec_id != READ_ONCE(parent->self_exec_id) &&
	       (parent->signal->is_child_subreaper || (pid && is_child_reaper(pid)));
}

bool op_task_may_be_of_family(struct task_struct *task)
{
	struct task_struct *child = op_find_leader(task), *parent;
	unsigned int left;

	if (!op_active.samples_root)
		return false;
	op_for_each_ancestor(parent, child, left) {
		if (child->start_time < began_ns && !READ_ONCE(was_full))
			return false;
		if (was_adopted(child, parent))
			return true;
		child = parent;
	}
	return false;
}

void op_forget_family(void)
{
	memset(members, 0, sizeof(members));
	was_full = false;
	began_ns = ktime_get_ns();
}
