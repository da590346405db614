// SPDX-License-Identifier: GPL-2.0
/* Programs the ARMv7 and Armv8 PMU, and handles its overflows. */
#include <linux/cpu_pm.h>
#include <linux/percpu.h>
#include <asm/irq_regs.h>
#ifdef CONFIG_ARM64
#include <asm/virt.h>
#endif

#include "sources/arm/pmu.h"
#include "sources/arm/registers.h"

struct arm_cpu {
	/* The counters to serve. Clear while they are being changed, which an NMI may interrupt. */
	u32 live;
	u32 counters;
	bool borrowed;
	bool has_filter;
	bool asleep;
	unsigned long found_control;
	u8 cycles_event;
	u8 counter_of[OP_MAX_EVENTS];
	u32 type_of[OP_MAX_EVENTS];
	/* The events left until each overflow, while the counters are not running. */
	u32 left[OP_MAX_EVENTS];
};

static DEFINE_PER_CPU(struct arm_cpu, arm_cpus);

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

static noinline void serve_event_counters(struct arm_cpu *cpu, u32 overflowed)
{
	unsigned int event;

	for (event = 0; event < op_events.nr; event++) {
		unsigned int counter = cpu->counter_of[event];

		if (counter != CYCLE_COUNTER && (overflowed & BIT(counter)))
			overflow_after(counter,
				       op_overflow(get_irq_regs(), event, read_count(counter)));
	}
}

irqreturn_t op_arm_interrupt(void)
{
	struct arm_cpu *cpu = raw_cpu_ptr(&arm_cpus);
	unsigned long control = pmu_read_control();
	u32 overflowed;

	/* Paused, the counters do not count the profiler, and cannot overflow in here. */
	pmu_write_control(control & ~PMCR_ENABLE);
	isb();
	overflowed = pmu_read_overflow_clear() & READ_ONCE(cpu->live);
	pmu_write_overflow_clear(overflowed);
	if (likely(overflowed & BIT(CYCLE_COUNTER)))
		overflow_after(CYCLE_COUNTER, op_overflow(get_irq_regs(), cpu->cycles_event,
							  read_count(CYCLE_COUNTER)));
	if (unlikely(overflowed & ~BIT(CYCLE_COUNTER)))
		serve_event_counters(cpu, overflowed);
	/* Also, the line must have dropped before the interrupt is ended. */
	isb();
	pmu_write_control(control);
	if (likely(overflowed))
		return IRQ_HANDLED;
	op_arm_pass_line();
	return IRQ_NONE;
}

static void silence(u32 counters)
{
	pmu_write_enable_clear(counters);
	pmu_write_interrupt_clear(counters);
	isb();
	pmu_write_overflow_clear(counters);
	isb();
}

static void run_counters(struct arm_cpu *cpu)
{
	unsigned long control = pmu_read_control() & ~(PMCR_RESET_BITS | PMCR_DIVIDE_CYCLES);
	unsigned int event;

	/* With no other driver, nothing has reset the counters that we do not use. */
	silence(cpu->borrowed ? cpu->counters : U32_MAX);
	for (event = 0; event < op_events.nr; event++) {
		unsigned int counter = cpu->counter_of[event];

		if (counter != CYCLE_COUNTER || cpu->has_filter) {
			pmu_select(counter);
			pmu_write_selected_type(cpu->type_of[event]);
		}
		overflow_after(counter, cpu->left[event]);
	}
	control &= ~PMCR_LONG_CYCLES;
	pmu_write_control(control | PMCR_ENABLE |
			  (IS_ENABLED(CONFIG_ARM64) ? PMCR_LONG_CYCLES : 0));
	/* All is in place before the first overflow can come. */
	barrier();
	WRITE_ONCE(cpu->live, cpu->counters);
	isb();
	pmu_write_interrupt_set(cpu->counters);
	pmu_write_enable_set(cpu->counters);
	isb();
}

static void arm_start_cpu(void)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	unsigned int event;

	for (event = 0; event < op_events.nr; event++)
		cpu->left[event] = op_first_period(event);
	run_counters(cpu);
}

static void arm_stop_cpu(void)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);

	silence(cpu->counters);
	WRITE_ONCE(cpu->live, 0);
}

