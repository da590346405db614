/* SPDX-License-Identifier: GPL-2.0 */
/* Included ahead of the Arm driver, so that it identifies and programs the PMU through misses.c. */
#ifndef KNOWN_MISSES_H
#define KNOWN_MISSES_H

#include "sources/arm/parts.h"
#include "sources/arm/registers.h"

bool misses_identify(struct op_pmu_info *info);
void misses_write_type(u32 type);
u32 misses_read_type(void);

#ifndef KNOWN_MISSES_MODEL
#define op_arm_identify misses_identify
#define pmu_write_selected_type misses_write_type
#define pmu_read_selected_type misses_read_type
#endif

#endif
