// SPDX-License-Identifier: GPL-2.0
/*
 * When the next sample comes, and how much this one weighs. A sample always weighs
 * the periods that it stands for, so throttling and late interrupts change no share.
 * All of this runs in the overflow handler.
 */
#include <linux/math64.h>
#include <linux/random.h>
#include <linux/ktime.h>

#include "core.h"

/* One sample in this many is timed, and the throttle is reconsidered. */
#define WINDOW 64
#define MAX_SLOWDOWN_PER_WINDOW 16
/* Past this, the place where the interrupt landed says too little about the delay. */
#define MAX_LATE_PERIODS 4

void op_pace_reset(struct op_cpu *cpu)
{
	unsigned int event;

	cpu->random = get_random_u32() | 1;
	for (event = 0; event < OP_MAX_EVENTS; event++)
		cpu->pace[event] = (struct op_pace){ .factor = 1, .window_left = WINDOW };
}

static void set_factor(struct op_cpu *cpu, unsigned int event, u64 factor)
{
	const struct op_stream_event *wanted = &op_events.events[event];
	struct op_pace *pace = &cpu->pace[event];
	u32 mean, spread;
	bool plain;

	pace->factor = clamp_t(u64, factor, 1, OP_MAX_PERIOD / wanted->count);
	mean = wanted->count * pace->factor;
	/* Spread over a whole period's width, each sample's phase is independent of the last. */
	spread = op_active.jitter ? min(mean / 2, OP_MAX_PERIOD - mean) : 0;
	pace->shortest = mean - spread;
	pace->choices = 2 * spread + 1;

	plain = pace->factor == 1 && !op_active.depth && !op_active.only_tgid &&
		!op_active.test_period;
	pace->plain_below[0] = plain && wanted->kernel ? pace->shortest : 0;
	pace->plain_below[1] = plain && wanted->user ? pace->shortest : 0;
}

u32 op_first_period(unsigned int event)
{
	struct op_cpu *cpu = raw_cpu_ptr(op_cpus);
	u32 period;

	set_factor(cpu, event, cpu->pace[event].factor);
	if (op_active.test_period)
		return op_active.test_period;
	period = op_next_period(cpu, &cpu->pace[event]);
	/* Part of the way in, or regions shorter than a period would never be sampled. */
	return op_active.jitter ? 1 + op_random_below(cpu, period) : period;
}

void op_slow_down(unsigned int event)
{
	struct op_cpu *cpu = this_cpu_ptr(op_cpus);

	set_factor(cpu, event, 2ULL * cpu->pace[event].factor);
}

/* Holds each event to an equal part of the CPU's limit. */
static noinline void throttle(struct op_cpu *cpu, unsigned int event, u64 began)
{
	struct op_pace *pace = &cpu->pace[event];
	u64 now = ktime_get_mono_fast_ns();
	u32 took = clamp_t(s64, now - began, 0, NSEC_PER_SEC);
	u64 elapsed = clamp_t(s64, now - pace->window_start, 1, NSEC_PER_SEC);
	u64 allowed = div_u64(elapsed * op_active.cpu_limit, 100 * op_events.nr) + 1;
	u64 used;

	WRITE_ONCE(cpu->longest_sample_ns, max(cpu->longest_sample_ns, took));
	/* One stall, such as a hypervisor's, must not pass for the usual cost. */
	took = min(took, 4 * (pace->sample_ns + op_active.interrupt_ns));
	pace->sample_ns = (3 * (u64)pace->sample_ns + took) / 4;
	used = min((u64)WINDOW * (pace->sample_ns + op_active.interrupt_ns),
		   allowed * MAX_SLOWDOWN_PER_WINDOW);

	if (used > allowed)
		set_factor(cpu, event, div64_u64(used * pace->factor, allowed) + 1);
	else if (used < allowed / 2 && pace->factor > 1)
		set_factor(cpu, event, 3ULL * pace->factor / 4);
	pace->window_start = now;
	pace->window_left = WINDOW;
}

/* Returns the periods that went by unseen, as far as this sample may stand for them. */
static noinline u32 catch_up(struct op_cpu *cpu, unsigned int event, u64 overshoot)
{
	u32 count = op_events.events[event].count, factor = cpu->pace[event].factor;
	u64 periods = div_u64(overshoot, count * factor);
	u32 late = min_t(u64, periods, min_t(u32, MAX_LATE_PERIODS, U32_MAX / factor - 1));

	cpu->stats[OP_STAT_LATE] += late * factor;
	cpu->stats[OP_STAT_MISSED] += (periods - late) * factor;
	return late * factor;
}

static u32 count_test_overflow(struct op_cpu *cpu)
{
	WRITE_ONCE(cpu->test_overflows, cpu->test_overflows + 1);
	cpu->test_saw_nmi = in_nmi();
	return op_active.test_period;
}

u32 op_weigh_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot)
{
	struct op_cpu *cpu = this_cpu_ptr(op_cpus);
	struct op_pace *pace = &cpu->pace[event];
	u32 weight = pace->factor, period;
	u32 mean = op_events.events[event].count * weight;
	u64 began = 0;

	if (unlikely(op_active.test_period))
		return count_test_overflow(cpu);
	if (unlikely(!--pace->window_left))
		began = ktime_get_mono_fast_ns();

	raw_write_seqcount_begin(&cpu->sequence);
	if (unlikely(weight > 1))
		cpu->stats[OP_STAT_THROTTLED] += weight - 1;
	if (unlikely(overshoot >= mean)) {
		weight += catch_up(cpu, event, overshoot);
		overshoot -= div_u64(overshoot, mean) * mean;
	}
	cpu->stats[OP_STAT_INTERRUPTS]++;
	cpu->stats[OP_STAT_RECEIVED] += weight;
	cpu->stats[op_take_sample(cpu, regs, event, weight)] += weight;
	raw_write_seqcount_end(&cpu->sequence);

	if (unlikely(!pace->window_left))
		throttle(cpu, event, began);
	period = op_next_period(cpu, pace);
	/* The overshoot counts towards the next period, or totals would run low. */
	return likely(overshoot < period) ? period - overshoot : 1;
}

u64 op_cpu_stat(unsigned int number, enum op_stat stat)
{
	struct op_cpu *cpu = op_cpu(number);
	unsigned int sequence;
	u64 value;

	do {
		sequence = raw_read_seqcount_begin(&cpu->sequence);
		value = cpu->stats[stat];
	} while (read_seqcount_retry(&cpu->sequence, sequence));
	return value;
}

u64 op_total_stat(enum op_stat stat)
{
	u64 total = stat == OP_STAT_NAMES_LOST ? op_outbox_lost() : 0;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		total += op_cpu_stat(cpu, stat);
	return total;
}

u64 op_longest_sample_ns(void)
{
	unsigned int cpu;
	u32 longest = 0;

	for_each_possible_cpu(cpu)
		longest = max(longest, READ_ONCE(op_cpu(cpu)->longest_sample_ns));
	return longest;
}
