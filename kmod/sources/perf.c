// SPDX-License-Identifier: GPL-2.0
/* Samples from the kernel's perf counters, for a PMU that we do not drive or that is in use. */
#include <linux/percpu.h>
#include <linux/perf_event.h>

#include "compat/compat.h"
#include "sources/riscv/events.h"
#include "sources/speed.h"

struct perf_counter {
	struct perf_event *event;
	/* When perf's throttle last stopped it, and when it had last been started. */
	u64 stopped_at;
	u64 started_at;
	/* Its count at the last overflow, and where that landed. */
	u64 last_count;
	unsigned long last_pc;
};

struct perf_cpu {
	struct perf_counter counters[OP_MAX_EVENTS];
	struct irq_work restart;
	bool started;
};

static struct perf_cpu __percpu *perf_cpus;

static bool is_throttled(const struct perf_event *event)
{
	return event->hw.interrupts == U64_MAX;
}

/*
 * Perf's throttle stops a counter until the next tick and drops the samples unseen. Ours
 * loses none, so it takes over: this does at once what that tick would do.
 */
static void restart_throttled(struct irq_work *work)
{
	struct perf_cpu *state = container_of(work, struct perf_cpu, restart);
	struct op_sampler *sampler = this_cpu_ptr(op_cpu_samplers);
	u64 now = ktime_get_mono_fast_ns();
	unsigned int i;

	for (i = 0; i < op_events->nr_counters; i++) {
		struct perf_counter *counter = &state->counters[i];
		s64 ran = counter->stopped_at - counter->started_at;
		s64 stood = now - counter->stopped_at;

		if (counter->event->state != PERF_EVENT_STATE_ACTIVE ||
		    !is_throttled(counter->event))
			continue;
		/* Some machines run irq_work only at the tick, and by then periods have gone by. */
		if (ran > 0 && stood > ran && op_events->rows[i].kind == OP_KIND_SAMPLED)
			sampler->stats[OP_STAT_MISSED] +=
				div64_u64(stood, ran) * sampler->periods[i].factor;
		counter->started_at = now;
		counter->event->hw.interrupts = 0;
		counter->event->pmu->start(counter->event, 0);
	}
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	unsigned int index = (unsigned long)event->overflow_handler_context;
	struct perf_cpu *state = this_cpu_ptr(perf_cpus);
	struct perf_counter *counter = &state->counters[index];
	u64 count = local64_read(&event->count);

	if (!READ_ONCE(state->started))
		return;
	/*
	 * A long period is a sign of a storm. QEMU's RISC-V counters can read as several times any
	 * period, so there nothing must have run in it. Elsewhere that would miss a storm which
	 * lets a few instructions through.
	 */
	if (!IS_ENABLED(CONFIG_RISCV) || instruction_pointer(regs) == counter->last_pc)
		op_note_period_length(index, count - counter->last_count);
	counter->last_count = count;
	counter->last_pc = instruction_pointer(regs);
	/* Perf has armed the next period already, overshoot and all; this sets the one after. */
	event->hw.sample_period = op_overflow(regs, index, 0);
	/*
	 * Keep perf's throttle from counting up, as the NMI watchdog does. It then trips only
	 * where perf_event_max_sample_rate allows one sample a tick, but there every time.
	 */
	if (likely(!is_throttled(event))) {
		event->hw.interrupts = 0;
		return;
	}
	counter->stopped_at = ktime_get_mono_fast_ns();
	irq_work_queue(&state->restart);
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
	} else if (IS_ENABLED(CONFIG_RISCV)) {
		attr->type = op_riscv_perf_event(event, &attr->config);
	} else if (IS_ENABLED(CONFIG_X86)) {
		/* As in an event-select register. */
		attr->config = (event->number & 0xff) | event->unit_mask << 8 | event->extra |
			       (u64)(event->number >> 8) << 32;
	}
}

/* PMUs differ in which modes they can leave out, or must. Each refuses what it cannot do. */
static struct perf_event *create_with_modes(struct perf_event_attr attr, unsigned int cpu,
					    unsigned long index)
{
	struct perf_event *counter;

	counter = perf_event_create_kernel_counter(&attr, cpu, NULL, on_overflow, (void *)index);
	if (!IS_ERR(counter))
		return counter;
	/* Apple's cannot count guests. */
	attr.exclude_guest = 1;
	counter = perf_event_create_kernel_counter(&attr, cpu, NULL, on_overflow, (void *)index);
	if (!IS_ERR(counter))
		return counter;
	/* Some cannot tell user from kernel. The sample path then does. */
	attr.exclude_guest = 0;
	attr.exclude_kernel = 0;
	attr.exclude_user = 0;
	return perf_event_create_kernel_counter(&attr, cpu, NULL, on_overflow, (void *)index);
}

/*
 * On hybrid Intel, PERF_TYPE_RAW means the P-cores' PMU alone. A generic event finds the PMU
 * of any CPU, and that PMU's own type takes raw events.
 */
