// SPDX-License-Identifier: GPL-2.0
/* Programs the ARMv7 and Armv8 PMU, and handles its overflows. */
#include <linux/cpu_pm.h>
#include <linux/percpu.h>
#include <asm/irq_regs.h>
#ifdef CONFIG_ARM64
#include <asm/virt.h>
#endif

#include "compat/compat.h"
#include "sources/arm/parts.h"
#include "sources/arm/registers.h"
#include "sources/speed.h"

/* How often the cycle counter interrupts, where its only job is to catch lost overflows. */
#define POLL_CYCLES 250000
/*
 * Where a timer has that job, it looks once in this many periods at 1 GHz, which no Cortex-A8
 * much exceeds. A sample that is no later than that is still given its whole weight.
 */
#define PERIODS_A_LOOK 4
#define SHORTEST_LOOK_NS (200 * NSEC_PER_USEC)
#define LONGEST_LOOK_NS (10 * NSEC_PER_MSEC)

struct arm_cpu {
	/* The counters to serve. Clear while they are being changed, which an NMI may interrupt. */
	u32 live;
	/* Those of the events, and the cycle counter if it polls. */
	u32 counters;
	/* The events that have one. */
	u32 rows;
	u8 cycles_event;
	bool polls;
	bool running;
	bool asleep;
	bool borrowed;
	u8 quirks;
	enum op_arm_version version;
	unsigned long found_control;
	/* 0 unless the timer is needed. */
	u32 look_ns;
	struct hrtimer look_timer;
	u8 counter_of[OP_MAX_EVENTS];
	u32 type_of[OP_MAX_EVENTS];
	/* The events left until each counter wraps, while the counters are not running. */
	u32 left[OP_MAX_EVENTS];
};

static DEFINE_PER_CPU(struct arm_cpu, arm_cpus);
static bool counting;
static bool secure_access;

/* The low half is enough: periods are shorter than that, and so is any overshoot. */
static inline u32 read_count(unsigned int counter)
{
	if (counter == CYCLE_COUNTER)
		return pmu_read_cycles();
	pmu_select(counter);
	return pmu_read_selected_count();
}

/* With every upper bit set, a counter overflows on time whether it is 32 or 64 bits wide. */
static inline void overflow_after(unsigned int counter, unsigned long events)
{
	if (counter == CYCLE_COUNTER) {
		pmu_write_cycles(-events);
	} else {
		pmu_select(counter);
		pmu_write_selected_count(-events);
	}
}

/* Returns the counters that it served. One that is past zero has overflowed, flag or no flag. */
static noinline u32 serve_event_counters(struct arm_cpu *cpu, u32 overflowed)
{
	unsigned int event;

	op_for_each_row(event, cpu->rows) {
		unsigned int counter = cpu->counter_of[event];
		u32 count;

		if (counter == CYCLE_COUNTER)
			continue;
		count = read_count(counter);
		if (!(overflowed & BIT(counter)) && (s32)count < 0)
			continue;
		overflow_after(counter, op_overflow(get_irq_regs(), event, count));
		overflowed |= BIT(counter);
	}
	if (cpu->polls && (pmu_read_overflow_clear() & BIT(CYCLE_COUNTER))) {
		pmu_write_overflow_clear(BIT(CYCLE_COUNTER));
		overflow_after(CYCLE_COUNTER, POLL_CYCLES);
		overflowed |= BIT(CYCLE_COUNTER);
	}
	return overflowed;
}

