// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU goes through the groups of events in rounds. A round gives every group the same time,
 * and a group whose turn ran late has that much less in the next. So with N groups an event has
 * run for one Nth of the time, and it makes up for that by taking samples N times as often.
 * No sample needs a weight, and any part of a profile is as true as the whole.
 *
 * The length of a round and the order within it are drawn at random. No group is then more likely
 * than another to be on at a given moment, however periodic the work or coarse the timer.
 */
#include <linux/bitops.h>
#include <linux/cpumask.h>
#include <linux/hrtimer.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "buffer/metadata.h"
#include "compat/compat.h"
#include "control/turns.h"

/* Hard, or a real-time task could hold it off. */
#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD
/* A change of turn costs about four interrupts, and so a fifth of a percent. */
#define INTERRUPTS_IN_TURN 2000
#define SHORTEST_MEAN_NS NSEC_PER_MSEC
#define LONGEST_MEAN_NS (20 * NSEC_PER_MSEC)
/* After a stall, such as a hypervisor's, no group sits out more turns than this. */
#define MOST_TURNS_OWED 4

/* Only its own CPU touches it, with interrupts off. */
struct cpu_turns {
	struct hrtimer timer;
	u64 began;
	unsigned int group;
	/* The time that each group has yet to run in this round. Negative if it has overrun. */
	s32 due_ns[OP_MAX_EVENTS];
};

static DEFINE_PER_CPU(struct cpu_turns, cpu_turns);

/* These change only while nothing runs. A group has a bit for each of its rows. */
static const struct op_source *source;
static u32 groups[OP_MAX_EVENTS];
static unsigned int nr_groups;

static bool fits_every_cpu(u32 rows)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		if (source->place && !source->place(cpu, rows))
			return false;
	}
	return true;
}

/* Puts the @steady rows in every group, and each other in the first with room. 0 on failure. */
static unsigned int make_groups(u32 all, u32 steady)
{
	unsigned int row, group, count = 0;

	op_for_each_row(row, all & ~steady) {
		for (group = 0; group < count && !fits_every_cpu(groups[group] | BIT(row)); group++)
			;
		if (group == count) {
			if (!fits_every_cpu(steady | BIT(row)))
				return 0;
			groups[count++] = steady;
		}
		groups[group] |= BIT(row);
	}
	return count;
}

/* Cycles stay on, as they tell the time. So do the earliest of the rest, where there is room. */
static u32 choose_steady(const struct op_event_table *events, u32 all)
{
	unsigned int row, fewest;
	u32 steady = 0;

	op_for_each_row(row, all) {
		if (!steady && op_counts_cycles(&events->rows[row].spec))
			steady = BIT(row);
	}
	fewest = make_groups(all, steady);
	op_for_each_row(row, all & ~steady) {
		if (fewest && make_groups(all, steady | BIT(row)) == fewest)
			steady |= BIT(row);
	}
	return steady;
}

int op_turns_plan(const struct op_source *chosen, struct op_event_table *events)
{
	u32 all = BIT_ULL(events->nr_counters) - 1, steady, length;
	unsigned int row, cpu;

	source = chosen;
	groups[0] = all;
	nr_groups = 1;
	events->turn_ns = 0;
	if (fits_every_cpu(all))
		return 0;
	steady = choose_steady(events, all);
	nr_groups = make_groups(all, steady);
	if (!nr_groups) {
		op_finding("there are too few suitable counters for these events to take turns");
		return -EINVAL;
	}
	op_for_each_row(row, all & ~steady) {
		struct op_event_row *event = &events->rows[row];

		event->turns = nr_groups;
		event->spec.count = max(event->spec.count / nr_groups, 1U);
	}
	length = max_t(u32, op_active.interrupt_ns * INTERRUPTS_IN_TURN, hrtimer_resolution);
	events->turn_ns = clamp_t(u32, length, SHORTEST_MEAN_NS, LONGEST_MEAN_NS);
	op_verdict(OP_VERDICT_OK, "the events take turns in %u groups, for about %u ns each",
		   nr_groups, events->turn_ns);
	for_each_possible_cpu(cpu)
		memset(per_cpu(cpu_turns, cpu).due_ns, 0, sizeof(cpu_turns.due_ns));
	return 0;
}

