// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps a source running on every CPU, through hotplug and lost registers.
 *
 * The hotplug states are set up and removed without their callbacks, which we call ourselves.
 * The kernel would run them in a thread on each CPU, and a real-time task can starve that.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/smp.h>

#include "buffer/wakeup.h"
#include "compat/compat.h"
#include "control/hotplug.h"
#include "control/turns.h"
#include "images/requests.h"
#include "sample/user_address.h"
#include "sources/software.h"
#include "sources/speed.h"
#include "wall/sampler.h"

#define WATCHDOG_INTERVAL (HZ / 10)
/* An overflow that is about to be taken looks like a swallowed one, but not thrice running. */
#define WATCHDOG_STRIKES 3

struct cpu_state {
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
			this_cpu_ptr(op_cpu_samplers)->stats[OP_STAT_REARMED]++;
			cpu->strikes = 0;
			source->start_cpu();
		}
		mod_timer(timer, jiffies + (cpu->strikes ? 1 : WATCHDOG_INTERVAL));
	}
	local_irq_restore(flags);
}

static void start_here(void *state)
{
	struct cpu_state *cpu = state;

	cpu->running = true;
	cpu->strikes = 0;
	op_turns_start_cpu();
	if (source->is_armed)
		mod_timer(&cpu->watchdog, jiffies + WATCHDOG_INTERVAL);
}

static void stop_here(void *state)
{
	struct cpu_state *cpu = state;

	cpu->running = false;
	op_turns_stop_cpu();
}

static void switch_cpu(unsigned int number, bool on)
{
	struct cpu_state *cpu = per_cpu_ptr(&cpu_states, number);

	/* These need no counter. */
	op_wall_switch_cpu(number, on);
	op_software_switch_cpu(number, on);
	if (!cpu->claimed || cpu->running == on)
		return;
	if (!on)
		op_speed_stop(number);
	if (source->switch_cpu) {
		cpu->running = on;
		source->switch_cpu(number, on);
	} else {
		smp_call_function_single(number, on ? start_here : stop_here, cpu, true);
	}
	if (on)
		op_speed_start(number, source);
	else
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

static void identify_here(void *pmu)
{
#ifdef OP_HAVE_PMU
	if (!op_pmu_source.identify_cpu(pmu))
		memset(pmu, 0, sizeof(struct op_pmu_info));
#endif
}

static int identify_once(unsigned int number)
{
	if (!op_pmu_of(number)->cpu_type)
		smp_call_function_single(number, identify_here, op_pmu_of(number), true);
	return 0;
}

static int check_events(unsigned int number)
{
	const struct op_pmu_info *pmu = op_pmu_of(number);
	unsigned int i, j;

	for (i = 0; source != &op_timer_source && i < op_events->nr_counters; i++) {
		const struct op_stream_event *event = &op_events->rows[i].spec;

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

static int claim_cpu(unsigned int number)
{
	int error = check_events(number) ?: source->claim_cpu(number);

	per_cpu(cpu_states, number).claimed = !error;
	return error;
}

static void release_cpu(unsigned int number)
{
	struct cpu_state *cpu = per_cpu_ptr(&cpu_states, number);

	if (cpu->claimed)
		source->release_cpu(number);
	cpu->claimed = false;
}

/* Never fails: a profiler has no business keeping a CPU offline. */
static int attach_cpu(unsigned int number)
{
	/* Dynamic states have no set order, so that callback may not have run yet. */
	identify_once(number);
	if (claim_cpu(number) || op_turns_check(number)) {
		release_cpu(number);
		op_verdict(OP_VERDICT_WARNING, "CPU %u came online and is not sampled", number);
	}
	switch_cpu(number, running);
	return 0;
}

static int detach_cpu(unsigned int number)
{
	switch_cpu(number, false);
	release_cpu(number);
	op_user_address_sync(number);
	op_wakeup_sync(number);
	op_requests_sync(op_cpu_sampler(number));
	return 0;
}

int op_cpus_attach(const struct op_source *chosen, struct op_event_table *events)
{
	unsigned int cpu;
	int error;

	op_events = events;
	error = chosen->claim ? chosen->claim() : 0;
	if (error)
		return error;
	source = chosen;
	cpus_read_lock();
	attach_state = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN, "oprofile:sample",
							    attach_cpu, detach_cpu);
	error = min(attach_state, 0);
	for_each_online_cpu(cpu)
		error = error ?: claim_cpu(cpu);
	error = error ?: op_turns_plan(chosen, events);
	cpus_read_unlock();
	if (error)
		op_cpus_detach();
	return error;
}

void op_cpus_detach(void)
{
	unsigned int cpu;

	cpus_read_lock();
	if (attach_state > 0)
		cpuhp_remove_state_nocalls_cpuslocked(attach_state);
	for_each_online_cpu(cpu)
		detach_cpu(cpu);
	cpus_read_unlock();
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
	cpus_read_lock();
	identify_state = cpuhp_setup_state_nocalls_cpuslocked(
		CPUHP_AP_ONLINE_DYN, "oprofile:identify", identify_once, NULL);
	for_each_online_cpu(number)
		identify_once(number);
	cpus_read_unlock();
	return min(identify_state, 0);
}

void op_hotplug_exit(void)
{
	cpuhp_remove_state_nocalls(identify_state);
}
