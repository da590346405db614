// SPDX-License-Identifier: GPL-2.0
/*
 * A model of a MIPS core's counters, for a QEMU that has none, on one CPU. It stands in for
 * kmod/sources/mips/access.c. Its core runs at 250 MHz by the kernel's clock, and each event
 * comes once in so many cycles. User and kernel mode are counted alike. Misuse gives a warning.
 */
#include <linux/irq.h>
#include <linux/module.h>
#include <asm/time.h>

#include "compat/compat.h"
#include "sources/mips/access.h"

#define NS_A_CYCLE 4
#define MODES (MIPS_PERFCTRL_EXL | MIPS_PERFCTRL_K | MIPS_PERFCTRL_S | MIPS_PERFCTRL_U)

static bool model_74k;
module_param(model_74k, bool, 0);
MODULE_PARM_DESC(model_74k, "Be a 74K with four counters, and not a 24K with two");

static bool model_shares_timer;
module_param(model_shares_timer, bool, 0);
MODULE_PARM_DESC(model_shares_timer, "Interrupt through the timer's handler");

static struct counter {
	u32 control;
	u32 count;
	/* When it last had that count. */
	u64 since;
} counters[OP_MIPS_MAX_COUNTERS];

static struct hrtimer timer;
static int line;

static unsigned int nr_counters(void)
{
	return model_74k ? 4 : 2;
}

/* 0 if it is not counting. The codes are those of the kernel's perf_event_mipsxx.c. */
static u32 ns_an_event(unsigned int number)
{
	u32 code = (counters[number].control & MIPS_PERFCTRL_EVENT) >> MIPS_PERFCTRL_EVENT_S;

	if (!(counters[number].control & MODES))
		return 0;
	/* Cycles and instructions. */
	if (code < 2)
		return NS_A_CYCLE << code;
	/* Branches on an even counter, and those that were mispredicted on an odd one. */
	if (code == (model_74k ? 0x27 : 0x02))
		return NS_A_CYCLE * (number % 2 ? 100 : 10);
	return 0;
}

static struct counter *advance(unsigned int number)
{
	struct counter *counter = &counters[number];
	u64 now = ktime_get_mono_fast_ns(), events;
	u32 ns = ns_an_event(number);

	WARN_ONCE(number >= nr_counters(), "there is no counter %u", number);
	WARN_ON_ONCE(!irqs_disabled());
	events = ns ? div_u64(now - counter->since, ns) : 0;
	counter->count += events;
	counter->since = ns ? counter->since + events * ns : now;
	return counter;
}

bool op_mips_overflow_is_pending(void)
{
	unsigned int i;

	for (i = 0; i < nr_counters(); i++) {
		if (counters[i].control & MIPS_PERFCTRL_IE && advance(i)->count >> 31)
			return true;
	}
	return false;
}

static enum hrtimer_restart raise_line(struct hrtimer *unused)
{
	if (model_shares_timer)
		perf_irq();
	else
		generic_handle_irq(line);
	return HRTIMER_NORESTART;
}

static void await_overflow(void)
{
	u64 soonest = U64_MAX;
	unsigned int i;

	for (i = 0; i < nr_counters(); i++) {
		u32 count = advance(i)->count, left = count >> 31 ? 0 : BIT(31) - count;

		if (counters[i].control & MIPS_PERFCTRL_IE && ns_an_event(i))
			soonest = min(soonest, (u64)(left + 1) * ns_an_event(i));
	}
	if (!timer.function)
		op_hrtimer_setup(&timer, raise_line, HRTIMER_MODE_REL_HARD);
	if (soonest == U64_MAX)
		hrtimer_try_to_cancel(&timer);
	else
		hrtimer_start(&timer, soonest, HRTIMER_MODE_REL_HARD);
}

int op_mips_interrupt(void)
{
	if (model_shares_timer)
		return OP_MIPS_WITH_TIMER;
	if (!line) {
		line = irq_alloc_desc_from(NR_IRQS / 2, 0);
		irq_set_chip_and_handler(line, &dummy_irq_chip, handle_simple_irq);
	}
	return line;
}

unsigned int op_mips_core(void)
{
	return model_74k ? CPU_74K : CPU_24K;
}

u32 op_mips_read_control(unsigned int counter)
{
	return advance(counter)->control | (counter + 1 < nr_counters() ? MIPS_PERFCTRL_M : 0);
}

void op_mips_write_control(unsigned int counter, u32 value)
{
	WARN_ONCE(value >> 12, "reserved bits are set in %#x", value);
	advance(counter)->control = value;
	await_overflow();
}

u32 op_mips_read_count(unsigned int counter)
{
	return advance(counter)->count;
}

void op_mips_write_count(unsigned int counter, u32 value)
{
	advance(counter)->count = value;
	await_overflow();
}
