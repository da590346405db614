// SPDX-License-Identifier: GPL-2.0
/* Finds and requests the PMU's interrupt, where the kernel has no driver that holds it. */
#include <linux/of.h>
#include <linux/of_irq.h>
#include <linux/percpu.h>

#include "compat/compat.h"
#include "sources/arm/parts.h"

enum wiring {
	NOT_WIRED,
	/* A PPI: one number, and a line of its own on each CPU. */
	PRIVATE,
	/* An SPI for each CPU. */
	DEDICATED,
	/* One SPI for them all, as on i.MX6. */
	SHARED,
};

struct line {
	enum wiring wiring;
	unsigned int irq;
};

static DEFINE_PER_CPU(struct line, lines);
static struct cpumask sharers;
static unsigned int shared_irq;

void op_arm_share_line(unsigned int cpu, unsigned int irq)
{
	WRITE_ONCE(shared_irq, irq);
	cpumask_set_cpu(cpu, &sharers);
}

void op_arm_unshare_line(unsigned int cpu)
{
	if (cpumask_test_and_clear_cpu(cpu, &sharers) && !cpumask_empty(&sharers))
		op_move_irq(shared_irq, cpumask_first(&sharers));
}

/* The line is level-triggered, so it interrupts the next CPU as soon as this one is done. */
void op_arm_pass_line(void)
{
	unsigned int next = cpumask_next(smp_processor_id(), &sharers);

	if (next >= nr_cpu_ids)
		next = cpumask_first(&sharers);
	if (next < nr_cpu_ids && !in_nmi())
		op_move_irq(READ_ONCE(shared_irq), next);
}

/* Without the property, interrupts are listed in the order of the CPUs. */
static int cpu_of_interrupt(struct device_node *node, int index)
{
	struct device_node *target;
	int cpu;

	if (!of_find_property(node, "interrupt-affinity", NULL))
		return index;
	target = of_parse_phandle(node, "interrupt-affinity", index);
	cpu = target ? of_cpu_node_to_id(target) : -ENODEV;
	of_node_put(target);
	return cpu;
}

static struct line line_in_node(struct device_node *node, unsigned int cpu)
{
	int irq = of_irq_get(node, 0), index;

	if (irq > 0 && irq_is_percpu_devid(irq))
		return (struct line){ op_percpu_irq_serves(irq, cpu) ? PRIVATE : NOT_WIRED, irq };
	if (irq > 0 && of_irq_get(node, 1) <= 0 && op_arm_may_share_line(node))
		return (struct line){ SHARED, irq };
	for (index = 0; irq > 0; irq = of_irq_get(node, ++index)) {
		if (cpu_of_interrupt(node, index) == cpu)
			return (struct line){ DEDICATED, irq };
	}
	return (struct line){ NOT_WIRED };
}

static struct line find_line(unsigned int cpu)
{
	struct device_node *node;
	bool has_node = false;

	for_each_node_with_property(node, "compatible") {
		struct line line;

		if (!op_arm_is_cpu_pmu(node))
			continue;
		has_node = true;
		line = line_in_node(node, cpu);
		if (line.wiring != NOT_WIRED) {
			of_node_put(node);
			return line;
		}
	}
	if (has_node)
		op_finding(
			"the device tree's PMU node gives no interrupt for CPU %u; add it to interrupts and interrupt-affinity",
			cpu);
	else
		op_finding(
			"the device tree has no PMU node; add one, with the core's compatible string and its interrupts");
	return (struct line){ NOT_WIRED };
}

static irqreturn_t on_interrupt(int irq, void *unused)
{
	return op_arm_interrupt();
}

static bool is_requested(unsigned int irq)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (per_cpu(lines, cpu).wiring != NOT_WIRED && per_cpu(lines, cpu).irq == irq)
			return true;
	}
	return false;
}

static int request_line(struct line line, unsigned int cpu)
{
	int error;

	if (line.wiring == PRIVATE)
		return request_percpu_irq(line.irq, on_interrupt, "oprofile", &lines);
	error = request_irq(line.irq, on_interrupt, IRQF_NOBALANCING | IRQF_NO_THREAD, "oprofile",
			    &sharers);
	if (error || num_possible_cpus() == 1)
		return error;
	error = op_move_irq(line.irq, cpu);
	if (error)
		free_irq(line.irq, &sharers);
	return error;
}

static void enable_here(void *line)
{
	enable_percpu_irq(((struct line *)line)->irq, IRQ_TYPE_NONE);
}

static void disable_here(void *line)
{
	disable_percpu_irq(((struct line *)line)->irq);
}

int op_arm_request_line(unsigned int cpu)
{
	struct line line = find_line(cpu);
	int error;

	if (line.wiring == NOT_WIRED)
		return -ENODEV;
	error = is_requested(line.irq) ? 0 : request_line(line, cpu);
	if (error) {
		op_finding("interrupt %u cannot be had for CPU %u (error %d); see /proc/interrupts",
			   line.irq, cpu, -error);
		return error == -ENOMEM ? error : -EBUSY;
	}
	per_cpu(lines, cpu) = line;
	if (line.wiring == PRIVATE)
		smp_call_function_single(cpu, enable_here, &line, true);
	else if (line.wiring == SHARED)
		op_arm_share_line(cpu, line.irq);
	return 0;
}

void op_arm_free_line(unsigned int cpu)
{
	struct line line = per_cpu(lines, cpu);

	per_cpu(lines, cpu).wiring = NOT_WIRED;
	op_arm_unshare_line(cpu);
	if (line.wiring == PRIVATE)
		smp_call_function_single(cpu, disable_here, &line, true);
	if (is_requested(line.irq))
		return;
	if (line.wiring == PRIVATE)
		free_percpu_irq(line.irq, &lines);
	else
		free_irq(line.irq, &sharers);
}
