// SPDX-License-Identifier: GPL-2.0
/* Samples from the general-purpose counters of Intel and AMD CPUs, by NMI. */
#include <linux/delay.h>
#include <linux/percpu.h>
#include <linux/sched/clock.h>
#include <asm/apicdef.h>
#include <asm/nmi.h>

#include "sources/speed.h"
#include "sources/x86/pmu.h"

#define SELECT_USER BIT_ULL(16)
#define SELECT_KERNEL BIT_ULL(17)
#define SELECT_INTERRUPT BIT_ULL(20)
#define SELECT_ENABLE BIT_ULL(22)
/* Edge, invert and counter mask. */
#define SELECT_EXTRA 0xff840000U

/* How long perf's AMD driver allows for an NMI that may be, or that usually is, under way. */
#define LATE_NMI_MS 100
#define PROMPT_NMI_NS (50 * NSEC_PER_USEC)

/* The bits that enable each fixed counter, in kernel mode and in user mode. */
#define FIXED_ENABLES 0x3333333333333333ULL

#define NMI_NAME "oprofile"
#define FIRMWARE_USES_IT \
	" is in use, probably by firmware: turn off its power or performance monitoring"

struct counter {
	u64 select;
	/* How much longer the current period is than the one that was asked for. */
	u32 stretch;
	u64 saved_select;
	u64 saved_value;
};

struct cpu_pmu {
	struct op_x86_layout layout;
	struct counter counters[OP_X86_MAX_COUNTERS];
	/* The events that have a counter, and which each has. */
	u32 rows;
	u8 index_of[OP_MAX_EVENTS];
	u64 in_use;
	/* The counters that have been written to since they were saved. */
	u8 touched;
	bool running;

	/* NMIs that may yet come for overflows which have been dealt with. */
	unsigned int late_nmis;
	u64 late_until;
	u64 prompt_until;

	u64 saved_control;
	u32 saved_lvt;
};

static DEFINE_PER_CPU(struct cpu_pmu, cpu_pmus);

/* That of the CPU with the most counters. */
static struct op_x86_layout reserved;
static bool counting;

static u32 select_msr(const struct op_x86_layout *layout, unsigned int index)
{
	return layout->select + index * layout->stride;
}

static u32 counter_msr(const struct op_x86_layout *layout, unsigned int index)
{
	return layout->counter + index * layout->stride;
}

static u64 read_msr(u32 msr)
{
	u64 value;

	return op_x86_read_msr(msr, &value) ? 0 : value;
}

static u64 counter_value(const struct cpu_pmu *pmu, unsigned int event)
{
	return read_msr(counter_msr(&pmu->layout, pmu->index_of[event]));
}

static void write_select(const struct cpu_pmu *pmu, unsigned int event, u64 value)
{
	op_x86_write_msr(select_msr(&pmu->layout, pmu->index_of[event]), value);
}

static void write_global_control(const struct cpu_pmu *pmu, u64 value)
{
	if (pmu->layout.global_control)
		op_x86_write_msr(pmu->layout.global_control, value);
}

/* Intel takes 32 bits and extends their sign, which OP_MAX_PERIOD allows for. */
static void load_period(struct cpu_pmu *pmu, unsigned int event, u32 wanted)
{
	u32 period = op_x86_safe_period(&pmu->layout, &op_events->rows[event].spec, wanted);
	unsigned int index = pmu->index_of[event];

	pmu->counters[index].stretch = period > wanted ? period - wanted : 0;
	op_x86_write_msr(counter_msr(&pmu->layout, index),
			 -(u64)period & GENMASK_ULL(pmu->layout.width - 1, 0));
}

/*
 * A bit for each of our counters that has overflowed, and any others to acknowledge.
 *
 * Counters are loaded with negative numbers, so the sign tells. The status register alone
 * would not do: while Intel PT is in use, perf's handler runs first and clears it.
 */
static u64 read_overflows(const struct cpu_pmu *pmu)
{
	const struct op_x86_layout *layout = &pmu->layout;
	unsigned int event;
	u64 status = 0;

	if (layout->global_status)
		status = read_msr(layout->global_status) & (pmu->in_use | layout->also_clear);
	op_for_each_row(event, pmu->rows) {
		u64 bit = BIT_ULL(pmu->index_of[event]);

		if (!(status & bit) && !(counter_value(pmu, event) & BIT_ULL(layout->width - 1)))
			status |= bit;
	}
	return status;
}

static void clear_overflows(const struct cpu_pmu *pmu, u64 status)
{
	if (pmu->layout.global_clear && status)
		op_x86_write_msr(pmu->layout.global_clear, status);
}

static void unmask_at(const struct cpu_pmu *pmu, enum op_x86_unmask point)
{
	if (pmu->layout.unmask == point)
		op_x86_write_lvt(APIC_DM_NMI);
}

