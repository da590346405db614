// SPDX-License-Identifier: GPL-2.0
/* Walks a thread from its saved registers, and believes that only if it stayed off the CPUs. */
#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "images/kernel_symbols.h"
#include "sample/record.h"
#include "sample/python_stack.h"
#include "state/stats.h"
#include "wall/look.h"
#include "wall/worker.h"

/* Each passes a few dozen of a process's mappings. */
#define MAX_SEARCH_STEPS 256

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

/* Until stop_reading(), the sample path may be used on @task if its memory is the borrowed one. */
static void start_reading(struct task_struct *task) __acquires(&task->alloc_lock)
{
	/* A task needs this lock to give up its memory, which comes before its stack is freed. */
	task_lock(task);
	local_irq_disable();
	op_begin_update(&op_wall_sampler);
}

static void stop_reading(struct task_struct *task) __releases(&task->alloc_lock)
{
	op_end_update(&op_wall_sampler);
	local_irq_enable();
	task_unlock(task);
}

static bool walk(struct task_struct *task)
{
	enum op_stat fate = OP_STAT_LOST_NO_MM;
	unsigned int steps = 0;

	if (!borrow_address_space(task))
		return false;
	start_reading(task);
	while (task->mm == borrowed && op_search_for_python(&op_wall_sampler, task) &&
	       ++steps < MAX_SEARCH_STEPS) {
		stop_reading(task);
		op_worker_give_way();
		start_reading(task);
	}
	if (task->mm == borrowed)
		fate = op_build_waiting(&op_wall_sampler, task, wall_event, sample);
	stop_reading(task);
	return fate == OP_STAT_STORED;
}

struct op_sample_record *op_look_at(struct task_struct *task, unsigned long switches)
{
	bool is_walked = walk(task);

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

struct op_sample_record *op_look_for_task(struct task_struct *thread, struct op_task_walk *walk)
{
	enum op_task_step step = OP_TASKS_ENDED;

	if (borrow_address_space(thread)) {
		start_reading(thread);
		if (thread->mm == borrowed)
			step = op_step_to_task(&op_wall_sampler, thread, walk, wall_event, sample);
		stop_reading(thread);
	}
	if (step == OP_TASKS_ENDED)
		return ERR_PTR(-ENOENT);
	return step == OP_TASK_SAMPLED ? sample : NULL;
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
