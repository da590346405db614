// SPDX-License-Identifier: GPL-2.0
/* Perf calls us at every event, in the task that has it, and the periods are counted down here. */
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "sources/software.h"
#include "sources/source.h"
#include "wall/ticks.h"

/* By row, from the first that is a software event. */
struct software_cpu {
	struct perf_event *events[OP_NR_SOFTWARE_EVENTS];
	/* Until the next sample; 0 while sampling is off. */
	u32 left[OP_NR_SOFTWARE_EVENTS];
};

static DEFINE_PER_CPU(struct software_cpu, software_cpus);
/* NULL while closed. */
static const struct op_event_table *table;

static const u8 perf_numbers[OP_NR_SOFTWARE_EVENTS] = {
	[OP_SOFTWARE_PAGE_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS,
	[OP_SOFTWARE_MAJOR_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS_MAJ,
	[OP_SOFTWARE_CONTEXT_SWITCHES] = PERF_COUNT_SW_CONTEXT_SWITCHES,
	[OP_SOFTWARE_CPU_MIGRATIONS] = PERF_COUNT_SW_CPU_MIGRATIONS,
};

/* The scheduler's registers are the same at every switch. The program's say where it stopped. */
static struct pt_regs *registers_of_switch(struct pt_regs *scheduler)
{
	struct pt_regs *program = task_pt_regs(current);

	return op_has_wall_time(current) && !current->in_execve && !op_is_user_worker(current) ?
		       program :
		       scheduler;
}

static u32 take_sample(struct pt_regs *regs, unsigned int row)
{
	struct op_sampler *sampler = this_cpu_ptr(op_cpu_samplers);
	u32 period;

	WRITE_ONCE(sampler->in_tick, true);
	/* An overflow's NMI leaves the sampler alone from here on. */
	barrier();
	sampler->in_scheduler =
		table->rows[row].spec.number - OP_EVENT_SOFTWARE >= OP_SOFTWARE_CONTEXT_SWITCHES;
	period = op_general_overflow(sampler->in_scheduler ? registers_of_switch(regs) : regs, row,
				     0);
	sampler->in_scheduler = false;
	barrier();
	WRITE_ONCE(sampler->in_tick, false);
	return period;
}

static void on_event(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	unsigned int index = (unsigned long)event->overflow_handler_context;
	unsigned long flags;
	u32 *left;

	local_irq_save(flags);
	left = &this_cpu_ptr(&software_cpus)->left[index];
	if (*left && !--*left)
		*left = take_sample(regs, table->nr_counters + index);
	local_irq_restore(flags);
}

/* Perf drops a CPU's events as it goes offline. Without @wanted, this only releases them. */
static int renew(unsigned int cpu, unsigned long index, bool wanted)
{
	struct perf_event **event = &per_cpu_ptr(&software_cpus, cpu)->events[index], *made;
	u32 number = table->rows[table->nr_counters + index].spec.number;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = perf_numbers[number - OP_EVENT_SOFTWARE],
		.sample_period = 1,
		.pinned = 1,
	};

	if (*event && wanted && (*event)->state == PERF_EVENT_STATE_ACTIVE)
		return 0;
	if (*event)
		perf_event_release_kernel(*event);
	made = wanted ?
		       perf_event_create_kernel_counter(&attr, cpu, NULL, on_event, (void *)index) :
		       NULL;
	*event = IS_ERR(made) ? NULL : made;
	return cpu_online(cpu) ? PTR_ERR_OR_ZERO(made) : 0;
}

static int renew_all(bool wanted)
{
	unsigned int cpu, index;
	int error = 0;

	for_each_possible_cpu(cpu) {
		for (index = 0; index < table->nr_software; index++)
			error = renew(cpu, index, wanted && cpu_online(cpu)) ?: error;
	}
	if (error)
		op_verdict(OP_VERDICT_ERROR, "perf refused a software event (error %d)", -error);
	return error;
}

/* Making an event takes the CPU hotplug lock, so a CPU that comes online must wait for this. */
static void renew_later(struct work_struct *work)
{
	renew_all(true);
}

static DECLARE_WORK(renewal, renew_later);

static void switch_here(void *on)
{
	unsigned int index;

	for (index = 0; index < table->nr_software; index++)
		this_cpu_ptr(&software_cpus)->left[index] =
			on ? op_first_period(smp_processor_id(), table->nr_counters + index) : 0;
}

void op_software_switch_cpu(unsigned int cpu, bool on)
{
	if (!table)
		return;
	smp_call_function_single(cpu, switch_here, (void *)(long)on, true);
	if (on)
		schedule_work(&renewal);
}

int op_software_open(const struct op_event_table *events)
{
	if (!events->nr_software)
		return 0;
	table = events;
	return renew_all(true);
}

void op_software_close(void)
{
	if (!table)
		return;
	cancel_work_sync(&renewal);
	renew_all(false);
	table = NULL;
}