static void expect_late_nmis(struct cpu_pmu *pmu, unsigned int count)
{
	if (!count)
		return;
	WRITE_ONCE(pmu->late_until, local_clock() + LATE_NMI_MS * NSEC_PER_MSEC);
	WRITE_ONCE(pmu->late_nmis, count);
}

static int handle_overflows(unsigned int type, struct pt_regs *regs)
{
	struct cpu_pmu *pmu = this_cpu_ptr(&cpu_pmus);
	unsigned int event, handled = 0;
	u64 status;

	if (!READ_ONCE(pmu->running))
		return NMI_DONE;

	unmask_at(pmu, OP_UNMASK_FIRST);
	write_global_control(pmu, 0);
	status = read_overflows(pmu);
	clear_overflows(pmu, status);
	op_for_each_row(event, pmu->rows) {
		const struct counter *counter = &pmu->counters[pmu->index_of[event]];

		if (!(status & BIT_ULL(pmu->index_of[event])))
			continue;
		load_period(pmu, event,
			    op_overflow(regs, event, counter_value(pmu, event) + counter->stretch));
		handled++;
	}
	unmask_at(pmu, OP_UNMASK_BEFORE_RESUME);
	write_global_control(pmu, pmu->in_use);
	unmask_at(pmu, OP_UNMASK_LAST);

	if (!handled)
		return NMI_DONE;
	/*
	 * This may be someone else's NMI, with ours still to come. On Intel that follows
	 * back to back, and the kernel swallows it. AMD's can take longer.
	 */
	if (pmu->layout.amd_family)
		pmu->prompt_until = local_clock() + PROMPT_NMI_NS;
	expect_late_nmis(pmu, handled - 1);
	return NMI_HANDLED;
}

/*
 * An overflow can be dealt with before its own NMI arrives: on the back of another
 * NMI, or by stopping. That NMI is claimed here, once every other owner has declined.
 */
static int handle_late_nmi(unsigned int type, struct pt_regs *regs)
{
	struct cpu_pmu *pmu = this_cpu_ptr(&cpu_pmus);
	u64 now = local_clock();

	if (pmu->late_nmis && now < pmu->late_until)
		pmu->late_nmis--;
	else if (now < pmu->prompt_until)
		pmu->prompt_until = 0;
	else
		return NMI_DONE;
	return NMI_HANDLED;
}

static void start_cpu(void)
{
	struct cpu_pmu *pmu = this_cpu_ptr(&cpu_pmus);
	unsigned int event;

	op_for_each_row(event, pmu->rows) {
		write_select(pmu, event, 0);
		if (counting)
			op_x86_write_msr(counter_msr(&pmu->layout, pmu->index_of[event]), 0);
		else
			load_period(pmu, event, op_first_period(smp_processor_id(), event));
	}
	pmu->touched |= pmu->in_use;
	clear_overflows(pmu, pmu->in_use);
	op_x86_write_lvt(APIC_DM_NMI);

	/* From here on, an NMI finds only counters that have been loaded. */
	WRITE_ONCE(pmu->running, !counting);
	op_for_each_row(event, pmu->rows)
		write_select(pmu, event, pmu->counters[pmu->index_of[event]].select);
	write_global_control(pmu, pmu->in_use);
}

static void stop_cpu(void)
{
	struct cpu_pmu *pmu = this_cpu_ptr(&cpu_pmus);
	unsigned int event;

	/* The handler never writes these, so it cannot restart what they have stopped. */
	op_for_each_row(event, pmu->rows)
		write_select(pmu, event, 0);
	if (!counting)
		expect_late_nmis(pmu, hweight64(read_overflows(pmu) & pmu->in_use));
	WRITE_ONCE(pmu->running, false);
	write_global_control(pmu, 0);
	clear_overflows(pmu, pmu->in_use);
}

static bool is_armed(void)
{
	const struct cpu_pmu *pmu = this_cpu_ptr(&cpu_pmus);
	const struct op_x86_layout *layout = &pmu->layout;
	unsigned int event;

	if ((op_x86_read_lvt() & (APIC_MODE_MASK | APIC_LVT_MASKED)) != APIC_DM_NMI)
		return false;
	if (layout->global_control && ~read_msr(layout->global_control) & pmu->in_use)
		return false;
	op_for_each_row(event, pmu->rows)
		if (!(read_msr(select_msr(layout, pmu->index_of[event])) & SELECT_ENABLE))
			return false;
	return counting || !(read_overflows(pmu) & pmu->in_use);
}

static u64 read_counter(unsigned int event)
{
	return counter_value(this_cpu_ptr(&cpu_pmus), event);
}

