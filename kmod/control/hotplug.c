// SPDX-License-Identifier: GPL-2.0
/* Keeps a source running on every CPU, through hotplug and lost registers. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/smp.h>

#include "buffer/wakeup.h"
#include "compat/compat.h"
#include "control/hotplug.h"
#include "images/requests.h"
#include "sample/user_address.h"

#define WATCHDOG_INTERVAL (HZ / 10)
/* An overflow that is about to be taken looks like a swallowed one, but not thrice running. */
#define WATCHDOG_STRIKES 3

struct cpu_state {
	int claim_error;
	bool claimed;
	bool running;
	unsigned int strikes;
	struct timer_list watchdog;
};

static DEFINE_PER_CPU(struct cpu_state, cpu_states);

static int identify_state;
static int attach_state;

/* The hotplug callbacks read these; they change only while those cannot run. */
static const struct op_source *source;
static bool running;
static bool attached;

bool op_cpu_is_claimed(unsigned int cpu)
{
	return per_cpu(cpu_states, cpu).claimed;
}

static void watchdog(struct timer_list *timer)
{
	struct cpu_state *cpu = container_of(timer, struct cpu_state, watchdog);
	unsigned long flags;

	local_irq_save(flags);
	if (cpu->running) {
		cpu->strikes = source->is_armed() ? 0 : cpu->strikes + 1;
		if (cpu->strikes == WATCHDOG_STRIKES) {
			source->stop_cpu();
			this_cpu_ptr(op_cpus)->stats[OP_STAT_REARMED]++;
			cpu->strikes = 0;
			source->start_cpu();
		}
		mod_timer(timer, jiffies + (cpu->strikes ? 1 : WATCHDOG_INTERVAL));
	}
	local_irq_restore(flags);
}

/* On the CPU, in the context that the source asks for. */
static int switch_here(void *on)
{
	struct cpu_state *cpu = raw_cpu_ptr(&cpu_states);

	cpu->running = on;
	if (!on) {
		source->stop_cpu();
		return 0;
	}
	cpu->strikes = 0;
	source->start_cpu();
	if (source->is_armed)
		mod_timer(&cpu->watchdog, jiffies + WATCHDOG_INTERVAL);
	return 0;
}

static void switch_by_ipi(void *on)
{
	switch_here(on);
}

static void switch_cpu(unsigned int number, bool on)
{
	struct cpu_state *cpu = per_cpu_ptr(&cpu_states, number);

	if (!cpu->claimed || cpu->running == on)
		return;
	if (source->start_may_sleep)
		smp_call_on_cpu(number, switch_here, on ? cpu : NULL, false);
	else
		smp_call_function_single(number, switch_by_ipi, on ? cpu : NULL, true);
	if (!on)
		op_timer_delete_sync(&cpu->watchdog);
}

void op_cpus_run(bool on)
{
	unsigned int cpu;

	cpus_read_lock();
	running = on;
	for_each_online_cpu(cpu)
		switch_cpu(cpu, on);
	cpus_read_unlock();
}

static int identify_once(unsigned int number)
{
#ifdef OP_HAVE_PMU
	struct op_pmu_info *pmu = op_pmu_of(number);

	if (pmu->cpu_type)
		return 0;
	local_irq_disable();
	if (!op_pmu_source.identify_cpu(pmu))
		memset(pmu, 0, sizeof(*pmu));
	local_irq_enable();
#endif
	return 0;
}

static int check_events(unsigned int number)
{
	const struct op_pmu_info *pmu = op_pmu_of(number);
	unsigned int i, j;

	for (i = 0; source != &op_timer_source && i < op_events.nr; i++) {
		const struct op_stream_event *event = &op_events.events[i];

		for (j = 0; j < pmu->nr_absent && !op_counts_cycles(event); j++) {
			if (pmu->absent[j] != OP_EVENT_KEY(event->number, event->unit_mask))
				continue;
			op_finding("CPU %u (%s) does not implement event 0x%x", number,
				   pmu->cpu_type, event->number);
			return -EINVAL;
		}
	}
	return 0;
}

/* Never fails: a profiler has no business keeping a CPU offline. */
static int attach_cpu(unsigned int number)
{
	struct cpu_state *cpu = per_cpu_ptr(&cpu_states, number);

	/* Dynamic states have no set order, so that callback may not have run yet. */
	identify_once(number);
	cpu->claim_error = check_events(number) ?: source->claim_cpu(number);
	cpu->claimed = !cpu->claim_error;
	if (cpu->claim_error && attached)
		op_verdict(OP_VERDICT_WARNING, "CPU %u came online and is not sampled", number);
	switch_cpu(number, running);
	return 0;
}

static int detach_cpu(unsigned int number)
{
	struct cpu_state *cpu = per_cpu_ptr(&cpu_states, number);

	switch_cpu(number, false);
	if (cpu->claimed)
		source->release_cpu(number);
	cpu->claimed = false;
	cpu->claim_error = 0;
	op_user_address_sync(number);
	op_wakeup_sync(number);
	op_requests_sync(number);
	return 0;
}

int op_cpus_attach(const struct op_source *chosen)
{
	int error = chosen->claim ? chosen->claim() : 0;
	unsigned int cpu;

	if (error)
		return error;
	source = chosen;
	cpus_read_lock();
	attach_state = cpuhp_setup_state_cpuslocked(CPUHP_AP_ONLINE_DYN, "oprofile:sample",
						    attach_cpu, detach_cpu);
	error = min(attach_state, 0);
	for_each_online_cpu(cpu)
		error = error ?: per_cpu(cpu_states, cpu).claim_error;
	attached = !error;
	cpus_read_unlock();
	if (error)
		op_cpus_detach();
	return error;
}

void op_cpus_detach(void)
{
	if (attach_state > 0)
		cpuhp_remove_state(attach_state);
	attached = false;
	running = false;
	if (source->release)
		source->release();
	source = NULL;
}

int op_hotplug_init(void)
{
	unsigned int number;

	for_each_possible_cpu(number)
		timer_setup(&per_cpu_ptr(&cpu_states, number)->watchdog, watchdog,
			    TIMER_PINNED | TIMER_DEFERRABLE);
	identify_state =
		cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "oprofile:identify", identify_once, NULL);
	return min(identify_state, 0);
}

void op_hotplug_exit(void)
{
	cpuhp_remove_state_nocalls(identify_state);
}
