/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MIXED_CORES_IDENTIFY_H
#define MIXED_CORES_IDENTIFY_H

#include "sources/arm/parts.h"

/* The build has the driver call this in place of op_arm_identify(). */
bool mixed_identify(struct op_pmu_info *info);

#endif
