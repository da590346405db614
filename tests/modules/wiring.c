// SPDX-License-Identifier: GPL-2.0
/*
 * Wires the PMU to shared peripheral interrupts, which QEMU never does. A timer on each CPU
 * watches its overflow flags, and holds that CPU's line of the device tree's PMU node pending.
 */
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/of_irq.h>
#include <linux/smp.h>

#include "kmod/sources/arm/registers.h"

#define POLL_NS 100000

struct wire {
	struct hrtimer timer;
	int irq;
};

static DEFINE_PER_CPU(struct wire, wires);

static enum hrtimer_restart poll_flags(struct hrtimer *timer)
{
	if (pmu_read_overflow_clear() & pmu_read_interrupt_set())
		irq_set_irqchip_state(this_cpu_read(wires.irq), IRQCHIP_STATE_PENDING, true);
	hrtimer_forward_now(timer, POLL_NS);
	return HRTIMER_RESTART;
}

static void start_polling(void *unused)
{
	struct hrtimer *timer = &this_cpu_ptr(&wires)->timer;

	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	timer->function = poll_flags;
	hrtimer_start(timer, POLL_NS, HRTIMER_MODE_REL_PINNED);
}

static int __init wiring_init(void)
{
	struct device_node *node = of_find_node_by_path("/pmu");
	struct device_node *second = of_find_node_by_path("/second-pmu");
	unsigned int cpu;

	if (!node)
		return -ENODEV;
	for_each_online_cpu(cpu) {
		int own = of_irq_get(node, cpu);

		if (cpu && second)
			own = of_irq_get(second, 0);
		per_cpu(wires, cpu).irq = own > 0 ? own : of_irq_get(node, 0);
	}
	of_node_put(second);
	of_node_put(node);
	on_each_cpu(start_polling, NULL, true);
	return 0;
}
module_init(wiring_init);

MODULE_DESCRIPTION("A model of PMU interrupts on shared peripheral lines");
MODULE_LICENSE("GPL");