int op_turns_check(unsigned int cpu)
{
	unsigned int group;

	for (group = 0; source->place && group < nr_groups; group++) {
		if (!source->place(cpu, groups[group])) {
			op_finding("CPU %u has too few suitable counters", cpu);
			return -EINVAL;
		}
	}
	return 0;
}

int op_post_counters(void)
{
	unsigned int nr_cpus = min_t(unsigned int, nr_cpu_ids, OP_MAX_DESCRIBED_CPUS), row, cpu;
	struct op_counters_record *record;
	size_t size = struct_size(record, cpus, nr_cpus);
	int error;

	if (op_events->nr_counters < 2)
		return 0;
	record = kzalloc(size, GFP_KERNEL);
	if (!record)
		return -ENOMEM;
	record->turn_ns = op_events->turn_ns;
	record->nr_counters = op_events->nr_counters;
	for (row = 0; row < op_events->nr_counters; row++)
		record->turns[row] = op_events->rows[row].turns;
	for_each_possible_cpu(cpu) {
		if (cpu >= nr_cpus)
			break;
		record->cpus[cpu].first_alike = op_first_cpu_like(cpu);
		strscpy(record->cpus[cpu].type, op_pmu_of(cpu)->cpu_type ?: "",
			sizeof(record->cpus[cpu].type));
	}
	error = op_metadata_post(OP_RECORD_COUNTERS, record, size, NULL);
	kfree(record);
	return error;
}

/* Any one of those that are due some time, each as likely as another. */
static unsigned int draw_group(struct cpu_turns *turns, struct op_sampler *sampler)
{
	for (;;) {
		unsigned int group, chosen = 0, nr_due = 0;
		u32 length;

		for (group = 0; group < nr_groups; group++) {
			if (turns->due_ns[group] > 0 && !op_random_below(sampler, ++nr_due))
				chosen = group;
		}
		if (nr_due)
			return chosen;
		length = op_events->turn_ns / 2 + op_random_below(sampler, op_events->turn_ns);
		for (group = 0; group < nr_groups; group++)
			turns->due_ns[group] += length;
	}
}

/* Returns when it is to end. */
static ktime_t begin_turn(struct cpu_turns *turns)
{
	turns->group = draw_group(turns, this_cpu_ptr(op_cpu_samplers));
	source->place(smp_processor_id(), groups[turns->group]);
	source->start_cpu();
	turns->began = ktime_get_ns();
	return ns_to_ktime(turns->began + turns->due_ns[turns->group]);
}

static void end_turn(struct cpu_turns *turns)
{
	s32 *due_ns = &turns->due_ns[turns->group];
	u64 now = ktime_get_ns();

	source->stop_cpu();
	*due_ns -= min_t(u64, now - turns->began, *due_ns + MOST_TURNS_OWED * op_events->turn_ns);
}

static enum hrtimer_restart change_turn(struct hrtimer *timer)
{
	struct cpu_turns *turns = container_of(timer, struct cpu_turns, timer);

	end_turn(turns);
	hrtimer_set_expires(timer, begin_turn(turns));
	return HRTIMER_RESTART;
}

void op_turns_start_cpu(void)
{
	struct cpu_turns *turns = this_cpu_ptr(&cpu_turns);

	if (nr_groups == 1) {
		source->start_cpu();
		return;
	}
	op_hrtimer_setup(&turns->timer, change_turn, TIMER_MODE);
	hrtimer_start(&turns->timer, begin_turn(turns), TIMER_MODE);
}

void op_turns_stop_cpu(void)
{
	struct cpu_turns *turns = this_cpu_ptr(&cpu_turns);

	if (nr_groups == 1) {
		source->stop_cpu();
		return;
	}
	hrtimer_cancel(&turns->timer);
	end_turn(turns);
}
