/* SPDX-License-Identifier: GPL-2.0 */
/* What the loaded driver says about this machine's counters. */
#ifndef OPHELP_PMU_H
#define OPHELP_PMU_H

#include "events/cpus.h"

struct core_type {
	char *cpus;
	char *type;
	char *absent;
	unsigned int counters;
};

struct pmu {
	const struct op_cpu *cpu;
	/* None when the CPU type was named on the command line. */
	struct core_type *cores;
	size_t nr_cores;
};

/* Asks the driver unless @cpu_type is given. Ends the program on failure. */
void pmu_identify(struct pmu *pmu, const char *cpu_type);

/* Whether @core cannot count this event, given by @row if it has a name. */
bool core_lacks(const struct core_type *core, const struct op_event_row *row, uint32_t number,
		uint32_t unit_mask);

bool cpu_lacks(const struct op_cpu *cpu, uint32_t number);

#endif
