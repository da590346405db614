/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROFILED_SETUP_H
#define OPROFILED_SETUP_H

#include "tally.h"

/* Notes which events take turns, and the kind of each CPU. */
void take_counters(struct tally *tally, const struct op_counters_record *record);
void take_setup(struct tally *tally, const struct op_setup_record *setup);
/* The event for asyncio's tasks or for locks' holders, which a session has only if there are some. */
uint32_t add_derived_event(struct op_session *session, uint32_t wall_event, enum op_unit unit);

#endif
