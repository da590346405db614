// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "sample/python_stack.h"
#include "wall/loop_list.h"

static DEFINE_RAW_SPINLOCK(list_lock);
static struct op_listed_loop *entries;
static unsigned int nr_used;

/* A thread runs one loop at a time, and a loop may move to another thread. */
static struct op_listed_loop *find_entry(const struct task_struct *thread, unsigned long owner)
{
	struct op_listed_loop *entry, *same = NULL, *unused = NULL;

	for (entry = entries; entry < entries + nr_used; entry++) {
		if (entry->pid == thread->pid ||
		    (entry->tgid == thread->tgid && entry->loop.owner == owner)) {
			same = same ?: entry;
			entry->pid = 0;
		} else if (!entry->pid) {
			unused = entry;
		}
	}
	if (same || unused || nr_used == OP_MAX_EVENT_LOOPS)
		return same ?: unused;
	WRITE_ONCE(nr_used, nr_used + 1);
	return entry;
}

void op_note_event_loop(const struct op_sampler *sampler, const struct task_struct *thread)
{
	const struct op_event_loop *loop = op_sampled_event_loop(sampler);
	struct op_listed_loop *entry;
	unsigned long flags;

	if (!loop)
		return;
	raw_spin_lock_irqsave(&list_lock, flags);
	entry = find_entry(thread, loop->owner);
	if (entry)
		*entry = (struct op_listed_loop){ thread->pid, thread->tgid, *loop, true };
	raw_spin_unlock_irqrestore(&list_lock, flags);
}

bool op_read_listed_loop(unsigned int number, struct op_listed_loop *copy)
{
	if (number >= READ_ONCE(nr_used))
		return false;
	raw_spin_lock_irq(&list_lock);
	*copy = entries[number];
	entries[number].is_fresh = false;
	raw_spin_unlock_irq(&list_lock);
	return true;
}

void op_drop_listed_loop(unsigned int number)
{
	raw_spin_lock_irq(&list_lock);
	if (!entries[number].is_fresh)
		entries[number].pid = 0;
	raw_spin_unlock_irq(&list_lock);
}

int op_loop_list_open(void)
{
	nr_used = 0;
	entries = kvcalloc(OP_MAX_EVENT_LOOPS, sizeof(*entries), GFP_KERNEL | __GFP_NOWARN);
	return entries ? 0 : -ENOMEM;
}

void op_loop_list_close(void)
{
	kvfree(entries);
}
