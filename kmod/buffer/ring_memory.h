/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROFILE_BUFFER_RING_MEMORY_H
#define OPROFILE_BUFFER_RING_MEMORY_H

#include "state/events.h"

int op_rings_alloc(const struct op_event_table *events);
void op_rings_free(void);
/* Has the reader woken about as often, in time, whatever the @thinning of the samples. */
void op_rings_pace(unsigned int thinning);
/* The bytes that the sampling of waiting threads may take, with its ring. */
unsigned long op_wall_memory(void);

#endif
