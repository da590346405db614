// SPDX-License-Identifier: GPL-2.0
/* The switches of errata.h, as parameters of the module. */
#include <linux/module.h>

#include "errata.h"

bool errata_frozen;
module_param_named(frozen, errata_frozen, bool, 0444);
bool errata_lossy;
module_param_named(lossy, errata_lossy, bool, 0444);
unsigned int errata_swallows;
module_param_named(swallows, errata_swallows, uint, 0444);
static unsigned int swallowed;
module_param(swallowed, uint, 0444);

#undef pmu_read_overflow_clear

/* For one CPU. The self-test is spared, as the erratum needs a write to CP15. */
u32 errata_read_flags(void)
{
	static unsigned int overflows;
	u32 flags = pmu_read_overflow_clear();

	if (!errata_swallows || !(flags & BIT(CYCLE_COUNTER)) ||
	    op_events->rows[0].kind != OP_KIND_SAMPLED || ++overflows % errata_swallows)
		return flags;
	swallowed++;
	pmu_write_overflow_clear(BIT(CYCLE_COUNTER));
	return flags & ~BIT(CYCLE_COUNTER);
}
