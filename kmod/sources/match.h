/* SPDX-License-Identifier: GPL-2.0 */
/* Gives events their counters, where not every counter can count every event. */
#ifndef OPROFILE_SOURCES_MATCH_H
#define OPROFILE_SOURCES_MATCH_H

#include "state/events.h"

/*
 * @suitable has a bit for each counter that a row may have. Rows with the fewest choose first,
 * which finds a way if there is one wherever any two sets are either apart or nested.
 */
static inline bool op_match_counters(u32 rows, const u32 *suitable, u8 *counter_of, u32 *taken)
{
	unsigned int row, chosen;

	for (*taken = 0; rows; rows &= ~BIT(chosen)) {
		chosen = __ffs(rows);
		op_for_each_row(row, rows) {
			if (hweight32(suitable[row]) < hweight32(suitable[chosen]))
				chosen = row;
		}
		if (!(suitable[chosen] & ~*taken))
			return false;
		counter_of[chosen] = __fls(suitable[chosen] & ~*taken);
		*taken |= BIT(counter_of[chosen]);
	}
	return true;
}

#endif
