/* SPDX-License-Identifier: GPL-2.0 */
/* Writing the settings to the driver, all or none. */
#ifndef OPROFILED_APPLY_H
#define OPROFILED_APPLY_H

#include "events/spec.h"
#include "options.h"

/* Writes those that were given, and leaves the other files as they were set by hand. */
int apply_settings(const struct options *options, struct op_error *error);
/* Asks for the timeline, wall time and Python's frames, which the driver forgets on closing. */
int ask_for_stream(struct options *options, struct op_error *error);
/* Takes back all that those two wrote. */
void restore_driver(void);
/* The next recording writes every setting but these, and would inherit them. */
void restore_buffer_sizes(void);

/* The source that the driver is to use: ours, or else that of the module's parameters. */
uint32_t wanted_source(const struct options *options);
int resolve_events(const struct op_words *events, struct op_event_spec specs[OP_MAX_EVENTS],
		   struct op_error *error);
/* Under --metrics, adds its events to the @count @specs. Returns how many there then are, or -1. */
int add_metric_events(const struct options *options, struct op_event_spec specs[OP_MAX_EVENTS],
		      int count, struct op_error *error);

#endif
