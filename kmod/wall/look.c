// SPDX-License-Identifier: GPL-2.0
/* Walks a thread from its saved registers, and believes that only if it stayed off the CPUs. */
#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "images/kernel_symbols.h"
#include "sample/record.h"
#include "state/stats.h"
#include "wall/look.h"
#include "wall/worker.h"

static unsigned int wall_event;
static struct op_sample_record *sample;
/* The address space that the worker has made its own, to read stacks in. */
static struct mm_struct *borrowed;

void op_done_looking(void)
{
	if (!borrowed)
		return;
	kthread_unuse_mm(borrowed);
	op_mmput_async(borrowed);
	borrowed = NULL;
}

static bool borrow_address_space(struct task_struct *task)
{
	if (borrowed && READ_ONCE(task->mm) == borrowed)
		return true;
	op_done_looking();
	borrowed = get_task_mm(task);
	if (borrowed)
		kthread_use_mm(borrowed);
	return borrowed;
}

static bool walk(struct task_struct *task)
{
	enum op_stat fate = OP_STAT_LOST_NO_MM;

	/* A task needs this lock to give up its memory, which comes before its stack is freed. */
	task_lock(task);
	if (task->mm == borrowed) {
		local_irq_disable();
		op_begin_update(&op_wall_sampler);
		fate = op_build_waiting(&op_wall_sampler, task, wall_event, sample);
		op_end_update(&op_wall_sampler);
		local_irq_enable();
	}
	task_unlock(task);
	return fate == OP_STAT_STORED;
}

struct op_sample_record *op_look_at(struct task_struct *task, unsigned long switches)
{
	bool is_walked = borrow_address_space(task) && walk(task);

	/* The stack was read before this. A thread counts its switch before it leaves a CPU. */
	smp_rmb();
	if (op_task_is_on_cpu(task) || op_task_switches(task) != switches)
		return ERR_PTR(-EAGAIN);
	if (!is_walked)
		return ERR_PTR(-EFAULT);
	sample->cpu = task_cpu(task);
	op_worker_give_way();
	/* Now, as the sample may be held until after the module that it waits in has gone. */
	mutex_lock(&op_kernel_symbols_lock);
	op_kernel_symbols_resolve_sample(sample);
	mutex_unlock(&op_kernel_symbols_lock);
	return sample;
}

int op_look_open(unsigned int event)
{
	wall_event = event;
	sample = kvmalloc(op_wall_sampler.ring.largest_record, GFP_KERNEL | __GFP_NOWARN);
	return sample ? 0 : -ENOMEM;
}

void op_look_close(void)
{
	kvfree(sample);
}
