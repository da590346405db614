/* SPDX-License-Identifier: GPL-2.0 */
/* The names of CPU types and their events. On libc alone. */
#ifndef OP_EVENTS_H
#define OP_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

struct op_event_label {
	const char *name;
	const char *description;
	const char *mask_description;
	bool counts_cycles;
};

/* The name that reports give @cpu_type; @cpu_type itself if it is not known. */
const char *op_cpu_name(const char *cpu_type);

/* False for an event that the tables lack. */
bool op_event_label(const char *cpu_type, uint32_t number, uint32_t unit_mask,
		    struct op_event_label *label);

#endif
