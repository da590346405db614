/* SPDX-License-Identifier: GPL-2.0 */
/* The events that ocount was asked for, and the ratios between them. */
#ifndef OCOUNT_EVENTS_H
#define OCOUNT_EVENTS_H

#include "base/words.h"
#include "events/spec.h"

struct ratio {
	const char *name;
	/* What the quotient is multiplied by: 100 for a share in percent. */
	unsigned int scale;
	/* Indexes of events. */
	size_t dividend;
	size_t divisor;
};

struct event_list {
	struct op_machine machine;
	size_t count;
	struct op_event_spec specs[OP_MAX_EVENTS];
	/* The tables' name, followed by the fields that the user gave. */
	char *labels[OP_MAX_EVENTS];
	struct ratio *ratios;
	size_t nr_ratios;
	/* The cores are of several kinds, and a ratio over them all would be true of none. */
	bool has_ratios_by_cpu_only;
};

/* With no @texts, cycles and instructions. Ends the program if one cannot be counted here. */
void choose_events(struct event_list *events, const struct op_words *texts, bool metrics);

#endif
