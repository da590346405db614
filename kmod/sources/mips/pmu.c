// SPDX-License-Identifier: GPL-2.0
/*
 * Programs the counters of the 24K, 34K, 74K, 1004K and interAptiv, and handles their overflows.
 *
 * An event's code means one thing on an even counter, and as a rule another on an odd one. As in
 * perf, the number of an event is its code, plus 128 if it is the odd counters' event.
 */
#include <linux/interrupt.h>
#include <linux/percpu.h>
#include <linux/smp.h>
#include <asm/cpu-features.h>
#include <asm/irq_regs.h>
#include <asm/time.h>

#include "sources/match.h"
#include "sources/mips/access.h"
#include "sources/source.h"
#include "sources/speed.h"

#define ODD_EVENT 0x80
#define EVEN_COUNTERS 0x5
#define ODD_COUNTERS 0xa
/* A counter interrupts for as long as this bit of it is set. */
#define OVERFLOWED BIT(31)
#define KERNEL_MODES (MIPS_PERFCTRL_K | MIPS_PERFCTRL_EXL)
#define ALL_MODES (KERNEL_MODES | MIPS_PERFCTRL_S | MIPS_PERFCTRL_U)
#define TEST_PATTERN 0x2a5a5a5a

static const struct core {
	unsigned int kind;
	const char *cpu_type;
	/* A bit for each code that means the same on every counter. */
	u32 common_codes;
} cores[] = {
	{ CPU_24K, "mips/24K", BIT(0) | BIT(1) | BIT(11) },
	{ CPU_34K, "mips/34K", BIT(0) | BIT(1) | BIT(11) },
	{ CPU_1004K, "mips/1004K", BIT(0) | BIT(1) | BIT(11) },
	{ CPU_INTERAPTIV, "mips/interAptiv", BIT(0) | BIT(1) | BIT(11) },
	{ CPU_74K, "mips/74K", BIT(0) | BIT(1) },
};

/* Only its own CPU touches it while the counters run, with interrupts off. */
struct mips_cpu {
	const struct core *core;
	/* A bit for each counter that is this CPU's, and what confines one to this CPU's thread. */
	u32 counters;
	u32 filter;
	u32 rows;
	bool running;
	u8 counter_of[OP_MAX_EVENTS];
	u32 suitable[OP_MAX_EVENTS];
	u32 control[OP_MAX_EVENTS];
};

static DEFINE_PER_CPU(struct mips_cpu, mips_cpus);
static bool counting;
static int irq;
static int (*former_perf_irq)(void);

static void switch_counters(const struct mips_cpu *cpu, bool on)
{
	unsigned int event;

	op_for_each_row(event, cpu->rows)
		op_mips_write_control(cpu->counter_of[event], on ? cpu->control[event] : 0);
}

/* The line may be the timer's too. */
static int serve_counters(void)
{
	struct mips_cpu *cpu = this_cpu_ptr(&mips_cpus);
	unsigned int event;

	if (!cpu->running || !op_mips_overflow_is_pending())
		return IRQ_NONE;
	/* Paused, the counters do not count the profiler, and cannot overflow in here. */
	switch_counters(cpu, false);
	op_for_each_row(event, cpu->rows) {
		unsigned int counter = cpu->counter_of[event];
		u32 count = op_mips_read_count(counter);

		if (count & OVERFLOWED)
			op_mips_write_count(counter, OVERFLOWED - op_overflow(get_irq_regs(), event,
									      count - OVERFLOWED));
	}
	switch_counters(cpu, true);
	return IRQ_HANDLED;
}

static irqreturn_t on_interrupt(int number, void *unused)
{
	return serve_counters();
}

static void mips_start_cpu(void)
{
	struct mips_cpu *cpu = this_cpu_ptr(&mips_cpus);
	unsigned int event;

	switch_counters(cpu, false);
	op_for_each_row(event, cpu->rows)
		op_mips_write_count(
			cpu->counter_of[event],
			counting ? 0 : OVERFLOWED - op_first_period(smp_processor_id(), event));
	cpu->running = true;
	switch_counters(cpu, true);
}

static void mips_stop_cpu(void)
{
	struct mips_cpu *cpu = this_cpu_ptr(&mips_cpus);

	switch_counters(cpu, false);
	cpu->running = false;
}

static bool mips_is_armed(void)
{
	const struct mips_cpu *cpu = this_cpu_ptr(&mips_cpus);
	unsigned int event;

	op_for_each_row(event, cpu->rows) {
		unsigned int counter = cpu->counter_of[event];

		if (cpu->control[event] & ~op_mips_read_control(counter) &
		    (ALL_MODES | MIPS_PERFCTRL_IE))
			return false;
		if (!counting && op_mips_read_count(counter) & OVERFLOWED)
			return false;
	}
	return true;
}

static u64 mips_read_counter(unsigned int event)
{
	return op_mips_read_count(this_cpu_ptr(&mips_cpus)->counter_of[event]);
}

/* The counter must count the kernel while it is timed. */
static u32 mips_measure_khz(unsigned int event)
{
	const struct mips_cpu *cpu = this_cpu_ptr(&mips_cpus);
	u32 khz;

	op_mips_write_control(cpu->counter_of[event], cpu->control[event] | KERNEL_MODES);
	khz = op_time_counter(mips_read_counter, event);
	op_mips_write_control(cpu->counter_of[event], cpu->control[event]);
	return khz;
}

static bool mips_place(unsigned int number, u32 rows)
{
	struct mips_cpu *cpu = per_cpu_ptr(&mips_cpus, number);
	u32 taken;

	cpu->rows = rows;
	return op_match_counters(rows, cpu->suitable, cpu->counter_of, &taken);
}

