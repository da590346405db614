// SPDX-License-Identifier: GPL-2.0
/*
 * A thread that is running is sampled by an interrupt on its own CPU. Any other is walked from
 * its saved registers, and the walk is believed only if the thread stayed off the CPUs.
 */
#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "buffer/ring.h"
#include "images/kernel_symbols.h"
#include "sample/record.h"
#include "sample/script_stack.h"
#include "state/events.h"
#include "wall/look.h"

/* A thread that is caught in a context switch is looked at again. */
#define ATTEMPTS 8

/* The address space that the sampler's thread has made its own, to read stacks in. */
static struct mm_struct *borrowed;

void op_look_at_current(void)
{
	op_record_sample(&op_wall_sampler, get_irq_regs(), op_events_find(op_events, OP_KIND_WALL),
			 1);
}

/* Queues any record of a task or of code, which later samples rely on whatever becomes of this one. */
static struct op_wait_record *empty_ring(bool wants_sample)
{
	struct op_ring *ring = &op_wall_sampler.ring;
	struct op_wait_record *sample = NULL, *other;

	while (ring->tail != op_ring_head(ring)) {
		const struct op_record *record = op_ring_at(ring, ring->tail);

		if (record->type == OP_RECORD_TASK) {
			const struct op_task_record *described = (const void *)record;

			other = op_wait_record_new(record);
			if (other) {
				op_waits_queue(other);
			} else {
				op_cookie_set_remove(&op_wall_sampler.requested, described->cookie);
				memset(op_wall_sampler.tasks, 0, sizeof(op_wall_sampler.tasks));
				wants_sample = false;
			}
		} else if (record->type == OP_RECORD_CODE) {
			other = op_wait_record_new(record);
			if (other) {
				op_waits_queue(other);
			} else {
				op_script_forget_code(op_wall_sampler.scripts);
				wants_sample = false;
			}
		} else if (record->type != OP_RECORD_SAMPLE) {
			other = op_wait_record_new(record);
			if (other)
				op_waits_queue(other);
		} else if (wants_sample && !sample) {
			sample = op_wait_record_new(record);
		}
		op_ring_consume(ring, record->size);
	}
	return sample;
}

struct op_wait_record *op_collect_sample(void)
{
	struct op_wait_record *record = empty_ring(true);

	if (record) {
		mutex_lock(&op_kernel_symbols_lock);
		op_kernel_symbols_resolve_sample(&record->sample);
		mutex_unlock(&op_kernel_symbols_lock);
	}
	return record;
}

void op_discard_sample(void)
{
	empty_ring(false);
}

static void look_if_current(void *task)
{
	if (task == current)
		op_look_at_current();
}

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

static void walk_waiting(struct task_struct *task)
{
	/* A task needs this lock to give up its memory, which comes before its stack is freed. */
	task_lock(task);
	if (task->mm == borrowed) {
		local_irq_disable();
		op_record_waiting(&op_wall_sampler, task, op_events_find(op_events, OP_KIND_WALL));
		local_irq_enable();
	}
	task_unlock(task);
}

static struct op_wait_record *look_at_waiting(struct task_struct *task, unsigned long switches)
{
	enum op_task_state state = op_waiting_state(task);
	struct op_wait_record *record;

	walk_waiting(task);
	/* The stack was read before this. A thread counts its switch before it leaves a CPU. */
	smp_rmb();
	if (op_task_is_on_cpu(task) || op_task_switches(task) != switches)
		return empty_ring(false);
	record = op_collect_sample();
	if (record) {
		record->sample.state = state;
		record->sample.cpu = task_cpu(task);
	}
	return record;
}

struct op_wait_record *op_look_at(struct task_struct *task, unsigned long *switches)
{
	struct op_wait_record *record = NULL;
	int attempt;

	for (attempt = 0; attempt < ATTEMPTS && !record && borrow_address_space(task); attempt++) {
		*switches = op_task_switches(task);
		/* The count is from before it was seen to be off its CPU. */
		smp_rmb();
		if (!op_task_is_on_cpu(task)) {
			record = look_at_waiting(task, *switches);
		} else {
			smp_call_function_single(task_cpu(task), look_if_current, task, true);
			record = op_collect_sample();
		}
	}
	return record;
}
