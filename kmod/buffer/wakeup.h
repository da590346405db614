/* SPDX-License-Identifier: GPL-2.0 */
/* Decides when the reader has something to read, and wakes it. */
#ifndef OPROFILE_BUFFER_WAKEUP_H
#define OPROFILE_BUFFER_WAKEUP_H

#include <linux/wait.h>

#include "buffer/ring.h"

extern wait_queue_head_t op_reader_queue;
/* The fill of a ring at which to wake the reader; ULONG_MAX while it is known to be awake. */
extern unsigned long op_wakeup_level;

void op_wakeup_init(void);
/* As the buffer is opened: the first pass is due at once. */
void op_wakeup_reset(void);
/* Waits out any wake-up that @cpu has queued. */
void op_wakeup_sync(unsigned int cpu);

/* Have the reader take everything now, and after the last pass end the stream. */
void op_request_pass(void);
void op_request_last_pass(void);

/* For the reader, which may sleep on op_reader_queue if one of these is false. */
bool op_pass_is_due(void);
bool op_ring_is_nearly_full(void);
/* For the reader, as it begins a pass. True if that is the last. */
bool op_take_pass_requests(void);

void op_wake_reader_soon(void);

/* From the sample path. Every sample looks again, so a wake-up missed by a race is only late. */
static inline void op_wake_reader_if_due(const struct op_ring *ring)
{
	if (unlikely(op_ring_fill(ring) >= READ_ONCE(op_wakeup_level)))
		op_wake_reader_soon();
}

#endif
