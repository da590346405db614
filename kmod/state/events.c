// SPDX-License-Identifier: GPL-2.0
/* Builds and searches tables of events. */
#include <linux/cache.h>
#include <linux/errno.h>

#include "state/events.h"

const struct op_event_table *op_events __read_mostly;

void op_events_clear(struct op_event_table *table)
{
	table->nr_rows = 0;
	table->nr_counters = 0;
	table->nr_software = 0;
}

bool op_events_add(struct op_event_table *table, enum op_event_kind kind,
		   struct op_stream_event spec)
{
	if (table->nr_rows == OP_MAX_EVENTS)
		return false;
	table->rows[table->nr_rows++] = (struct op_event_row){ spec, kind, .turns = 1 };
	table->nr_counters += kind < OP_KIND_SOFTWARE;
	table->nr_software += kind == OP_KIND_SOFTWARE;
	return true;
}

int op_events_find(const struct op_event_table *table, enum op_event_kind kind)
{
	unsigned int row;

	for (row = 0; row < table->nr_rows; row++) {
		if (table->rows[row].kind == kind)
			return row;
	}
	return -ENOENT;
}
