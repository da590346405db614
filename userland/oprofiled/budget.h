/* SPDX-License-Identifier: GPL-2.0 */
/* How much of the board's memory the daemon and the unwinder may take. */
#ifndef OPROFILED_BUDGET_H
#define OPROFILED_BUDGET_H

#include "options.h"
#include "session/shrink.h"

#define DEFAULT_MEMORY_LIMIT (64 << 20)
#define TABLES_IN_LIMIT 5
/* The buffers of the stream and of opunwind's answers, and what else the daemon always has. */
#define FIXED_BYTES (384 << 10)

/* What a table of stacks may take. A save holds up to four such at once. */
static inline size_t table_budget(const struct options *options)
{
	size_t limit = options->memory_limit;

	return (limit > 2 * FIXED_BYTES ? limit - FIXED_BYTES : limit / 2) / TABLES_IN_LIMIT;
}

/* How much of the table budget a session uses. */
size_t charged_bytes(const struct op_session *session);

/* Sets the limits from what is available now, unless the user gave one. */
void choose_memory_limits(struct options *options, bool call_graphs);
/* A limit that we chose never takes detail from a session that is stored already. */
void make_room_for_tables(struct options *options, size_t bytes);
/* If memory does run out, the kernel is to end us and our children before anything else. */
void volunteer_for_oom_killer(void);
/*
 * For us and our children. A huge page is more memory than we asked for, and a real-time task waits
 * for over a million instructions while the kernel makes one out of small ones.
 */
void decline_huge_pages(void);

#endif