/* The counter must count the kernel while it is timed. */
static u32 measure_khz(unsigned int event)
{
	const struct cpu_pmu *pmu = this_cpu_ptr(&cpu_pmus);
	u64 select = pmu->counters[pmu->index_of[event]].select;
	u32 khz;

	if (!(select & SELECT_KERNEL))
		write_select(pmu, event, select | SELECT_KERNEL);
	khz = op_time_counter(read_counter, event);
	if (!(select & SELECT_KERNEL))
		write_select(pmu, event, select);
	return khz;
}

static u64 encode_event(const struct op_stream_event *event)
{
	return (event->number & 0xff) | (u64)(event->number >> 8) << 32 | event->unit_mask << 8 |
	       event->extra | (event->user ? SELECT_USER : 0) |
	       (event->kernel ? SELECT_KERNEL : 0) | (counting ? 0 : SELECT_INTERRUPT) |
	       SELECT_ENABLE;
}

/* Finds counters for @rows, going back on a choice that leaves none. */
static bool assign_counters(struct cpu_pmu *pmu, u32 rows, unsigned long taken)
{
	unsigned int event, index;
	unsigned long usable;

	if (!rows) {
		pmu->in_use = taken;
		return true;
	}
	event = __ffs(rows);
	usable = op_x86_usable_counters(&pmu->layout, &op_events->rows[event].spec) & ~taken;
	for_each_set_bit(index, &usable, OP_X86_MAX_COUNTERS) {
		pmu->index_of[event] = index;
		pmu->counters[index].select = encode_event(&op_events->rows[event].spec);
		if (assign_counters(pmu, rows & ~BIT(event), taken | BIT(index)))
			return true;
	}
	return false;
}

static bool place(unsigned int cpu, u32 rows)
{
	struct cpu_pmu *pmu = per_cpu_ptr(&cpu_pmus, cpu);

	pmu->rows = rows;
	return hweight32(rows) <= pmu->layout.nr_counters && assign_counters(pmu, rows, 0);
}

static int check_events(const struct cpu_pmu *pmu, unsigned int cpu)
{
	unsigned int i;

	for (i = 0; i < op_events->nr_counters; i++) {
		const struct op_stream_event *event = &op_events->rows[i].spec;

		if (op_x86_usable_counters(&pmu->layout, event) && !(event->extra & ~SELECT_EXTRA))
			continue;
		op_finding(
			"no counter of CPU %u can sample event %#x with unit mask %#x and extra bits %#x",
			cpu, event->number, event->unit_mask, event->extra);
		return -EINVAL;
	}
	return 0;
}

struct inspection {
	/* The first counter that is enabled already, or -1. */
	int busy_counter;
	bool fixed_busy;
	bool present;
};

/* Emulators and some hypervisors accept writes to the counters, and read back zero. */
static bool holds_a_value(u32 msr)
{
	const u64 pattern = 0x5aa5;
	u64 saved = read_msr(msr), seen;

	op_x86_write_msr(msr, pattern);
	seen = read_msr(msr);
	op_x86_write_msr(msr, saved);
	return seen == pattern;
}

static void inspect_here(void *result)
{
	const struct op_x86_layout *layout = &this_cpu_ptr(&cpu_pmus)->layout;
	struct inspection *found = result;
	int index;

	for (index = layout->nr_counters - 1; index >= 0; index--)
		if (read_msr(select_msr(layout, index)) & SELECT_ENABLE)
			found->busy_counter = index;
	found->fixed_busy = layout->nr_fixed && read_msr(layout->fixed_control) & FIXED_ENABLES;
	found->present = found->busy_counter < 0 && holds_a_value(layout->counter);
}

/* Firmware does not reserve what it uses, and global control would stop its counters too. */
static int check_usable(const struct op_x86_layout *layout, unsigned int cpu)
{
	struct inspection found = { .busy_counter = -1 };

	if (!layout->nr_counters) {
		op_finding("CPU %u declares no counters", cpu);
		return -ENODEV;
	}
	if (layout->unreservable) {
		op_finding(
			"from Intel's PerfMon version 6, the kernel cannot keep perf off the counters");
		return -EBUSY;
	}
	smp_call_function_single(cpu, inspect_here, &found, true);
	if (found.busy_counter >= 0)
		op_finding("counter %d of CPU %u" FIRMWARE_USES_IT, found.busy_counter, cpu);
	else if (found.fixed_busy)
		op_finding("a fixed counter of CPU %u" FIRMWARE_USES_IT, cpu);
	else if (!found.present)
		op_finding(
			"the counters of CPU %u hold no value: in a virtual machine, have the host pass its PMU through",
			cpu);
	else
		return 0;
	return found.busy_counter >= 0 || found.fixed_busy ? -EBUSY : -ENODEV;
}

