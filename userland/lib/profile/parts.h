/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording is the sum of its parts: sessions or files. Each is added and let go in turn, so
 * memory follows the distinct stacks and not the number of parts. For the reports that take the
 * sum apart again, what each part gave to each stack goes to a temporary file.
 */
#ifndef OP_PARTS_H
#define OP_PARTS_H

#include "session/session.h"

struct op_part {
	/* See op_run_date(). */
	uint64_t date;
	/* How long sampling was on. */
	uint64_t ns;
	/* Of its shares. */
	uint64_t offset;
	uint32_t size;
	/* In op_parts.labels. Parts with the same labels are taken to be of one device. */
	uint32_t labels;
	/* More than 1 if it is itself a sum, as oparchive stores. */
	uint32_t runs;
	/* See op_event_bit(). */
	uint32_t events;
};

/* What one part gave to one stack of the sum. */
struct op_share {
	/* For op_stack_at(). */
	uint32_t stack;
	uint64_t count;
	/* At the speed of that part's own CPUs. */
	uint64_t ns;
};

/* It starts zeroed, but for keeps_shares. */
struct op_parts {
	size_t count;
	struct op_strings hosts;
	/* The rest is filled only if this is set. */
	bool keeps_shares;
	struct op_part *items;
	struct op_strings labels;
	/* Shares: so many bytes in the file, and then those that are still in memory. */
	int file;
	uint64_t nr_written;
	uint8_t *pending;
	size_t nr_pending;
};

static inline uint32_t op_event_bit(size_t event)
{
	return UINT32_C(1) << (event < 31 ? event : 31);
}

/* Adds @session to @sum, which starts zeroed, and frees it. */
int op_add_part(struct op_parts *parts, struct op_session *sum, struct op_session *session,
		struct op_error *error);
void op_parts_free(struct op_parts *parts);

/* A new array. */
struct op_share *op_read_shares(const struct op_parts *parts, const struct op_session *sum,
				size_t part, size_t *count);

/* The same for any copy of a profile, even one whose dates have been put right. */
uint64_t op_identify_session(const struct op_session *session);

#endif
