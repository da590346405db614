// SPDX-License-Identifier: GPL-2.0
/*
 * Borrows the PMU from the kernel's driver, which holds its interrupt and cannot be
 * unbound. A pinned, exclusive placeholder keeps perf's users off each CPU, and we
 * stand in for the driver's handler. That runs as an NMI wherever the kernel can
 * arrange it, which a module could not do for itself.
 *
 * It is the interrupt's own handler that we replace, and not arm_pmu's handle_irq: the driver
 * times each call of that, and would lower perf_event_max_sample_rate for our samples.
 */
#include <linux/irq.h>
#include <linux/percpu.h>
#include <linux/perf/arm_pmu.h>
#include <linux/platform_device.h>

#include "compat/compat.h"
#include "sources/arm/parts.h"
#include "sources/arm/registers.h"

/* Software increment: nothing here causes it, so the placeholder never interrupts. */
#define PLACEHOLDER_EVENT 0

struct borrower {
	/* 0 if this CPU's interrupts are still the driver's. */
	unsigned int irq;
	/* If one line serves every CPU, the driver's instance, which takes it for the first's. */
	struct arm_pmu *shared_with;
	struct perf_event *placeholder;
};

static DEFINE_PER_CPU(struct borrower, borrowers);
/* The same for every type of core. */
static irq_handler_t drivers_handler;

/* For a CPU with the same interrupt that is not ours yet, or no longer. */
static noinline irqreturn_t leave_to_driver(int irq, void *device)
{
	irqreturn_t result = READ_ONCE(drivers_handler)(irq, device);

	if (result == IRQ_NONE)
		op_arm_pass_line();
	return result;
}

static irqreturn_t stand_in(int irq, void *device)
{
	if (unlikely(!raw_cpu_read(borrowers.irq)))
		return leave_to_driver(irq, device);
	return op_arm_interrupt();
}

static struct irqaction *first_action(unsigned int irq)
{
	struct irq_data *data = irq_get_irq_data(irq);

	return data ? irq_data_to_desc(data)->action : NULL;
}

/*
 * The driver requests its interrupt unshared, and never frees it. But from 6.19 a private
 * one has an action for each type of core, and some could be another device's.
 */
static struct irqaction *next_of_driver(struct irqaction *action)
{
	while (action && strcmp(action->name, "arm-pmu"))
		action = action->next;
	return action;
}

static void set_handler(unsigned int irq, irq_handler_t handler)
{
	struct irqaction *action;

	for (action = first_action(irq); (action = next_of_driver(action)); action = action->next)
		WRITE_ONCE(action->handler, handler);
	/* A CPU takes an IPI only between other handlers, so none is left in the old one. */
	kick_all_cpus_sync();
}

static bool is_borrowed(unsigned int irq)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (per_cpu(borrowers, cpu).irq == irq)
			return true;
	}
	return false;
}

static void take_interrupt(unsigned int cpu, unsigned int irq, struct arm_pmu *shared_with)
{
	if (!is_borrowed(irq)) {
		WRITE_ONCE(drivers_handler, next_of_driver(first_action(irq))->handler);
		/* An interrupt that finds the stand-in must find the driver's handler too. */
		kick_all_cpus_sync();
		set_handler(irq, stand_in);
	}
	per_cpu(borrowers, cpu).shared_with = shared_with;
	WRITE_ONCE(per_cpu(borrowers, cpu).irq, irq);
	if (shared_with)
		op_arm_share_line(cpu, irq);
}

/* 0 if the driver has none for @cpu. */
static unsigned int drivers_irq(struct arm_pmu *pmu, unsigned int cpu)
{
	int irq = per_cpu_ptr(pmu->hw_events, cpu)->irq;

	return irq > 0 && next_of_driver(first_action(irq)) ? irq : 0;
}

static bool serves_every_cpu(struct arm_pmu *pmu, unsigned int irq)
{
	return cpumask_weight(&pmu->supported_cpus) == 1 && !irq_is_percpu_devid(irq) &&
	       pmu->plat_device && op_arm_may_share_line(pmu->plat_device->dev.of_node);
}

static void mask_interrupts_here(void *unused)
{
	pmu_write_interrupt_clear(U32_MAX);
}

/* For a CPU that the driver does not serve, and so perf cannot be using. */
static int join_shared_line(unsigned int cpu)
{
	unsigned int other;

	for_each_possible_cpu(other) {
		const struct borrower *first = per_cpu_ptr(&borrowers, other);

		if (first->irq && first->shared_with) {
			smp_call_function_single(cpu, mask_interrupts_here, NULL, true);
			take_interrupt(cpu, first->irq, first->shared_with);
			return 0;
		}
	}
	return -ENOENT;
}

static void find_users_here(void *in_use)
{
	*(bool *)in_use = pmu_read_enable_set();
}

static int reserve(struct perf_event *placeholder, unsigned int cpu, bool needs_interrupt)
{
	bool in_use = true;

	if (needs_interrupt && !drivers_irq(to_arm_pmu(placeholder->pmu), cpu)) {
		op_finding(
			"the firmware gives the PMU no interrupt; add interrupts to the device tree's PMU node");
		return -ENODEV;
	}
	/* The placeholder would push out any user who is not pinned, and spoil their counts. */
	smp_call_function_single(cpu, find_users_here, &in_use, true);
	if (!in_use) {
		perf_event_enable(placeholder);
		if (placeholder->state == PERF_EVENT_STATE_ACTIVE)
			return 0;
	}
	op_finding(
		"the counters of CPU %u are in use by perf or the NMI watchdog; stop that, or write 0 to /proc/sys/kernel/nmi_watchdog",
		cpu);
	return -EBUSY;
}

int op_arm_borrow(unsigned int cpu, bool needs_interrupt)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_RAW,
					.size = sizeof(attr),
					.config = PLACEHOLDER_EVENT,
					.pinned = 1,
					.exclusive = 1,
					.disabled = 1 };
	struct perf_event *placeholder;
	struct arm_pmu *pmu;
	unsigned int irq;
	int error;

	placeholder = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	error = PTR_ERR_OR_ZERO(placeholder);
	if (error == -ENOENT)
		return join_shared_line(cpu);
	if (error) {
		op_finding("perf would not reserve the counters of CPU %u (error %d)", cpu, -error);
		return error == -ENOMEM ? error : -EBUSY;
	}
	error = reserve(placeholder, cpu, needs_interrupt);
	if (error) {
		perf_event_release_kernel(placeholder);
		return error;
	}
	per_cpu(borrowers, cpu).placeholder = placeholder;
	pmu = to_arm_pmu(placeholder->pmu);
	irq = drivers_irq(pmu, cpu);
	if (irq)
		take_interrupt(cpu, irq, serves_every_cpu(pmu, irq) ? pmu : NULL);
	return 0;
}

void op_arm_give_back(unsigned int cpu)
{
	struct borrower *borrower = per_cpu_ptr(&borrowers, cpu);
	unsigned int irq = borrower->irq;

	op_arm_unshare_line(cpu);
	WRITE_ONCE(borrower->irq, 0);
	if (borrower->placeholder)
		perf_event_release_kernel(borrower->placeholder);
	borrower->placeholder = NULL;
	if (!irq || is_borrowed(irq))
		return;
	set_handler(irq, drivers_handler);
	if (borrower->shared_with)
		op_move_irq(irq, cpumask_first(&borrower->shared_with->supported_cpus));
}
