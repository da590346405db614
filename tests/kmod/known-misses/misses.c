// SPDX-License-Identifier: GPL-2.0
/*
 * Gives QEMU's PMU the events that it lacks. Each is programmed as the software increment, and
 * tests/workloads/misses.c makes them happen. To learn which counter has which event, that reads
 * a spare counter, which holds a byte for each of the three that the driver is told of.
 */
#include <linux/module.h>

#define KNOWN_MISSES_MODEL
#include "misses.h"

#define NR_EVENT_COUNTERS 3
#define SPARE_COUNTER 5
#define INST_RETIRED 0x08
#define EVENT_BITS 0xffff
#define USER_ACCESS BIT(0)

PMU_REGISTER(user_access, pmuserenr_el0, c14, 0)

/* The cpu_type of even and of odd CPUs, in place of the true one. */
static char *types[2];
module_param_array(types, charp, NULL, 0444);

bool misses_identify(struct op_pmu_info *info)
{
	unsigned int event;

	if (!op_arm_identify(info))
		return false;
	info->cpu_type = types[smp_processor_id() % 2] ?: info->cpu_type;
	info->nr_counters = NR_EVENT_COUNTERS + 1;
	/* As on a Cortex-A53 or A72. */
	info->nr_absent = 0;
	for (event = 0x1e; event < 0x40; event++)
		info->absent[info->nr_absent++] = event;
	return true;
}

static u32 read_events(unsigned int selected)
{
	u32 events;

	pmu_select(SPARE_COUNTER);
	events = pmu_read_selected_count();
	pmu_select(selected);
	return events;
}

void misses_write_type(u32 type)
{
	unsigned int counter = pmu_read_select(), event = type & EVENT_BITS, shift = 8 * counter;
	u32 events;

	if (counter < NR_EVENT_COUNTERS) {
		events = (read_events(SPARE_COUNTER) & ~(0xff << shift)) | (event & 0xff) << shift;
		pmu_write_selected_count(events);
		pmu_select(counter);
		pmu_write_user_access(USER_ACCESS);
	}
	pmu_write_selected_type(event == INST_RETIRED || event == EVENT_CYCLES ? type :
										 type - event);
}

u32 misses_read_type(void)
{
	unsigned int counter = pmu_read_select();

	return read_events(counter) >> 8 * counter & 0xff;
}
