/* SPDX-License-Identifier: GPL-2.0 */
/* What this machine can count: its CPU type, and what each kind of core in it lacks. */
#ifndef OP_MACHINE_EVENTS_H
#define OP_MACHINE_EVENTS_H

#include "events/cpus.h"

/* One line of the driver's pmu_info file. */
struct op_core {
	char *cpus;
	char *type;
	char *absent;
};

struct op_machine {
	const struct op_cpu *cpu;
	/* May be none: then only the tables are known. */
	struct op_core *cores;
	size_t nr_cores;
	/* The core has a list of its events, which neither the driver nor the kernel gave us. */
	bool guessed;
};

/*
 * Asks the driver or, if it is not loaded, the kernel. @cpu_type, if not NULL, names another
 * machine's CPU instead. Ends the program if the type is unknown.
 */
void op_machine_identify(struct op_machine *machine, const char *cpu_type);

/* Whether every core can count @row. */
bool op_machine_has(const struct op_machine *machine, const struct op_event_row *row);

/* Whether @core cannot count this event, given by @row if it has a name. */
bool op_core_lacks(const struct op_core *core, const struct op_event_row *row, uint32_t number,
		   uint32_t unit_mask);

#endif