/* True if any counter had overflowed. @looks is for a cycle counter that may have lost its flag. */
static __always_inline bool serve_counters(struct arm_cpu *cpu, bool looks)
{
	unsigned long control = pmu_read_control();
	u32 live, overflowed;

	/* Paused, the counters do not count the profiler, and cannot overflow in here. */
	pmu_write_control(control & ~PMCR_ENABLE);
	isb();
	live = READ_ONCE(cpu->live);
	overflowed = pmu_read_overflow_clear() & live;
	pmu_write_overflow_clear(overflowed);
	if (looks && (s32)read_count(CYCLE_COUNTER) >= 0)
		overflowed |= live & BIT(CYCLE_COUNTER);
	if (likely(overflowed & BIT(CYCLE_COUNTER)))
		overflow_after(CYCLE_COUNTER, op_overflow(get_irq_regs(), cpu->cycles_event,
							  read_count(CYCLE_COUNTER)));
	if (unlikely(live & ~BIT(CYCLE_COUNTER)))
		overflowed = serve_event_counters(cpu, overflowed);
	/* Also, the line must have dropped before the interrupt is ended. */
	isb();
	pmu_write_control(control);
	return overflowed;
}

irqreturn_t op_arm_interrupt(void)
{
	if (likely(serve_counters(raw_cpu_ptr(&arm_cpus), false)))
		return IRQ_HANDLED;
	op_arm_pass_line();
	return IRQ_NONE;
}

/* The cores that need this have no NMI, so the overflow handler cannot come in the middle. */
static enum hrtimer_restart look_for_lost_overflows(struct hrtimer *timer)
{
	struct arm_cpu *cpu = container_of(timer, struct arm_cpu, look_timer);

	if (READ_ONCE(cpu->live))
		serve_counters(cpu, true);
	hrtimer_forward_now(timer, ns_to_ktime(cpu->look_ns));
	return HRTIMER_RESTART;
}

static void set_up_looking(struct arm_cpu *cpu)
{
	u64 shortest = U32_MAX;
	unsigned int i;

	cpu->look_ns = 0;
	if (counting || !(cpu->quirks & OP_ARM_LOSES_ANY_OVERFLOW))
		return;
	for (i = 0; i < op_events->nr_counters; i++)
		shortest = min_t(u64, shortest, op_events->rows[i].spec.count);
	cpu->look_ns = clamp_t(u64, PERIODS_A_LOOK * shortest, SHORTEST_LOOK_NS, LONGEST_LOOK_NS);
	op_hrtimer_setup(&cpu->look_timer, look_for_lost_overflows, HRTIMER_MODE_REL_PINNED_HARD);
}

static void silence(u32 counters)
{
	pmu_write_enable_clear(counters);
	pmu_write_interrupt_clear(counters);
	isb();
	pmu_write_overflow_clear(counters);
	isb();
}

/* The cycle counter takes only the filter. */
static u32 register_of(const struct arm_cpu *cpu, unsigned int event)
{
	return cpu->type_of[event] & ~(cpu->counter_of[event] == CYCLE_COUNTER ? EVENT_CYCLES : 0);
}

static void run_counters(struct arm_cpu *cpu)
{
	unsigned long control = pmu_read_control() & ~(PMCR_RESET_BITS | PMCR_DIVIDE_CYCLES);
	unsigned int event;

	/* Each time, as it is lost with the core's power. */
	if (secure_access)
		op_arm_allow_secure_counting();
	/* With no other driver, nothing has reset the counters that we do not use. */
	silence(cpu->borrowed ? cpu->counters : U32_MAX);
	op_for_each_row(event, cpu->rows) {
		unsigned int counter = cpu->counter_of[event];

		if (counter != CYCLE_COUNTER || cpu->version > OP_ARM_PMU_V1) {
			pmu_select(counter);
			pmu_write_selected_type(register_of(cpu, event));
		}
		overflow_after(counter, cpu->left[event]);
	}
	if (cpu->polls)
		overflow_after(CYCLE_COUNTER, POLL_CYCLES);
	control &= ~PMCR_LONG_CYCLES;
	pmu_write_control(control | PMCR_ENABLE |
			  (IS_ENABLED(CONFIG_ARM64) ? PMCR_LONG_CYCLES : 0));
	cpu->running = true;
	if (!counting) {
		/* All is in place before the first overflow can come. */
		barrier();
		WRITE_ONCE(cpu->live, cpu->counters & ~(cpu->polls ? BIT(CYCLE_COUNTER) : 0));
		isb();
		pmu_write_interrupt_set(cpu->counters);
	}
	pmu_write_enable_set(cpu->counters);
	isb();
}

