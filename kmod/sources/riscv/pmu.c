// SPDX-License-Identifier: GPL-2.0
/* Runs RISC-V's counters through the firmware, and handles Sscofpmf's overflow interrupt. */
#include <linux/cpu_pm.h>
#include <linux/interrupt.h>
#include <linux/irqdomain.h>
#include <linux/of.h>
#include <linux/percpu.h>
#include <asm/irq_regs.h>

#include "compat/compat.h"
#include "sources/match.h"
#include "sources/riscv/firmware.h"
#include "sources/speed.h"

#define OVERFLOW_INTERRUPT 13

/* Only its own CPU touches it while the counters run, with interrupts off. */
struct riscv_cpu {
	struct op_riscv_counters counters;
	/* The events that have a counter, and those counters, less any that is fixed. */
	u32 rows;
	u32 programmed;
	bool running;
	bool asleep;
	u8 counter_of[OP_MAX_EVENTS];
	u32 suitable[OP_MAX_EVENTS];
	/* What each counter is to start from. */
	u32 value[OP_MAX_EVENTS];
	/* Added to the reading of a fixed counter, which is shared with others, and so never set. */
	u32 bias[OP_MAX_EVENTS];
};

static DEFINE_PER_CPU(struct riscv_cpu, riscv_cpus);
static bool counting;
static unsigned int irq;

/* A register's number is part of the instruction, so each has a branch of its own. */
#define READ_2(csr, n) ((csr)&1 ? csr_read(CSR_CYCLE + (n) + 1) : csr_read(CSR_CYCLE + (n)))
#define READ_4(csr, n) ((csr)&2 ? READ_2(csr, (n) + 2) : READ_2(csr, n))
#define READ_8(csr, n) ((csr)&4 ? READ_4(csr, (n) + 4) : READ_4(csr, n))
#define READ_16(csr, n) ((csr)&8 ? READ_8(csr, (n) + 8) : READ_8(csr, n))

/* The low half is enough: periods are shorter than that, and so is any overshoot. */
static u32 read_count(const struct riscv_cpu *cpu, unsigned int event)
{
	unsigned int csr = cpu->counters.csr[cpu->counter_of[event]];

	return csr & 16 ? READ_16(csr, 16) : READ_16(csr, 0);
}

/* With every upper bit set, a counter overflows on time whatever its width. */
static __always_inline void start_from_value(const struct riscv_cpu *cpu, unsigned int event)
{
	u32 value = cpu->value[event];

	op_sbi_pmu(OP_SBI_START, cpu->counter_of[event], 1, OP_SBI_SET_VALUE,
		   counting ? value : (unsigned long)(s32)value, 0);
}

/* A counter that is past zero has overflowed. Only starting it again lets it interrupt again. */
static irqreturn_t on_overflow(int number, void *state)
{
	struct riscv_cpu *cpu = state;
	unsigned int event;

	/* Stopped, the counters do not count the profiler, and cannot overflow in here. */
	if (likely(cpu->running))
		op_sbi_pmu(OP_SBI_STOP, 0, cpu->programmed, 0, 0, 0);
	/* The firmware keeps a counter from interrupting if it is started with this still set. */
	csr_clear(CSR_IP, BIT(OVERFLOW_INTERRUPT));
	if (unlikely(!cpu->running))
		return IRQ_HANDLED;
	op_for_each_row(event, cpu->rows) {
		u32 count = read_count(cpu, event);

		cpu->value[event] =
			(s32)count < 0 ? count : -op_overflow(get_irq_regs(), event, count);
	}
	op_for_each_row(event, cpu->rows)
		start_from_value(cpu, event);
	return IRQ_HANDLED;
}

static void run_counters(struct riscv_cpu *cpu)
{
	unsigned int event;

	if (!counting)
		csr_clear(CSR_IP, BIT(OVERFLOW_INTERRUPT));
	op_for_each_row(event, cpu->rows)
		op_riscv_configure(BIT(cpu->counter_of[event]), &op_events->rows[event].spec);
	cpu->running = true;
	op_for_each_row(event, cpu->rows) {
		cpu->bias[event] = 0;
		if (cpu->programmed & BIT(cpu->counter_of[event])) {
			start_from_value(cpu, event);
			continue;
		}
		op_sbi_pmu(OP_SBI_START, cpu->counter_of[event], 1, 0, 0, 0);
		cpu->bias[event] = cpu->value[event] - read_count(cpu, event);
	}
}

static void riscv_start_cpu(void)
{
	struct riscv_cpu *cpu = this_cpu_ptr(&riscv_cpus);
	unsigned int event;

	op_for_each_row(event, cpu->rows)
		cpu->value[event] = counting ? 0 : -op_first_period(smp_processor_id(), event);
	run_counters(cpu);
}

static void riscv_stop_cpu(void)
{
	struct riscv_cpu *cpu = this_cpu_ptr(&riscv_cpus);

	if (cpu->programmed)
		op_sbi_pmu(OP_SBI_STOP, 0, cpu->programmed, OP_SBI_RELEASE, 0, 0);
	cpu->running = false;
}

static u64 riscv_read_counter(unsigned int event)
{
	const struct riscv_cpu *cpu = this_cpu_ptr(&riscv_cpus);

	return read_count(cpu, event) + cpu->bias[event];
}

static bool riscv_is_armed(void)
{
	const struct riscv_cpu *cpu = this_cpu_ptr(&riscv_cpus);
	unsigned int event;

	op_for_each_row(event, cpu->rows) {
		if (!counting && (s32)read_count(cpu, event) >= 0)
			return false;
	}
	return true;
}

static u32 riscv_measure_khz(unsigned int event)
{
	return op_events->rows[event].spec.kernel ? op_time_counter(riscv_read_counter, event) : 0;
}

