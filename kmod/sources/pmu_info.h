/* SPDX-License-Identifier: GPL-2.0 */
/* What each CPU's PMU says of itself. */
#ifndef OPROFILE_SOURCES_PMU_INFO_H
#define OPROFILE_SOURCES_PMU_INFO_H

#include <linux/seq_file.h>

#include "oprofilefs/stream.h"

struct op_pmu_info {
	const char *cpu_type;
	unsigned int nr_counters;
	u32 cycles_event;
	/* Tells apart the kinds of core that have the same type. */
	u32 variant;
	/* Events the CPU declares that it lacks, as OP_EVENT_KEY(). */
	unsigned int nr_absent;
	u32 absent[128];
};

#define OP_EVENT_KEY(number, unit_mask) ((unit_mask) << 16 | (number))

int op_pmu_info_init(void);
void op_pmu_info_exit(void);

/* cpu_type is NULL for a CPU that has no PMU of ours, or has never been online. */
struct op_pmu_info *op_pmu_of(unsigned int cpu);
/* The lowest CPU of the same kind. */
unsigned int op_first_cpu_like(unsigned int cpu);
void op_show_pmus(struct seq_file *out);

/* The event number that means cycles on this machine. Fixed at load. */
extern u32 op_cycles_event;
bool op_counts_cycles(const struct op_stream_event *event);

/* Cycles, in both modes. */
static inline struct op_stream_event op_cycles_spec(u32 count)
{
	return (struct op_stream_event){
		.number = op_cycles_event, .count = count, .kernel = 1, .user = 1
	};
}

#endif