static void arm_start_cpu(void)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	unsigned int event;

	op_for_each_row(event, cpu->rows)
		cpu->left[event] = counting ? 0 : op_first_period(smp_processor_id(), event);
	run_counters(cpu);
	/* The self-test must see the PMU's own interrupt, and not this timer's. */
	if (cpu->look_ns && op_events->rows[0].kind != OP_KIND_SELF_TEST)
		hrtimer_start(&cpu->look_timer, cpu->look_ns, HRTIMER_MODE_REL_PINNED_HARD);
}

static void arm_stop_cpu(void)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);

	if (cpu->look_ns)
		hrtimer_cancel(&cpu->look_timer);
	silence(cpu->counters);
	WRITE_ONCE(cpu->live, 0);
	cpu->running = false;
}

static bool arm_is_armed(void)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	u32 armed = pmu_read_enable_set();
	unsigned int event;

	if (!counting)
		armed &= pmu_read_interrupt_set() & ~pmu_read_overflow_clear();
	if (!(pmu_read_control() & PMCR_ENABLE) || (cpu->counters & ~armed))
		return false;
	if (cpu->polls && (s32)read_count(CYCLE_COUNTER) >= 0)
		return false;
	op_for_each_row(event, cpu->rows) {
		unsigned int counter = cpu->counter_of[event];

		/* Past zero, and no poll will come for it: its overflow was lost. */
		if ((s32)read_count(counter) >= 0 && !counting && !cpu->polls && !cpu->look_ns)
			return false;
		/* Reading the count has selected the counter. */
		if (counter != CYCLE_COUNTER &&
		    (u16)(pmu_read_selected_type() ^ cpu->type_of[event]))
			return false;
	}
	return true;
}

static u64 arm_read_counter(unsigned int event)
{
	return read_count(this_cpu_ptr(&arm_cpus)->counter_of[event]);
}

static void save_counters(struct arm_cpu *cpu)
{
	unsigned int event;

	pmu_write_interrupt_clear(cpu->counters);
	pmu_write_enable_clear(cpu->counters);
	isb();
	WRITE_ONCE(cpu->live, 0);
	op_for_each_row(event, cpu->rows) {
		s32 count = read_count(cpu->counter_of[event]);

		/* An overflow that was waiting comes at once on waking. */
		cpu->left[event] = count < 0 || counting ? -(u32)count : 1;
	}
	silence(cpu->counters);
	cpu->asleep = true;
}

static void restore_counters(struct arm_cpu *cpu)
{
	if (cpu->asleep)
		run_counters(cpu);
	cpu->asleep = false;
}

static int before_deep_idle(struct notifier_block *block, unsigned long action, void *unused)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);

	if (action == CPU_PM_ENTER && cpu->running)
		save_counters(cpu);
	else if (action == CPU_PM_ENTER_FAILED)
		restore_counters(cpu);
	return NOTIFY_OK;
}

static int after_deep_idle(struct notifier_block *block, unsigned long action, void *unused)
{
	if (action == CPU_PM_EXIT)
		restore_counters(this_cpu_ptr(&arm_cpus));
	return NOTIFY_OK;
}

/* On either side of the kernel's driver, which stops the PMU going down and resets it coming up. */
static struct notifier_block idle_notifiers[] = {
	{ .notifier_call = before_deep_idle, .priority = 1 },
	{ .notifier_call = after_deep_idle, .priority = -1 },
};

static int claim_for(bool only_counting)
{
	int error;

	counting = only_counting;
	secure_access = op_arm_has_secure_access();
	error = cpu_pm_register_notifier(&idle_notifiers[1]);
	if (error)
		return error;
	error = cpu_pm_register_notifier(&idle_notifiers[0]);
	if (error)
		cpu_pm_unregister_notifier(&idle_notifiers[1]);
	return error;
}