/* A core may lose its counters with its power. */
static int around_deep_idle(struct notifier_block *block, unsigned long action, void *unused)
{
	struct riscv_cpu *cpu = this_cpu_ptr(&riscv_cpus);
	unsigned int event;

	if (action == CPU_PM_ENTER && cpu->running) {
		op_for_each_row(event, cpu->rows) {
			s32 value = riscv_read_counter(event);

			/* An overflow that was waiting comes at once on waking. */
			cpu->value[event] = counting || value < 0 ? value : -1;
		}
		riscv_stop_cpu();
		cpu->asleep = true;
	} else if ((action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED) && cpu->asleep) {
		cpu->asleep = false;
		run_counters(cpu);
	}
	return NOTIFY_OK;
}

static struct notifier_block idle_notifier = { .notifier_call = around_deep_idle };

static bool riscv_place(unsigned int number, u32 rows)
{
	struct riscv_cpu *cpu = per_cpu_ptr(&riscv_cpus, number);
	u32 taken;

	cpu->rows = rows;
	if (!op_match_counters(rows, cpu->suitable, cpu->counter_of, &taken))
		return false;
	cpu->programmed = taken & ~cpu->counters.fixed;
	return true;
}

static void inspect_here(void *state)
{
	struct riscv_cpu *cpu = state;
	unsigned int i;

	op_riscv_find_counters(&cpu->counters);
	for (i = 0; i < op_events->nr_counters; i++) {
		const struct op_stream_event *event = &op_events->rows[i].spec;

		cpu->suitable[i] = op_riscv_suitable(&cpu->counters, event);
		if (!counting || !event->kernel || !event->user)
			cpu->suitable[i] &= ~cpu->counters.fixed;
	}
}

static void enable_here(void *unused)
{
	csr_clear(CSR_IP, BIT(OVERFLOW_INTERRUPT));
	enable_percpu_irq(irq, IRQ_TYPE_NONE);
}

static void disable_here(void *unused)
{
	disable_percpu_irq(irq);
}

static int riscv_claim_cpu(unsigned int number)
{
	struct riscv_cpu *cpu = per_cpu_ptr(&riscv_cpus, number);
	unsigned int i;

	if (!op_pmu_of(number)->cpu_type) {
		op_finding(
			"the firmware offers no counters on CPU %u; it needs SBI's PMU extension",
			number);
		return -ENODEV;
	}
	smp_call_function_single(number, inspect_here, cpu, true);
	for (i = 0; i < op_events->nr_counters; i++) {
		const struct op_stream_event *event = &op_events->rows[i].spec;

		if (!(event->kernel && event->user) && !op_riscv_can_interrupt()) {
			op_finding(
				"CPU %u lacks Sscofpmf, so cannot count user or kernel mode alone",
				number);
			return -EINVAL;
		}
		if (!cpu->suitable[i]) {
			op_finding(
				"the firmware gives no counter on CPU %u for event 0x%x with unit mask 0x%x; see the device tree's riscv,pmu node",
				number, event->number, event->unit_mask);
			return -EINVAL;
		}
	}
	if (!counting)
		smp_call_function_single(number, enable_here, NULL, true);
	return 0;
}

static void riscv_release_cpu(unsigned int number)
{
	if (!counting)
		smp_call_function_single(number, disable_here, NULL, true);
}

/* Each core has a controller in the device tree, and the boot core's stands for them all. */
static unsigned int find_irq(void)
{
	struct device_node *node;

	for_each_compatible_node(node, NULL, "riscv,cpu-intc") {
		struct irq_domain *domain = irq_find_host(node);

		if (domain) {
			of_node_put(node);
			return irq_create_mapping(domain, OVERFLOW_INTERRUPT);
		}
	}
	return 0;
}

static int request_overflows(void)
{
	int error;

	if (!op_riscv_can_interrupt()) {
		op_finding(
			"the cores lack Sscofpmf, so their counters cannot interrupt; ocount works");
		return -ENODEV;
	}
	irq = find_irq();
	if (irq && irq_has_action(irq)) {
		op_finding("the kernel's own driver holds the counters' interrupt");
		return -EBUSY;
	}
	error = irq ? request_percpu_irq(irq, on_overflow, "oprofile", &riscv_cpus) : -ENODEV;
	if (!error)
		return 0;
	op_finding("the counters' interrupt cannot be had (error %d)", -error);
	return error == -ENOMEM ? error : -EBUSY;
}

static int riscv_claim(void)
{
	int error;

	counting = false;
	error = request_overflows();
	if (error)
		return error;
	error = cpu_pm_register_notifier(&idle_notifier);
	if (error)
		free_percpu_irq(irq, &riscv_cpus);
	return error;
}

/* The firmware hands out the counters, so these can be had beside the kernel's driver. */
static int riscv_claim_for_counting(void)
{
	counting = true;
	return cpu_pm_register_notifier(&idle_notifier);
}

static void riscv_release(void)
{
	cpu_pm_unregister_notifier(&idle_notifier);
	/* That chain is walked with interrupts off and no lock: see each CPU out of it. */
	kick_all_cpus_sync();
	if (!counting)
		free_percpu_irq(irq, &riscv_cpus);
}

const struct op_source op_pmu_source = {
	.name = "pmu",
	.identify_cpu = op_riscv_identify,
	.claim = riscv_claim,
	.claim_for_counting = riscv_claim_for_counting,
	.release = riscv_release,
	.claim_cpu = riscv_claim_cpu,
	.release_cpu = riscv_release_cpu,
	.place = riscv_place,
	.start_cpu = riscv_start_cpu,
	.stop_cpu = riscv_stop_cpu,
	.is_armed = riscv_is_armed,
	.read_counter = riscv_read_counter,
	.measure_khz = riscv_measure_khz,
};