/* An emulator may declare a counter that is not there. One that is in use is left alone. */
static bool holds_values(void)
{
	u32 found = op_mips_read_count(0), kept;

	if (op_mips_read_control(0) & ALL_MODES)
		return true;
	op_mips_write_count(0, TEST_PATTERN);
	kept = op_mips_read_count(0);
	op_mips_write_count(0, found);
	return kept == TEST_PATTERN;
}

/* Unless each has its own counters, the first thread of a core takes two, and the second two. */
static void share_with_sibling(struct mips_cpu *cpu)
{
#ifdef CONFIG_MIPS_MT_SMP
	unsigned int thread = cpu_vpe_id(&current_cpu_data);

	if (!cpu_has_mipsmt)
		return;
	cpu->filter = MIPS_PERFCTRL_MT_EN_VPE | thread << MIPS_PERFCTRL_VPEID_S;
	if (!cpu_has_mipsmt_pertccounters && smp_num_siblings > 1)
		cpu->counters &= 3 << 2 * thread;
#endif
}

static bool mips_identify(struct op_pmu_info *info)
{
	struct mips_cpu *cpu = this_cpu_ptr(&mips_cpus);
	unsigned int i, count = 1;

	for (i = 0; i < ARRAY_SIZE(cores); i++) {
		if (cores[i].kind == op_mips_core())
			cpu->core = &cores[i];
	}
	if (!cpu->core || !holds_values())
		return false;
	while (count < OP_MIPS_MAX_COUNTERS && op_mips_read_control(count - 1) & MIPS_PERFCTRL_M)
		count++;
	cpu->counters = BIT(count) - 1;
	share_with_sibling(cpu);
	info->cpu_type = cpu->core->cpu_type;
	info->nr_counters = hweight32(cpu->counters);
	return cpu->counters;
}

static int describe_event(struct mips_cpu *cpu, unsigned int row)
{
	const struct op_stream_event *event = &op_events->rows[row].spec;
	u32 code = event->number & ~ODD_EVENT;

	if (event->number > U8_MAX || event->unit_mask) {
		op_finding("there is no event 0x%x with unit mask 0x%x", event->number,
			   event->unit_mask);
		return -EINVAL;
	}
	cpu->suitable[row] = cpu->counters;
	if (code >= BITS_PER_TYPE(u32) || !(cpu->core->common_codes & BIT(code)))
		cpu->suitable[row] &= event->number & ODD_EVENT ? ODD_COUNTERS : EVEN_COUNTERS;
	cpu->control[row] = code << MIPS_PERFCTRL_EVENT_S | cpu->filter |
			    (event->kernel ? KERNEL_MODES : 0) |
			    (event->user ? MIPS_PERFCTRL_U : 0) | (counting ? 0 : MIPS_PERFCTRL_IE);
	return 0;
}

static int mips_claim_cpu(unsigned int number)
{
	struct mips_cpu *cpu = per_cpu_ptr(&mips_cpus, number);
	unsigned int i;
	int error = 0;

	for (i = 0; !error && i < op_events->nr_counters; i++)
		error = op_pmu_of(number)->cpu_type ? describe_event(cpu, i) : -ENODEV;
	if (error == -ENODEV)
		op_finding("CPU %u has no counters that the driver knows", number);
	return error;
}

static void mips_release_cpu(unsigned int number)
{
}

static int claim_for(bool only_counting)
{
	if (!op_pmu_of(cpumask_first(cpu_online_mask))->cpu_type) {
		op_finding(
			"the core has no working counters, or is not a 24K, 34K, 74K, 1004K or interAptiv");
		return -ENODEV;
	}
	/* That one writes to them whenever a program asks it to, and cannot be kept off. */
	if (IS_ENABLED(CONFIG_HW_PERF_EVENTS)) {
		op_finding("the kernel's own driver holds the counters");
		return -EBUSY;
	}
	counting = only_counting;
	return 0;
}

static int mips_claim_for_counting(void)
{
	return claim_for(true);
}

static int mips_claim(void)
{
	int error = claim_for(false);

	if (error)
		return error;
	irq = op_mips_interrupt();
	if (irq == OP_MIPS_WITH_TIMER) {
		former_perf_irq = xchg(&perf_irq, serve_counters);
		return 0;
	}
	error = irq < 0 ? irq :
			  request_irq(irq, on_interrupt,
				      IRQF_PERCPU | IRQF_NOBALANCING | IRQF_NO_THREAD |
					      IRQF_NO_SUSPEND | IRQF_SHARED,
				      "oprofile", &irq);
	if (!error)
		return 0;
	op_finding("the platform does not give the counters' interrupt (error %d)", -error);
	return error == -ENOMEM ? error : -EBUSY;
}

static void mips_release(void)
{
	if (counting)
		return;
	if (irq != OP_MIPS_WITH_TIMER) {
		free_irq(irq, &irq);
		return;
	}
	WRITE_ONCE(perf_irq, former_perf_irq);
	/* The timer's handler runs with interrupts off: see each CPU out of it. */
	kick_all_cpus_sync();
}

const struct op_source op_pmu_source = {
	.name = "pmu",
	.identify_cpu = mips_identify,
	.claim = mips_claim,
	.claim_for_counting = mips_claim_for_counting,
	.release = mips_release,
	.claim_cpu = mips_claim_cpu,
	.release_cpu = mips_release_cpu,
	.place = mips_place,
	.start_cpu = mips_start_cpu,
	.stop_cpu = mips_stop_cpu,
	.is_armed = mips_is_armed,
	.read_counter = mips_read_counter,
	.measure_khz = mips_measure_khz,
};
