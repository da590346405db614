/* SPDX-License-Identifier: GPL-2.0 */
/* The events that the kernel itself counts, whatever the CPU. */
#ifndef OP_SOFTWARE_EVENTS_H
#define OP_SOFTWARE_EVENTS_H

#include "events/cpus.h"
#include "oprofilefs/stream.h"

/* By op_software_event, which is also a row's number. */
extern const struct op_event_row op_software_events[OP_NR_SOFTWARE_EVENTS];
/* Likewise: its directory in oprofilefs, if the driver offers it. */
extern const char *const op_software_directories[OP_NR_SOFTWARE_EVENTS];

/* The row for a number of the stream's, or NULL if that is no software event. */
static inline const struct op_event_row *op_software_row(uint32_t number)
{
	number -= OP_EVENT_SOFTWARE;
	return number < OP_NR_SOFTWARE_EVENTS ? &op_software_events[number] : NULL;
}

#endif
