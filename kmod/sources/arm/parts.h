/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the Arm PMU driver. Claims and releases run one at a time, on any CPU. */
#ifndef OPROFILE_SOURCES_ARM_PARTS_H
#define OPROFILE_SOURCES_ARM_PARTS_H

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

enum op_arm_quirk {
	/* Cortex-A9, erratum 751469: an event counter may wrap without setting its flag. */
	OP_ARM_LOSES_EVENT_OVERFLOWS = BIT(0),
	/* Cortex-A8, erratum 628216: so may any counter, during a write to CP14 or CP15. */
	OP_ARM_LOSES_ANY_OVERFLOW = BIT(1),
	/* NVIDIA Olympus: the cycle counter may run on in WFI and WFE. The cycles event does not. */
	OP_ARM_COUNTS_IDLE_CYCLES = BIT(2),
};

/* identify.c: all are about the CPU that they run on. */
enum op_arm_version op_arm_version(void);
bool op_arm_identify(struct op_pmu_info *info);
unsigned int op_arm_quirks(void);
/* Also there: whether @node is an available PMU of a CPU. */
bool op_arm_is_cpu_pmu(const struct device_node *node);

/*
 * permission.c: in the secure world, event counters stand still unless debugging is allowed.
 * The first asks the device tree whether we may allow it for user mode. The others run on
 * the CPU in question, with interrupts off; @type is a filter that lets this mode be counted.
 */
bool op_arm_has_secure_access(void);
void op_arm_allow_secure_counting(void);
bool op_arm_event_counter_counts(unsigned int counter, u32 type);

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
int op_arm_borrow(unsigned int cpu, bool needs_interrupt);
void op_arm_give_back(unsigned int cpu);
#else
static inline int op_arm_borrow(unsigned int cpu, bool needs_interrupt)
{
	return -ENOENT;
}

static inline void op_arm_give_back(unsigned int cpu)
{
}
#endif

#endif