static int arm_claim(void)
{
	return claim_for(false);
}

static int arm_claim_for_counting(void)
{
	return claim_for(true);
}

static void arm_release(void)
{
	cpu_pm_unregister_notifier(&idle_notifiers[0]);
	cpu_pm_unregister_notifier(&idle_notifiers[1]);
	/* That chain is walked with interrupts off and no lock: see each CPU out of it. */
	kick_all_cpus_sync();
}

static u32 mode_filter(const struct arm_cpu *cpu, bool kernel, bool user)
{
	u32 filter = (user ? 0 : PMEVTYPER_NOT_EL0) | (kernel ? 0 : PMEVTYPER_NOT_EL1);

#ifdef CONFIG_ARM64
	/* EL1 is then the guests'. Counted too, all of a guest's time goes to KVM's run loop. */
	if (kernel && is_kernel_in_hyp_mode())
		filter |= PMEVTYPER_EL2;
#endif
	return cpu->version > OP_ARM_PMU_V1 ? filter : 0;
}

static bool suits_cycle_counter(const struct arm_cpu *cpu, unsigned int event)
{
	return op_counts_cycles(&op_events->rows[event].spec) &&
	       !(cpu->quirks & OP_ARM_COUNTS_IDLE_CYCLES);
}

static int encode_events(struct arm_cpu *cpu, unsigned int number)
{
	enum op_arm_version version = cpu->version;
	u32 highest = version == OP_ARM_PMU_V3P1 ? 0xffff : version == OP_ARM_PMU_V3 ? 0x3ff : 0xfe;
	unsigned int i;

	for (i = 0; i < op_events->nr_counters; i++) {
		const struct op_stream_event *event = &op_events->rows[i].spec;
		u32 type = op_counts_cycles(event) ? EVENT_CYCLES : event->number;

		/* A sample's mode can be told afterwards, but not a count's. */
		if (counting && version == OP_ARM_PMU_V1 && !(event->kernel && event->user)) {
			op_finding("CPU %u cannot count user or kernel mode alone", number);
			return -EINVAL;
		}
		if (type > highest || event->unit_mask) {
			op_finding("CPU %u has no event 0x%x with unit mask 0x%x", number,
				   event->number, event->unit_mask);
			return -EINVAL;
		}
		cpu->type_of[i] = type | mode_filter(cpu, event->kernel, event->user);
	}
	set_up_looking(cpu);
	return 0;
}

/* -1 if there is none. The count includes the cycle counter. */
static int last_event_counter(unsigned int number)
{
	return op_pmu_of(number)->nr_counters - 2;
}

static bool arm_place(unsigned int number, u32 rows)
{
	struct arm_cpu *cpu = per_cpu_ptr(&arm_cpus, number);
	/* Downwards, away from the counter that the kernel's driver gives to our placeholder. */
	int next = last_event_counter(number);
	unsigned int event;

	cpu->rows = rows;
	cpu->counters = 0;
	op_for_each_row(event, rows) {
		bool dedicated =
			!(cpu->counters & BIT(CYCLE_COUNTER)) && suits_cycle_counter(cpu, event);

		if (!dedicated && next < 0)
			return false;
		if (dedicated)
			cpu->cycles_event = event;
		cpu->counter_of[event] = dedicated ? CYCLE_COUNTER : next--;
		cpu->counters |= BIT(cpu->counter_of[event]);
	}
	/* The cycle counter loses none, and each of its interrupts looks at the others. */
	cpu->polls = cpu->quirks & OP_ARM_LOSES_EVENT_OVERFLOWS && !counting &&
		     !(cpu->counters & BIT(CYCLE_COUNTER));
	if (cpu->polls)
		cpu->counters |= BIT(CYCLE_COUNTER);
	return true;
}

static void inspect_here(void *state)
{
	struct arm_cpu *cpu = state;

	cpu->version = op_arm_version();
	cpu->quirks = op_arm_quirks();
	cpu->found_control = pmu_read_control();
}

