// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU's counters run freely, and a timer on each CPU adds them to its totals before they
 * can wrap. No interrupt line is needed, so this works on boards that cannot sample by PMU.
 * It is a source of its own around the PMU driver, so that it follows hotplug and suspend.
 */
#include <linux/cpu.h>
#include <linux/percpu.h>
#include <linux/smp.h>

#include "compat/compat.h"
#include "control/counting.h"
#include "control/hotplug.h"
#include "control/select.h"

/* 32 bits last this long at up to 42 events a nanosecond. */
#define COLLECT_NS (100 * NSEC_PER_MSEC)
/* Hard, or a real-time task could hold it off. */
#define TIMER_MODE HRTIMER_MODE_REL_PINNED_HARD

struct totals {
	u64 enabled_ns;
	/* Less than that by the intervals in which the registers were wiped. */
	u64 counted_ns;
	u64 counts[OP_MAX_EVENTS];
	/* The part of counted_ns in which it was each event's turn. */
	u64 event_ns[OP_MAX_EVENTS];
};

/* Only its own CPU touches it, with interrupts off, unless that CPU is offline. */
struct counting_cpu {
	struct totals totals;
	u64 collected_at;
	u32 collected[OP_MAX_EVENTS];
	/* The events that have a counter. */
	u32 rows;
	bool running;
	struct hrtimer timer;
};

static struct counting_cpu __percpu *counting_cpus;
static const struct op_source *pmu;
static struct op_event_table counted;

static void start_counters(struct counting_cpu *cpu)
{
	memset(cpu->collected, 0, sizeof(cpu->collected));
	pmu->start_cpu();
}

static void collect(struct counting_cpu *cpu)
{
	u64 now = ktime_get_ns(), elapsed = now - cpu->collected_at;
	unsigned int event;

	cpu->collected_at = now;
	cpu->totals.enabled_ns += elapsed;
	if (!pmu->is_armed()) {
		pmu->stop_cpu();
		start_counters(cpu);
		return;
	}
	cpu->totals.counted_ns += elapsed;
	op_for_each_row(event, cpu->rows) {
		u32 value = pmu->read_counter(event);

		cpu->totals.event_ns[event] += elapsed;
		cpu->totals.counts[event] += value - cpu->collected[event];
		cpu->collected[event] = value;
	}
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	collect(container_of(timer, struct counting_cpu, timer));
	hrtimer_forward_now(timer, ns_to_ktime(COLLECT_NS));
	return HRTIMER_RESTART;
}

static void start_cpu(void)
{
	struct counting_cpu *cpu = this_cpu_ptr(counting_cpus);

	cpu->running = true;
	cpu->collected_at = ktime_get_ns();
	start_counters(cpu);
	op_hrtimer_setup(&cpu->timer, on_timer, TIMER_MODE);
	hrtimer_start(&cpu->timer, ns_to_ktime(COLLECT_NS), TIMER_MODE);
}

static void stop_cpu(void)
{
	struct counting_cpu *cpu = this_cpu_ptr(counting_cpus);

	hrtimer_cancel(&cpu->timer);
	collect(cpu);
	pmu->stop_cpu();
	cpu->running = false;
}

static bool place(unsigned int cpu, u32 rows)
{
	per_cpu_ptr(counting_cpus, cpu)->rows = rows;
	return !pmu->place || pmu->place(cpu, rows);
}

static struct op_source counting_source = {
	.name = "counting",
	.place = place,
	.start_cpu = start_cpu,
	.stop_cpu = stop_cpu,
};

static int attach(void)
{
	int error;

	pmu = op_identified_pmu();
	if (!pmu) {
		op_finding("the driver programs no PMU here");
		return -ENODEV;
	}
	counting_cpus = alloc_percpu(struct counting_cpu);
	if (!counting_cpus)
		return -ENOMEM;
	counting_source.claim = pmu->claim_for_counting;
	counting_source.release = pmu->release;
	counting_source.claim_cpu = pmu->claim_cpu;
	counting_source.release_cpu = pmu->release_cpu;
	error = op_cpus_attach(&counting_source, &counted);
	if (error)
		free_percpu(counting_cpus);
	return error;
}

int op_counting_attach(const struct op_stream_event *events, unsigned int nr_events)
{
	unsigned int i;
	int error;

	op_events_clear(&counted);
	for (i = 0; i < nr_events; i++)
		op_events_add(&counted, OP_KIND_COUNTED, events[i]);
	/* For the seeds that turns are drawn from. */
	op_periods_reset();
	error = attach();
	if (error)
		op_verdict(OP_VERDICT_ERROR, "cannot count these events");
	else
		op_verdict(OP_VERDICT_OK, "counting with the PMU");
	return error;
}

void op_counting_detach(void)
{
	op_cpus_detach();
	free_percpu(counting_cpus);
}

static void read_here(void *totals)
{
	struct counting_cpu *cpu = this_cpu_ptr(counting_cpus);

	if (cpu->running)
		collect(cpu);
	*(struct totals *)totals = cpu->totals;
}

void op_show_counts(struct seq_file *out)
{
	unsigned int cpu, event;
	struct totals totals;

	cpus_read_lock();
	for_each_possible_cpu(cpu) {
		if (cpu_online(cpu))
			smp_call_function_single(cpu, read_here, &totals, true);
		else
			totals = per_cpu_ptr(counting_cpus, cpu)->totals;
		if (!totals.enabled_ns)
			continue;
		seq_printf(out, "%u %llu %llu", cpu, totals.enabled_ns, totals.counted_ns);
		for (event = 0; event < counted.nr_counters; event++)
			seq_printf(out, " %llu", totals.counts[event]);
		for (event = 0; event < counted.nr_counters; event++)
			seq_printf(out, " %llu", totals.event_ns[event]);
		seq_putc(out, '\n');
	}
	cpus_read_unlock();
}
