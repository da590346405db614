/* SPDX-License-Identifier: GPL-2.0 */
/* The events that --metrics records. What is made of them is in profile/formulas.def. */
#ifndef OP_FOR_METRICS_H
#define OP_FOR_METRICS_H

#include "events/spec.h"

/*
 * Adds to the @count @specs those events that they lack and every core has, cycles and
 * instructions first. Their counts and modes follow those of cycles, whose count is
 * @cycles_count unless they are there already. Returns the new count, or -1.
 */
int op_add_metric_events(const struct op_machine *machine,
			 struct op_event_spec specs[OP_MAX_EVENTS], int count,
			 uint32_t cycles_count, struct op_error *error);

#endif