static u32 raw_type_of(struct perf_event_attr attr, unsigned int cpu)
{
	struct perf_event *cycles;
	u32 type;

	attr.type = PERF_TYPE_HARDWARE;
	attr.config = PERF_COUNT_HW_CPU_CYCLES;
	cycles = create_with_modes(attr, cpu, 0);
	if (IS_ERR(cycles))
		return PERF_TYPE_RAW;
	type = cycles->pmu->type;
	perf_event_release_kernel(cycles);
	return type;
}

static struct perf_event *create_counter(unsigned int cpu, unsigned int index)
{
	const struct op_stream_event *event = &op_events->rows[index].spec;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.sample_period = OP_MAX_PERIOD,
		.pinned = 1,
		.disabled = 1,
		.exclude_kernel = !event->kernel,
		.exclude_user = !event->user,
	};

	describe(event, cpu, &attr);
	if (attr.type == PERF_TYPE_RAW)
		attr.type = raw_type_of(attr, cpu);
	return create_with_modes(attr, cpu, index);
}

static void perf_release_cpu(unsigned int cpu)
{
	struct perf_cpu *state = per_cpu_ptr(perf_cpus, cpu);
	unsigned int i;

	for (i = 0; i < op_events->nr_counters && state->counters[i].event; i++) {
		perf_event_release_kernel(state->counters[i].event);
		state->counters[i].event = NULL;
	}
}

static void stop_counters(struct perf_cpu *state)
{
	unsigned int i;

	WRITE_ONCE(state->started, false);
	for (i = 0; i < op_events->nr_counters; i++)
		perf_event_disable(state->counters[i].event);
	irq_work_sync(&state->restart);
}

/* A pinned counter that finds no room goes into an error state, and says nothing. */
static bool all_fit(struct perf_cpu *state)
{
	bool fit = true;
	unsigned int i;

	for (i = 0; i < op_events->nr_counters; i++)
		perf_event_enable(state->counters[i].event);
	for (i = 0; i < op_events->nr_counters; i++)
		fit &= state->counters[i].event->state == PERF_EVENT_STATE_ACTIVE;
	stop_counters(state);
	return fit;
}

static int perf_claim_cpu(unsigned int cpu)
{
	struct perf_cpu *state = per_cpu_ptr(perf_cpus, cpu);
	unsigned int i;

	state->restart = IRQ_WORK_INIT_HARD(restart_throttled);
	for (i = 0; i < op_events->nr_counters; i++) {
		struct perf_event *counter = create_counter(cpu, i);
		int error = PTR_ERR_OR_ZERO(counter);

		if (error) {
			op_finding("perf has no counter on CPU %u that can sample %s (error %d)",
				   cpu,
				   op_counts_cycles(&op_events->rows[i].spec) ? "cycles" :
										"that event",
				   -error);
			perf_release_cpu(cpu);
			return error == -ENOMEM ? error : -EINVAL;
		}
		state->counters[i].event = counter;
	}
	if (all_fit(state))
		return 0;
	op_finding("CPU %u has too few free counters", cpu);
	perf_release_cpu(cpu);
	return -EBUSY;
}

static void perf_switch_cpu(unsigned int cpu, bool on)
{
	struct perf_cpu *state = per_cpu_ptr(perf_cpus, cpu);
	unsigned int i;

	if (!on) {
		stop_counters(state);
		return;
	}
	for (i = 0; i < op_events->nr_counters; i++) {
		u64 period = op_first_period(cpu, i);

		/* Some Intel cores refuse a short one, and would keep the old, longest period. */
		while (perf_event_period(state->counters[i].event, period) &&
		       period < OP_MAX_PERIOD)
			period *= 2;
		state->counters[i].started_at = ktime_get_mono_fast_ns();
	}
	WRITE_ONCE(state->started, true);
	for (i = 0; i < op_events->nr_counters; i++)
		perf_event_enable(state->counters[i].event);
}

static u64 read_count(unsigned int index)
{
	struct perf_event *event = this_cpu_ptr(perf_cpus)->counters[index].event;

	if (event->state == PERF_EVENT_STATE_ACTIVE)
		event->pmu->read(event);
	return local64_read(&event->count);
}

/* A counter that leaves out the kernel cannot be timed from in here. */
static u32 perf_measure_khz(unsigned int index)
{
	const struct perf_event *event = this_cpu_ptr(perf_cpus)->counters[index].event;

	if (event->state != PERF_EVENT_STATE_ACTIVE || event->attr.exclude_kernel)
		return 0;
	return op_time_counter(read_count, index);
}

static int perf_claim(void)
{
	perf_cpus = alloc_percpu(struct perf_cpu);
	if (perf_cpus)
		return 0;
	op_finding("there is no memory for perf's counters");
	return -ENOMEM;
}

static void perf_release(void)
{
	free_percpu(perf_cpus);
}

const struct op_source op_perf_source = {
	.name = "perf",
	.claim = perf_claim,
	.release = perf_release,
	.claim_cpu = perf_claim_cpu,
	.release_cpu = perf_release_cpu,
	.switch_cpu = perf_switch_cpu,
	.read_counter = read_count,
	.measure_khz = perf_measure_khz,
};
