// SPDX-License-Identifier: GPL-2.0
/* Samples from a timer on each CPU. Its events are nanoseconds. */
#include <linux/percpu.h>
#include <asm/irq_regs.h>

#include "compat/compat.h"
#include "sources/source.h"

/* Hard, or PREEMPT_RT would run it in a thread, far from the code that it interrupted. */
#define MODE HRTIMER_MODE_REL_PINNED_HARD

static DEFINE_PER_CPU(struct hrtimer, timers);

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	ktime_t now = ktime_get();
	s64 late = ktime_to_ns(ktime_sub(now, hrtimer_get_expires(timer)));
	u32 period = op_overflow(get_irq_regs(), 0, max_t(s64, late, 0));

	hrtimer_set_expires(timer, ktime_add_ns(now, period));
	return HRTIMER_RESTART;
}

static int timer_claim_cpu(unsigned int cpu)
{
	op_hrtimer_setup(per_cpu_ptr(&timers, cpu), on_timer, MODE);
	return 0;
}

static void timer_release_cpu(unsigned int cpu)
{
}

static void timer_start_cpu(void)
{
	u32 period = op_first_period(smp_processor_id(), 0);

	hrtimer_start(this_cpu_ptr(&timers), ns_to_ktime(period), MODE);
}

static void timer_stop_cpu(void)
{
	hrtimer_cancel(this_cpu_ptr(&timers));
}

const struct op_source op_timer_source = {
	.name = "timer",
	.claim_cpu = timer_claim_cpu,
	.release_cpu = timer_release_cpu,
	.start_cpu = timer_start_cpu,
	.stop_cpu = timer_stop_cpu,
};