static void save_here(void *state)
{
	struct cpu_pmu *pmu = state;
	const struct op_x86_layout *layout = &pmu->layout;
	unsigned int index;

	for (index = 0; index < layout->nr_counters; index++) {
		pmu->counters[index].saved_select = read_msr(select_msr(layout, index));
		pmu->counters[index].saved_value = read_msr(counter_msr(layout, index));
	}
	pmu->touched = 0;
	if (layout->global_control)
		pmu->saved_control = read_msr(layout->global_control);
	pmu->saved_lvt = op_x86_read_lvt();
}

static void restore_here(void *state)
{
	const struct cpu_pmu *pmu = state;
	unsigned long touched = pmu->touched;
	unsigned int index;

	for_each_set_bit(index, &touched, OP_X86_MAX_COUNTERS) {
		const struct counter *counter = &pmu->counters[index];

		op_x86_write_msr(counter_msr(&pmu->layout, index), counter->saved_value);
		op_x86_write_msr(select_msr(&pmu->layout, index), counter->saved_select);
	}
	write_global_control(pmu, pmu->saved_control);
	op_x86_write_lvt(pmu->saved_lvt);
}

static int claim_cpu(unsigned int cpu)
{
	struct cpu_pmu *pmu = per_cpu_ptr(&cpu_pmus, cpu);
	int err = check_usable(&pmu->layout, cpu) ?: check_events(pmu, cpu);

	return err ?: smp_call_function_single(cpu, save_here, pmu, true);
}

static void release_cpu(unsigned int cpu)
{
	smp_call_function_single(cpu, restore_here, per_cpu_ptr(&cpu_pmus, cpu), true);
}

static void release_counters(unsigned int count)
{
	while (count--) {
		release_evntsel_nmi(select_msr(&reserved, count));
		release_perfctr_nmi(counter_msr(&reserved, count));
	}
}

/* perf takes all of them or none, so holding them keeps its users off the counters. */
static int reserve_counters(void)
{
	unsigned int cpu, index;

	reserved.nr_counters = 0;
	for_each_possible_cpu(cpu)
		if (per_cpu(cpu_pmus, cpu).layout.nr_counters > reserved.nr_counters)
			reserved = per_cpu(cpu_pmus, cpu).layout;

	for (index = 0; index < reserved.nr_counters; index++) {
		if (!reserve_perfctr_nmi(counter_msr(&reserved, index)))
			goto busy;
		if (!reserve_evntsel_nmi(select_msr(&reserved, index))) {
			release_perfctr_nmi(counter_msr(&reserved, index));
			goto busy;
		}
	}
	return 0;

busy:
	release_counters(index);
	op_finding(
		"the counters are reserved by perf or the NMI watchdog: \"sysctl kernel.nmi_watchdog=0\" frees them from the watchdog");
	return -EBUSY;
}

static int claim_for(bool only_counting)
{
	int err = reserve_counters();

	if (err)
		return err;
	counting = only_counting;
	err = register_nmi_handler(NMI_UNKNOWN, handle_late_nmi, 0, NMI_NAME);
	if (err)
		goto release;
	err = register_nmi_handler(NMI_LOCAL, handle_overflows, 0, NMI_NAME);
	if (err)
		goto unregister;
	return 0;

unregister:
	unregister_nmi_handler(NMI_UNKNOWN, NMI_NAME);
release:
	release_counters(reserved.nr_counters);
	op_finding("the kernel refused an NMI handler (error %d)", err);
	return err;
}

static int claim(void)
{
	return claim_for(false);
}

static int claim_for_counting(void)
{
	return claim_for(true);
}

static void release(void)
{
	bool nmis_due = false;
	unsigned int cpu;

	unregister_nmi_handler(NMI_LOCAL, NMI_NAME);
	for_each_possible_cpu(cpu)
		nmis_due |= READ_ONCE(per_cpu(cpu_pmus, cpu).late_nmis) != 0;
	if (nmis_due)
		msleep(LATE_NMI_MS);
	unregister_nmi_handler(NMI_UNKNOWN, NMI_NAME);
	for_each_possible_cpu(cpu)
		per_cpu(cpu_pmus, cpu).late_nmis = 0;
	release_counters(reserved.nr_counters);
}

static bool identify_cpu(struct op_pmu_info *info)
{
	return op_x86_identify(&this_cpu_ptr(&cpu_pmus)->layout, info);
}

const struct op_source op_pmu_source = {
	.name = "pmu",
	.identify_cpu = identify_cpu,
	.claim = claim,
	.claim_for_counting = claim_for_counting,
	.release = release,
	.claim_cpu = claim_cpu,
	.release_cpu = release_cpu,
	.place = place,
	.start_cpu = start_cpu,
	.stop_cpu = stop_cpu,
	.is_armed = is_armed,
	.read_counter = read_counter,
	.measure_khz = measure_khz,
};
