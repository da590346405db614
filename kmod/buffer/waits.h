/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The wall-clock sampler's records. It holds on to a waiting thread's sample, adding to its
 * weight, and queues it for the reader when the wait ends. Process context.
 */
#ifndef OPROFILE_BUFFER_WAITS_H
#define OPROFILE_BUFFER_WAITS_H

#include <linux/list.h>

#include "oprofilefs/stream.h"

struct op_wait_record {
	struct list_head link;
	union {
		struct op_record head;
		struct op_sample_record sample;
	};
};

void op_waits_open(void);
/* Once the sampler has stopped, and holds none. */
void op_waits_close(void);

/* A copy of @record, or NULL if the records have all the memory that they may. */
struct op_wait_record *op_wait_record_new(const struct op_record *record);
/* False when the memory that is left is for records that are queued at once. */
bool op_waits_may_hold(void);
void op_waits_queue(struct op_wait_record *record);

/* For the reader. A pass gives the records that were queued before it began. */
void op_waits_begin_pass(void);
const void *op_waits_peek(size_t *size);
void op_waits_pop(void);

#endif
