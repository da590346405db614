// SPDX-License-Identifier: GPL-2.0
/* Walks a thread from its saved registers, and believes that only if it stayed off the CPUs. */
#include <linux/kthread.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "images/kernel_symbols.h"
#include "sample/record.h"
#include "sample/python_stack.h"
#include "sample/user_memory.h"
#include "state/stats.h"
#include "wall/look.h"
#include "wall/ticks.h"
#include "wall/worker.h"

/* Each passes a few dozen of a process's mappings. */
#define MAX_SEARCH_STEPS 256

static unsigned int wall_event;
static struct op_sample_record *sample;
/* The address space that the worker has made its own, to read stacks in. */
static struct mm_struct *borrowed;

struct task_struct *op_get_task(pid_t pid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = get_pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}

void op_done_looking(void)
{
	if (!borrowed)
		return;
	kthread_unuse_mm(borrowed);
	op_mmput_async(borrowed);
	borrowed = NULL;
}

struct mm_struct *op_borrow_memory(struct task_struct *task)
{
	if (borrowed && READ_ONCE(task->mm) == borrowed)
		return borrowed;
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

static bool read_memory(struct task_struct *task, void *to, unsigned long address, size_t size)
{
	struct op_address_space space;
	bool is_read;

	op_address_space_begin(&space, &op_wall_sampler, task, task->mm);
	is_read = op_read_user(&space, to, address, size);
	if (space.locked)
		op_address_space_unlock(&space);
	return is_read;
}

bool op_peek(struct task_struct *task, void *to, unsigned long address, size_t size)
{
	bool is_read;

	if (!op_borrow_memory(task))
		return false;
	start_reading(task);
	is_read = task->mm == borrowed && read_memory(task, to, address, size);
	stop_reading(task);
	return is_read;
}

static bool walk(struct task_struct *task)
{
	enum op_stat fate = OP_STAT_LOST_NO_MM;
	unsigned int steps = 0;

	if (!op_borrow_memory(task))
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

struct interruption {
	struct task_struct *task;
	unsigned long address;
	u32 *word;
	bool is_sampled;
};

/* The worker waits for this, so its sampler is free. */
static void sample_interrupted(void *argument)
{
	struct interruption *asked = argument;

	if (current != asked->task || !op_has_wall_time(current))
		return;
	op_begin_update(&op_wall_sampler);
	asked->is_sampled =
		read_memory(current, asked->word, asked->address, sizeof(*asked->word)) &&
		op_build_waiting(&op_wall_sampler, current, wall_event, sample) == OP_STAT_STORED;
	op_end_update(&op_wall_sampler);
}

struct op_sample_record *op_look_at_running(struct task_struct *task, unsigned long address,
					    u32 *word)
{
	struct interruption asked = { task, address, word };

	smp_call_function_single(task_cpu(task), sample_interrupted, &asked, true);
	return asked.is_sampled ? sample : ERR_PTR(-EAGAIN);
}

struct op_sample_record *op_look_for_task(struct task_struct *thread, struct op_task_walk *walk)
{
	enum op_task_step step = OP_TASKS_ENDED;

	if (op_borrow_memory(thread)) {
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
