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
bool op_reader_sleeps __read_mostly;

static unsigned long requests;
static DEFINE_PER_CPU(struct irq_work, wake_works);

static void wake_reader(struct irq_work *work)
{
	WRITE_ONCE(op_reader_sleeps, false);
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

bool op_pass_is_due(void)
{
	unsigned int cpu;

	if (READ_ONCE(requests))
		return true;
	for_each_possible_cpu(cpu) {
		if (op_ring_wants_reader(&op_cpu(cpu)->ring))
			return true;
	}
	WRITE_ONCE(op_reader_sleeps, true);
	return false;
}

bool op_take_pass_requests(void)
{
	WRITE_ONCE(op_reader_sleeps, false);
	return xchg(&requests, 0) & BIT(WANT_END);
}
