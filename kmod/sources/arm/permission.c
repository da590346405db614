// SPDX-License-Identifier: GPL-2.0
/* Finds out whether the event counters may count, and allows it where Linux can. */
#include "sources/arm/parts.h"
#include "sources/arm/registers.h"

#define MAX_READS 100
/* In the secure debug enable register: non-invasive debug of user mode. */
#define SDER_SUNIDEN BIT(1)

bool op_arm_has_secure_access(void)
{
	struct device_node *node;

	/* An arm64 kernel always runs in the non-secure world. */
	if (!IS_ENABLED(CONFIG_ARM))
		return false;
	for_each_node_with_property(node, "secure-reg-access") {
		if (op_arm_is_cpu_pmu(node)) {
			of_node_put(node);
			return true;
		}
	}
	return false;
}

void op_arm_allow_secure_counting(void)
{
#ifdef CONFIG_ARM
	u32 debug_enable;

	asm volatile("mrc p15, 0, %0, c1, c1, 1" : "=r"(debug_enable));
	asm volatile("mcr p15, 0, %0, c1, c1, 1" : : "r"(debug_enable | SDER_SUNIDEN));
	isb();
#endif
}

bool op_arm_event_counter_counts(unsigned int counter, u32 type)
{
	unsigned long control = pmu_read_control() & ~PMCR_RESET_BITS;
	unsigned int reads;
	u32 count = 0;

	pmu_select(counter);
	pmu_write_selected_type(type | EVENT_CYCLES);
	pmu_write_selected_count(0);
	pmu_write_control(control | PMCR_ENABLE);
	pmu_write_enable_set(BIT(counter));
	for (reads = 0; reads < MAX_READS && !count; reads++) {
		isb();
		count = pmu_read_selected_count();
	}
	pmu_write_enable_clear(BIT(counter));
	pmu_write_control(control);
	isb();
	return count;
}