static bool arm_is_armed(void)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	u32 armed = pmu_read_enable_set() & pmu_read_interrupt_set() & ~pmu_read_overflow_clear();
	unsigned int event;

	if (!(pmu_read_control() & PMCR_ENABLE) || (cpu->counters & ~armed))
		return false;
	for (event = 0; event < op_events.nr; event++) {
		unsigned int counter = cpu->counter_of[event];

		/* Counting up from zero: its overflow was cleared, and never served. */
		if ((s32)read_count(counter) >= 0)
			return false;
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
	for (event = 0; event < op_events.nr; event++) {
		s32 count = read_count(cpu->counter_of[event]);

		/* An overflow that was waiting comes at once on waking. */
		cpu->left[event] = count < 0 ? -(u32)count : 1;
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

	if (action == CPU_PM_ENTER && cpu->live)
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

static int arm_claim(void)
{
	int error = cpu_pm_register_notifier(&idle_notifiers[1]);

	if (error)
		return error;
	error = cpu_pm_register_notifier(&idle_notifiers[0]);
	if (error)
		cpu_pm_unregister_notifier(&idle_notifiers[1]);
	return error;
}

static void arm_release(void)
{
	cpu_pm_unregister_notifier(&idle_notifiers[0]);
	cpu_pm_unregister_notifier(&idle_notifiers[1]);
	/* That chain is walked with interrupts off and no lock: see each CPU out of it. */
	kick_all_cpus_sync();
}

static u32 mode_filter(const struct op_stream_event *event)
{
	u32 filter = event->user ? 0 : PMEVTYPER_NOT_EL0;

#ifdef CONFIG_ARM64
	/* There, EL1 is the guests'. */
	if (is_kernel_in_hyp_mode())
		return filter | PMEVTYPER_NOT_EL1 | (event->kernel ? PMEVTYPER_EL2 : 0);
#endif
	return filter | (event->kernel ? 0 : PMEVTYPER_NOT_EL1);
}

static int assign_counters(struct arm_cpu *cpu, unsigned int number)
{
	enum op_arm_version version = op_arm_version();
	u32 highest = version == OP_ARM_PMU_V3P1 ? 0xffff : version == OP_ARM_PMU_V3 ? 0x3ff : 0xfe;
	/* Downwards, away from the counter that the kernel's driver gives to our placeholder. */
	int next = op_pmu_of(number)->nr_counters - 2;
	unsigned int i;

	cpu->counters = 0;
	cpu->has_filter = version > OP_ARM_PMU_V1;
	for (i = 0; i < op_events.nr; i++) {
		const struct op_stream_event *event = &op_events.events[i];
		bool dedicated = op_counts_cycles(event) && !(cpu->counters & BIT(CYCLE_COUNTER));

		if (!dedicated && (event->number > highest || event->unit_mask)) {
			op_finding("CPU %u has no event 0x%x with unit mask 0x%x", number,
				   event->number, event->unit_mask);
			return -EINVAL;
		}
		if (!dedicated && next < 0) {
			op_finding("CPU %u has too few counters", number);
			return -EINVAL;
		}
		if (dedicated)
			cpu->cycles_event = i;
		cpu->counter_of[i] = dedicated ? CYCLE_COUNTER : next--;
		cpu->type_of[i] = (dedicated ? 0 : event->number) |
				  (cpu->has_filter ? mode_filter(event) : 0);
		cpu->counters |= BIT(cpu->counter_of[i]);
	}
	return 0;
}

static int arm_claim_cpu(unsigned int number)
{
	struct arm_cpu *cpu = per_cpu_ptr(&arm_cpus, number);
	int error;

	if (!op_pmu_of(number)->cpu_type) {
		op_finding("CPU %u has no Arm PMU, or a hypervisor hides it", number);
		return -ENODEV;
	}
	error = assign_counters(cpu, number);
	if (error)
		return error;
	cpu->found_control = pmu_read_control();
	error = op_arm_borrow(number);
	cpu->borrowed = !error;
	if (error != -ENOENT)
		return error;
	/* Whatever the firmware left there must not raise the line as it is enabled. */
	silence(U32_MAX);
	return op_arm_request_line(number);
}

static void arm_release_cpu(unsigned int number)
{
	struct arm_cpu *cpu = per_cpu_ptr(&arm_cpus, number);

	pmu_write_control(cpu->found_control & ~PMCR_RESET_BITS);
	if (cpu->borrowed)
		op_arm_give_back(number);
	else
		op_arm_free_line(number);
}

const struct op_source op_pmu_source = {
	.name = "pmu",
	.identify_cpu = op_arm_identify,
	.claim = arm_claim,
	.release = arm_release,
	.claim_cpu = arm_claim_cpu,
	.release_cpu = arm_release_cpu,
	.start_cpu = arm_start_cpu,
	.stop_cpu = arm_stop_cpu,
	.is_armed = arm_is_armed,
	.read_counter = arm_read_counter,
};
