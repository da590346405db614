// SPDX-License-Identifier: GPL-2.0
/* Samples from the kernel's perf counters, for a PMU that we do not drive or that is in use. */
#include <linux/percpu.h>
#include <linux/perf_event.h>

#include "sources/source.h"

struct perf_cpu {
	struct perf_event *events[OP_MAX_EVENTS];
	bool started;
};

static DEFINE_PER_CPU(struct perf_cpu, perf_cpus);

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	unsigned int index = (unsigned long)event->overflow_handler_context;

	if (!READ_ONCE(this_cpu_ptr(&perf_cpus)->started))
		return;
	/*
	 * Perf's throttle drops samples unseen, and ours does not. So keep perf's from
	 * counting up, as the NMI watchdog does, and slow down if it trips even so.
	 */
	if ((s64)event->hw.interrupts < 0)
		op_slow_down(index);
	else
		event->hw.interrupts = 0;
	/* Perf has armed the next period already, overshoot and all; this sets the one after. */
	event->hw.sample_period = op_overflow(regs, index, 0);
}

static void describe(const struct op_stream_event *event, unsigned int cpu,
		     struct perf_event_attr *attr)
{
	attr->type = PERF_TYPE_RAW;
	attr->config = event->number;
	if (op_counts_cycles(event)) {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = PERF_COUNT_HW_CPU_CYCLES;
	} else if (!op_pmu_of(cpu)->cpu_type && event->number < PERF_COUNT_HW_MAX) {
		attr->type = PERF_TYPE_HARDWARE;
	} else if (IS_ENABLED(CONFIG_X86)) {
		/* As in an event-select register. */
		attr->config = (event->number & 0xff) | event->unit_mask << 8 | event->extra |
			       (u64)(event->number >> 8) << 32;
	}
}

static struct perf_event *create_counter(unsigned int cpu, unsigned long index)
{
	const struct op_stream_event *event = &op_events.events[index];
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.sample_period = event->count,
		.pinned = 1,
		.disabled = 1,
		.exclude_kernel = !event->kernel,
		.exclude_user = !event->user,
	};
	struct perf_event *counter;

	describe(event, cpu, &attr);
	counter = perf_event_create_kernel_counter(&attr, cpu, NULL, on_overflow, (void *)index);
	if (!IS_ERR(counter) || (event->kernel && event->user))
		return counter;
	/* Some PMUs cannot tell the modes apart. The sample path then does. */
	attr.exclude_kernel = 0;
	attr.exclude_user = 0;
	return perf_event_create_kernel_counter(&attr, cpu, NULL, on_overflow, (void *)index);
}

static void perf_release_cpu(unsigned int cpu)
{
	struct perf_cpu *state = per_cpu_ptr(&perf_cpus, cpu);
	unsigned int i;

	for (i = 0; i < op_events.nr && state->events[i]; i++) {
		perf_event_release_kernel(state->events[i]);
		state->events[i] = NULL;
	}
}

static void perf_stop_cpu(void)
{
	struct perf_cpu *state = raw_cpu_ptr(&perf_cpus);
	unsigned int i;

	WRITE_ONCE(state->started, false);
	for (i = 0; i < op_events.nr; i++)
		perf_event_disable(state->events[i]);
}

/* A pinned counter that finds no room goes into an error state, and says nothing. */
static bool all_fit(struct perf_cpu *state)
{
	bool fit = true;
	unsigned int i;

	for (i = 0; i < op_events.nr; i++) {
		perf_event_period(state->events[i], OP_MAX_PERIOD);
		perf_event_enable(state->events[i]);
	}
	for (i = 0; i < op_events.nr; i++)
		fit &= state->events[i]->state == PERF_EVENT_STATE_ACTIVE;
	perf_stop_cpu();
	return fit;
}

static int perf_claim_cpu(unsigned int cpu)
{
	struct perf_cpu *state = per_cpu_ptr(&perf_cpus, cpu);
	unsigned int i;

	for (i = 0; i < op_events.nr; i++) {
		struct perf_event *counter = create_counter(cpu, i);
		int error = PTR_ERR_OR_ZERO(counter);

		if (error) {
			op_finding("perf has no counter on CPU %u that can sample %s (error %d)",
				   cpu,
				   op_counts_cycles(&op_events.events[i]) ? "cycles" : "that event",
				   -error);
			perf_release_cpu(cpu);
			return error == -ENOMEM ? error : -EINVAL;
		}
		state->events[i] = counter;
	}
	if (all_fit(state))
		return 0;
	op_finding("CPU %u has too few free counters", cpu);
	perf_release_cpu(cpu);
	return -EBUSY;
}

static void perf_start_cpu(void)
{
	struct perf_cpu *state = raw_cpu_ptr(&perf_cpus);
	unsigned int i;

	WRITE_ONCE(state->started, true);
	for (i = 0; i < op_events.nr; i++) {
		perf_event_period(state->events[i], op_first_period(i));
		perf_event_enable(state->events[i]);
	}
}

const struct op_source op_perf_source = {
	.name = "perf",
	.claim_cpu = perf_claim_cpu,
	.release_cpu = perf_release_cpu,
	.start_cpu = perf_start_cpu,
	.stop_cpu = perf_stop_cpu,
	.start_may_sleep = true,
};