static void silence_all_here(void *unused)
{
	silence(U32_MAX);
}

static void restore_control_here(void *state)
{
	pmu_write_control(((struct arm_cpu *)state)->found_control & ~PMCR_RESET_BITS);
}

static void try_event_counter_here(void *counts)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);

	*(bool *)counts = op_arm_event_counter_counts(last_event_counter(smp_processor_id()),
						      mode_filter(cpu, true, true));
}

/* The self-test cannot tell: it uses the cycle counter, which needs no permission. */
static int check_permission(struct arm_cpu *cpu, unsigned int number)
{
	bool only_cycles = op_events->nr_counters == 1 && suits_cycle_counter(cpu, 0);
	bool counts = true;

	if (!only_cycles && last_event_counter(number) >= 0)
		smp_call_function_single(number, try_event_counter_here, &counts, true);
	if (counts)
		return 0;
	if (!secure_access) {
		op_finding(
			"the event counters of CPU %u are forbidden to count, so only cycles work; have the firmware allow non-invasive debug or, where Linux runs in the secure world, add secure-reg-access to the device tree's PMU node",
			number);
		return -EINVAL;
	}
	if (number == cpumask_first(cpu_online_mask))
		op_verdict(
			OP_VERDICT_WARNING,
			"events other than cycles are counted in user mode only, as the firmware forbids debugging of the kernel");
	return 0;
}

static void arm_release_cpu(unsigned int number)
{
	struct arm_cpu *cpu = per_cpu_ptr(&arm_cpus, number);

	smp_call_function_single(number, restore_control_here, cpu, true);
	if (cpu->borrowed)
		op_arm_give_back(number);
	else if (!counting)
		op_arm_free_line(number);
}

static int take_pmu(struct arm_cpu *cpu, unsigned int number)
{
	int error = op_arm_borrow(number, !counting);

	cpu->borrowed = !error;
	if (error != -ENOENT)
		return error;
	/* Whatever the firmware left there must not raise the line as it is enabled. */
	smp_call_function_single(number, silence_all_here, NULL, true);
	return counting ? 0 : op_arm_request_line(number);
}

static int arm_claim_cpu(unsigned int number)
{
	struct arm_cpu *cpu = per_cpu_ptr(&arm_cpus, number);
	int error;

	if (!op_pmu_of(number)->cpu_type) {
		op_finding("CPU %u has no Arm PMU, or a hypervisor hides it", number);
		return -ENODEV;
	}
	smp_call_function_single(number, inspect_here, cpu, true);
	error = encode_events(cpu, number) ?: take_pmu(cpu, number);
	if (error)
		return error;
	error = check_permission(cpu, number);
	if (error)
		arm_release_cpu(number);
	return error;
}

/* The counter must count the kernel while it is timed. */
static u32 arm_measure_khz(unsigned int event)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	bool skips_kernel = cpu->type_of[event] & PMEVTYPER_NOT_EL1;
	u32 khz;

	/* An event counter's filter is reached through the selection, which an NMI may change. */
	if (skips_kernel && cpu->counter_of[event] != CYCLE_COUNTER)
		return 0;
	if (skips_kernel)
		pmu_write_cycle_filter(mode_filter(cpu, true, true));
	khz = op_time_counter(arm_read_counter, event);
	if (skips_kernel)
		pmu_write_cycle_filter(register_of(cpu, event));
	return khz;
}

const struct op_source op_pmu_source = {
	.name = "pmu",
	.identify_cpu = op_arm_identify,
	.claim = arm_claim,
	.claim_for_counting = arm_claim_for_counting,
	.release = arm_release,
	.claim_cpu = arm_claim_cpu,
	.release_cpu = arm_release_cpu,
	.place = arm_place,
	.start_cpu = arm_start_cpu,
	.stop_cpu = arm_stop_cpu,
	.is_armed = arm_is_armed,
	.read_counter = arm_read_counter,
	.measure_khz = arm_measure_khz,
};
