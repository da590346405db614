/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tables of events. A session, ocount and the self-test each own one, and attach a source
 * to it. A sample names its event by the number of its row.
 */
#ifndef OPROFILE_STATE_EVENTS_H
#define OPROFILE_STATE_EVENTS_H

#include <linux/bitops.h>

#include "compat/compat.h"
#include "oprofilefs/stream.h"

enum op_event_kind {
	/* A counter, each of whose overflows is a sample. */
	OP_KIND_SAMPLED,
	/* A counter that runs freely, and is read. */
	OP_KIND_COUNTED,
	/* A counter whose overflows are only noted. Its count is the period, with no jitter. */
	OP_KIND_SELF_TEST,
	/* One of OP_SOFTWARE_EVENTS. */
	OP_KIND_SOFTWARE,
	/* Elapsed time, which needs no counter. */
	OP_KIND_WALL,
};

struct op_event_row {
	struct op_stream_event spec;
	enum op_event_kind kind;
	/* It has a counter for one turn in so many, and its count has been divided by that. */
	unsigned int turns;
};

struct op_event_table {
	unsigned int nr_rows;
	/* The rows that the source serves. They come first. */
	unsigned int nr_counters;
	/* The mean length of a turn; 0 if they all have a counter at once. */
	u32 turn_ns;
	/* The rows of software events, which come next. */
	unsigned int nr_software;
	struct op_event_row rows[OP_MAX_EVENTS];
};

/* Sets @row to the number of each bit of @rows, from the lowest. */
#define op_for_each_row(row, rows)                                                  \
	for (u32 rows_left = (rows); rows_left && ((row) = __ffs(rows_left), true); \
	     rows_left &= rows_left - 1)

/* The table of the source that is attached. */
extern const struct op_event_table *op_events;

void op_events_clear(struct op_event_table *table);
/* False if the table is full. Kinds must be added in their order. */
bool op_events_add(struct op_event_table *table, enum op_event_kind kind,
		   struct op_stream_event spec);
/* The number of the first row of that kind, or -ENOENT. */
int op_events_find(const struct op_event_table *table, enum op_event_kind kind);

#endif
