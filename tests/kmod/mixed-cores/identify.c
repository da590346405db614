// SPDX-License-Identifier: GPL-2.0
/* Makes odd CPUs another type of core, with fewer counters and no instruction count. */
#include "identify.h"

#define INST_RETIRED 0x08

bool mixed_identify(struct op_pmu_info *info)
{
	if (!op_arm_identify(info))
		return false;
	if (smp_processor_id() % 2) {
		info->cpu_type = "arm/armv8-ca57";
		info->nr_counters = 3;
		info->absent[info->nr_absent++] = OP_EVENT_KEY(INST_RETIRED, 0);
	}
	return true;
}
