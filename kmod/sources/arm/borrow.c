// SPDX-License-Identifier: GPL-2.0
/*
 * Borrows the PMU from the kernel's driver, which holds its interrupt and cannot be
 * unbound. A pinned, exclusive placeholder keeps perf's users off each CPU, and we
 * stand in for the driver's handler. That runs as an NMI wherever the kernel can
 * arrange it, which a module could not do for itself.
 */
#include <linux/percpu.h>
#include <linux/perf/arm_pmu.h>
#include <linux/platform_device.h>

#include "compat/compat.h"
#include "sources/arm/pmu.h"
#include "sources/arm/registers.h"

/* Software increment: nothing here causes it, so the placeholder never interrupts. */
#define PLACEHOLDER_EVENT 0
/* Each type of core has a driver instance of its own. */
#define MAX_CORE_TYPES 8

struct loan {
	struct arm_pmu *pmu;
	irqreturn_t (*handler)(struct arm_pmu *pmu);
	unsigned int users;
	/* Non-zero if one line serves every CPU, though the driver takes it for the first's. */
	unsigned int shared_irq;
};

struct borrower {
	struct loan *loan;
	struct perf_event *placeholder;
};

static struct loan loans[MAX_CORE_TYPES];
static DEFINE_PER_CPU(struct borrower, borrowers);

static struct loan *find_loan(const struct arm_pmu *pmu)
{
	struct loan *loan;

	for (loan = loans; loan < loans + MAX_CORE_TYPES; loan++) {
		if (READ_ONCE(loan->pmu) == pmu)
			return loan;
	}
	return NULL;
}

/* For a CPU of the same type that is not ours yet, or no longer. */
static noinline irqreturn_t leave_to_driver(struct arm_pmu *pmu)
{
	irqreturn_t result = find_loan(pmu)->handler(pmu);

	if (result == IRQ_NONE)
		op_arm_pass_line();
	return result;
}

static irqreturn_t stand_in(struct arm_pmu *pmu)
{
	return likely(raw_cpu_read(borrowers.loan)) ? op_arm_interrupt() : leave_to_driver(pmu);
}

static unsigned int find_shared_irq(struct arm_pmu *pmu, unsigned int cpu)
{
	int irq = per_cpu_ptr(pmu->hw_events, cpu)->irq;

	if (cpumask_weight(&pmu->supported_cpus) != 1 || irq <= 0 || irq_is_percpu_devid(irq) ||
	    !pmu->plat_device || !op_arm_may_share_line(pmu->plat_device->dev.of_node))
		return 0;
	return irq;
}

static struct loan *take_out_loan(struct arm_pmu *pmu, unsigned int cpu)
{
	struct loan *loan = find_loan(pmu);

	if (loan)
		return loan;
	loan = find_loan(NULL);
	if (!loan)
		return NULL;
	loan->handler = pmu->handle_irq;
	loan->shared_irq = find_shared_irq(pmu, cpu);
	WRITE_ONCE(loan->pmu, pmu);
	/* An interrupt that finds the stand-in must find the loan too. */
	smp_store_release(&pmu->handle_irq, stand_in);
	return loan;
}

static void end_loan(struct loan *loan)
{
	WRITE_ONCE(loan->pmu->handle_irq, loan->handler);
	/* A CPU takes an IPI only between other handlers, so none is left in the stand-in. */
	kick_all_cpus_sync();
	if (loan->shared_irq)
		op_move_irq(loan->shared_irq, cpumask_first(&loan->pmu->supported_cpus));
	WRITE_ONCE(loan->pmu, NULL);
}

static void join_loan(struct loan *loan, struct perf_event *placeholder, unsigned int cpu)
{
	loan->users++;
	per_cpu(borrowers, cpu).placeholder = placeholder;
	WRITE_ONCE(per_cpu(borrowers, cpu).loan, loan);
	if (loan->shared_irq)
		op_arm_share_line(cpu, loan->shared_irq);
}

static void mask_interrupts_here(void *unused)
{
	pmu_write_interrupt_clear(U32_MAX);
}

/* For a CPU that the driver does not serve, and so perf cannot be using. */
static int join_shared_line(unsigned int cpu)
{
	struct loan *loan;

	for (loan = loans; loan < loans + MAX_CORE_TYPES; loan++) {
		if (loan->pmu && loan->shared_irq) {
			smp_call_function_single(cpu, mask_interrupts_here, NULL, true);
			join_loan(loan, NULL, cpu);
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

	if (needs_interrupt && placeholder->pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT) {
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
	struct loan *loan;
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
	loan = error ? NULL : take_out_loan(to_arm_pmu(placeholder->pmu), cpu);
	if (!loan) {
		perf_event_release_kernel(placeholder);
		return error ?: -ENOSPC;
	}
	join_loan(loan, placeholder, cpu);
	return 0;
}

void op_arm_give_back(unsigned int cpu)
{
	struct borrower *borrower = per_cpu_ptr(&borrowers, cpu);
	struct loan *loan = borrower->loan;

	op_arm_unshare_line(cpu);
	WRITE_ONCE(borrower->loan, NULL);
	if (borrower->placeholder)
		perf_event_release_kernel(borrower->placeholder);
	if (!--loan->users)
		end_loan(loan);
}
