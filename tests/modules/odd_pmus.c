// SPDX-License-Identifier: GPL-2.0
/*
 * Perf PMUs for a board that has none, with the quirks of three real ones. As on hybrid Intel,
 * CPU 0's has the raw type and the other CPUs' a type of its own. As Apple's, they must leave
 * out guests. As Nehalem's, they refuse periods under 32. They overflow every millisecond.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <asm/irq_regs.h>

#define SHORTEST_PERIOD 32

static struct pmu big, little;

static unsigned long last_period;
module_param(last_period, ulong, 0444);
MODULE_PARM_DESC(last_period, "The period that the latest counter started with");

static enum hrtimer_restart overflow(struct hrtimer *timer)
{
	struct perf_event *event = container_of(timer, struct perf_event, hw.hrtimer);

	event->overflow_handler(event, NULL, get_irq_regs());
	hrtimer_forward_now(timer, NSEC_PER_MSEC);
	return HRTIMER_RESTART;
}

static int event_init(struct perf_event *event)
{
	if (event->attr.type != PERF_TYPE_HARDWARE && event->attr.type != event->pmu->type)
		return -ENOENT;
	if (event->pmu != (event->cpu ? &little : &big))
		return -ENOENT;
	if (!event->attr.exclude_guest)
		return -EINVAL;
	hrtimer_init(&event->hw.hrtimer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	event->hw.hrtimer.function = overflow;
	return 0;
}

static int check_period(struct perf_event *event, u64 period)
{
	return period < SHORTEST_PERIOD ? -EINVAL : 0;
}

static void start(struct perf_event *event, int flags)
{
	last_period = event->hw.sample_period;
	hrtimer_start(&event->hw.hrtimer, NSEC_PER_MSEC, HRTIMER_MODE_REL_PINNED_HARD);
}

static void stop(struct perf_event *event, int flags)
{
	hrtimer_cancel(&event->hw.hrtimer);
}

static int add(struct perf_event *event, int flags)
{
	start(event, flags);
	return 0;
}

/* Only cycles are counted, at 1 GHz. */
static void read(struct perf_event *event)
{
	if (event->attr.type == PERF_TYPE_HARDWARE &&
	    event->attr.config == PERF_COUNT_HW_CPU_CYCLES)
		local64_set(&event->count, ktime_get_mono_fast_ns());
}

static int __init odd_pmus_init(void)
{
	int error;

	big = (struct pmu){ .task_ctx_nr = perf_invalid_context,
			    .event_init = event_init,
			    .check_period = check_period,
			    .add = add,
			    .del = stop,
			    .start = start,
			    .stop = stop,
			    .read = read };
	little = big;
	error = perf_pmu_register(&big, "big", PERF_TYPE_RAW);
	if (error)
		return error;
	error = perf_pmu_register(&little, "little", -1);
	if (error)
		perf_pmu_unregister(&big);
	return error;
}
module_init(odd_pmus_init);

MODULE_DESCRIPTION("A model of perf PMUs with quirks");
MODULE_LICENSE("GPL");
