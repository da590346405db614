// SPDX-License-Identifier: GPL-2.0
/*
 * Times a few microseconds of each busy CPU's cycles, 10 times a second.
 *
 * The number of samples would not do as a measure: counters stop in idle, and a lost sample would
 * pass for a slower clock. Nor would cpufreq, which knows nothing of turbo or firmware throttling.
 */
#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/timer.h>

#include "buffer/metadata.h"
#include "compat/compat.h"
#include "sources/speed.h"
#include "state/events.h"
#include "state/stats.h"

#define INTERVAL DIV_ROUND_UP(HZ, 10)
/* Interrupts are off meanwhile. A coarse clock or a slow counter needs longer than the least. */
#define LEAST_SPIN_NS 4000
#define MOST_SPIN_NS 40000
#define CLOCK_STEPS_IN_SPIN 32
#define READINGS_IN_SPIN 4
#define MOST_READS_FOR_STEP 256
#define HIGHEST_KHZ 16000000

/* One word holds the number of measurements above their sum, so both are taken at once. */
#define SUM_BITS 44
#define MOST_MEASUREMENTS (BIT(63 - SUM_BITS) - 1)

struct cpu_speed {
	struct timer_list timer;
	/* NULL while the timer is stopped. */
	const struct op_source *source;
	unsigned int event;
	unsigned long measured_at;
	atomic64_t khz;
};

static DEFINE_PER_CPU(struct cpu_speed, speeds);

struct reading {
	u64 ns;
	u32 took_ns;
	u32 cycles;
};

static noinline struct reading take_reading(u64 (*read)(unsigned int event), unsigned int event)
{
	u64 before = ktime_get_mono_fast_ns();
	u32 cycles = read(event);
	u64 after = ktime_get_mono_fast_ns();

	return (struct reading){ after, after - before, cycles };
}

/* An upper bound on the clock's resolution; 0 if it stands still, as jiffies do in here. */
static u64 clock_step_ns(void)
{
	u64 first = ktime_get_mono_fast_ns(), now = first;
	unsigned int left;

	for (left = MOST_READS_FOR_STEP; left && now == first; left--)
		now = ktime_get_mono_fast_ns();
	return now - first;
}

u32 op_time_counter(u64 (*read)(unsigned int event), unsigned int event)
{
	u64 step = clock_step_ns(), spin, khz;
	struct reading first, second, last;
	u32 quickest, slowest;
	s32 cycles, ns;

	/* Once for nothing, to warm the caches. */
	take_reading(read, event);
	first = take_reading(read, event);
	second = take_reading(read, event);
	/* A clock that is only slow to read is as good as a fine one. */
	spin = max3((u64)LEAST_SPIN_NS, READINGS_IN_SPIN * (second.ns - first.ns),
		    step > second.took_ns ? CLOCK_STEPS_IN_SPIN * step : 0);
	if (!step || spin > MOST_SPIN_NS)
		return 0;
	while (ktime_get_mono_fast_ns() < second.ns + spin)
		barrier();
	last = take_reading(read, event);
	/* A hypervisor may have stopped us between the counter and the clock, in any reading. */
	quickest = min3(first.took_ns, second.took_ns, last.took_ns);
	slowest = max3(first.took_ns, second.took_ns, last.took_ns);
	if (slowest - quickest > spin / 16 || last.ns - second.ns > 2 * spin)
		return 0;

	/* The first two readings cancel the cost of one, in which a guest's counter may stop. */
	cycles = (last.cycles - second.cycles) - (second.cycles - first.cycles);
	ns = (last.ns - second.ns) - (second.ns - first.ns);
	khz = cycles > 0 && ns > 0 ? div_u64((u64)cycles * NSEC_PER_MSEC, ns) : 0;
	return khz <= HIGHEST_KHZ ? khz : 0;
}

/* On the CPU, with interrupts off. */
static void measure(void *state)
{
	unsigned int cpu = smp_processor_id();
	u64 interrupts = op_cpu_stat(cpu, OP_STAT_INTERRUPTS);
	struct cpu_speed *speed = state;
	u32 khz = speed->source->measure_khz(speed->event);

	speed->measured_at = jiffies;
	/* An overflow's NMI pauses the counter, and may reload it. */
	if (khz && interrupts == op_cpu_stat(cpu, OP_STAT_INTERRUPTS) &&
	    atomic64_read(&speed->khz) >> SUM_BITS < MOST_MEASUREMENTS)
		atomic64_add(BIT_ULL(SUM_BITS) + khz, &speed->khz);
}

static void on_timer(struct timer_list *timer)
{
	struct cpu_speed *speed = container_of(timer, struct cpu_speed, timer);
	unsigned long flags;

	local_irq_save(flags);
	measure(speed);
	local_irq_restore(flags);
	mod_timer(timer, jiffies + INTERVAL);
}

static int find_sampled_cycles(void)
{
	unsigned int event;

	for (event = 0; event < op_events->nr_counters; event++) {
		const struct op_event_row *row = &op_events->rows[event];

		if (row->kind == OP_KIND_SAMPLED && op_counts_cycles(&row->spec))
			return event;
	}
	return -ENOENT;
}

void op_speed_start(unsigned int cpu, const struct op_source *source)
{
	struct cpu_speed *speed = per_cpu_ptr(&speeds, cpu);
	int event = source->measure_khz ? find_sampled_cycles() : -ENOENT;

	if (event < 0)
		return;
	speed->source = source;
	speed->event = event;
	/* For a run that is over before the timer; but not for each of many short regions. */
	if (jiffies - speed->measured_at >= INTERVAL)
		smp_call_function_single(cpu, measure, speed, true);
	/* Deferrable, so that it wakes no idle CPU, and finds each at the speed that it works at. */
	timer_setup(&speed->timer, on_timer, TIMER_PINNED | TIMER_DEFERRABLE);
	speed->timer.expires = jiffies + INTERVAL;
	add_timer_on(&speed->timer, cpu);
}

void op_speed_stop(unsigned int cpu)
{
	struct cpu_speed *speed = per_cpu_ptr(&speeds, cpu);

	if (speed->source)
		op_timer_delete_sync(&speed->timer);
	speed->source = NULL;
}

void op_post_speeds(void)
{
	struct op_speeds_record *record = NULL;
	size_t size = struct_size(record, khz, nr_cpu_ids);
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		atomic64_t *khz = &per_cpu_ptr(&speeds, cpu)->khz;
		u64 word;

		if (!atomic64_read(khz))
			continue;
		record = record ?: kzalloc(size, GFP_KERNEL | __GFP_NOWARN);
		if (!record)
			return;
		word = atomic64_xchg(khz, 0);
		record->khz[cpu] = div_u64(word & GENMASK_ULL(SUM_BITS - 1, 0), word >> SUM_BITS);
	}
	if (record)
		op_metadata_post(OP_RECORD_SPEEDS, record, size, NULL);
	kfree(record);
}
