// SPDX-License-Identifier: GPL-2.0
/* An NMI cannot wake a task, so the sample path leaves that to irq_work. */
#include <linux/irq_work.h>
#include <linux/sched.h>

#include "buffer/wakeup.h"

enum request {
	WANT_PASS,
	WANT_END,
};

DECLARE_WAIT_QUEUE_HEAD(op_reader_queue);
unsigned long op_wakeup_level __read_mostly = ULONG_MAX;

static unsigned long requests;
static DEFINE_PER_CPU(struct irq_work, wake_works);

static void wake_reader(struct irq_work *work)
{
	WRITE_ONCE(op_wakeup_level, ULONG_MAX);
	wake_up_interruptible(&op_reader_queue);
}

void op_wakeup_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		init_irq_work(per_cpu_ptr(&wake_works, cpu), wake_reader);
}

void op_wakeup_reset(void)
{
	WRITE_ONCE(requests, BIT(WANT_PASS));
}

void op_wakeup_sync(unsigned int cpu)
{
	irq_work_sync(per_cpu_ptr(&wake_works, cpu));
}

void op_wake_reader_soon(void)
{
	irq_work_queue(this_cpu_ptr(&wake_works));
}

static void request(enum request what)
{
	/* Ordered, so that the pass sees whatever made it wanted. */
	smp_mb__before_atomic();
	set_bit(what, &requests);
	wake_up_interruptible(&op_reader_queue);
}

void op_request_pass(void)
{
	request(WANT_PASS);
}

void op_request_last_pass(void)
{
	request(WANT_END);
}

/* If no ring has reached @level, asks for a wake-up when one does. */
static bool any_ring_reached(unsigned long level)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (op_ring_fill(&op_cpu_sampler(cpu)->ring) >= level)
			return true;
	}
	WRITE_ONCE(op_wakeup_level, min(READ_ONCE(op_wakeup_level), level));
	return false;
}

/* Every ring has the same levels. */
static const struct op_ring *first_ring(void)
{
	return &op_cpu_sampler(cpumask_first(cpu_possible_mask))->ring;
}

bool op_pass_is_due(void)
{
	return READ_ONCE(requests) || any_ring_reached(READ_ONCE(first_ring()->wake_level));
}

bool op_ring_is_nearly_full(void)
{
	return any_ring_reached(first_ring()->urgent_level);
}

bool op_take_pass_requests(void)
{
	WRITE_ONCE(op_wakeup_level, ULONG_MAX);
	return xchg(&requests, 0) & BIT(WANT_END);
}
