/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the Arm PMU driver. Claims and releases run one at a time, on their CPU. */
#ifndef OPROFILE_PMU_ARM_H
#define OPROFILE_PMU_ARM_H

#include <linux/interrupt.h>
#include <linux/of.h>

#include "sources/source.h"

enum op_arm_version {
	OP_ARM_NO_PMU,
	/* No filtering by mode. */
	OP_ARM_PMU_V1,
	OP_ARM_PMU_V2,
	OP_ARM_PMU_V3,
	/* 16-bit event numbers. */
	OP_ARM_PMU_V3P1,
};

/* identify.c: both are about the CPU that they run on. */
enum op_arm_version op_arm_version(void);
bool op_arm_identify(struct op_pmu_info *info);

/* pmu.c: the overflow handler, for an IRQ or an NMI. */
irqreturn_t op_arm_interrupt(void);

/* line.c: takes the interrupt that the device tree names. */
int op_arm_request_line(unsigned int cpu);
void op_arm_free_line(unsigned int cpu);

/* CPUs that share one line pass it among themselves, until it reaches the one that raised it. */
static inline bool op_arm_may_share_line(const struct device_node *node)
{
	return num_possible_cpus() > 1 && !of_find_property(node, "interrupt-affinity", NULL);
}

void op_arm_share_line(unsigned int cpu, unsigned int irq);
void op_arm_unshare_line(unsigned int cpu);
void op_arm_pass_line(void);

/* borrow.c: takes it from the kernel's driver; -ENOENT if that has none for @cpu. */
#ifdef CONFIG_ARM_PMU
int op_arm_borrow(unsigned int cpu);
void op_arm_give_back(unsigned int cpu);
#else
static inline int op_arm_borrow(unsigned int cpu)
{
	return -ENOENT;
}

static inline void op_arm_give_back(unsigned int cpu)
{
}
#endif

#endif
