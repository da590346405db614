/* SPDX-License-Identifier: GPL-2.0 */
/* Included ahead of the Arm driver's files, to give QEMU's PMU the faults of real ones. */
#ifndef ARM_ERRATA_H
#define ARM_ERRATA_H

#include "sources/arm/parts.h"
#include "sources/arm/registers.h"

/* The event counters stand still, as without the permission to debug. */
extern bool errata_frozen;
/* The event counters lose every overflow, where a Cortex-A9's lose some. */
extern bool errata_lossy;
/* The cycle counter loses one overflow in this many, as a Cortex-A8's may. */
extern unsigned int errata_swallows;

u32 errata_read_flags(void);

#define NEVER_COUNTED 0x3ff
#define LOST_FLAGS (errata_lossy ? ~BIT(CYCLE_COUNTER) : 0)

#define pmu_write_selected_type(type) \
	pmu_write_selected_type((type) | (errata_frozen ? NEVER_COUNTED : 0))
#define pmu_write_interrupt_set(counters) pmu_write_interrupt_set((counters) & ~LOST_FLAGS)
#define pmu_read_interrupt_set() (pmu_read_interrupt_set() | LOST_FLAGS)
#define pmu_read_overflow_clear() (errata_read_flags() & ~LOST_FLAGS)
#define op_arm_quirks()                                      \
	((errata_lossy ? OP_ARM_LOSES_EVENT_OVERFLOWS : 0) | \
	 (errata_swallows ? OP_ARM_LOSES_ANY_OVERFLOW : 0))

#endif
