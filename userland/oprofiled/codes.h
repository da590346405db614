/* SPDX-License-Identifier: GPL-2.0 */
/* The interpreted functions that the driver has explained, by cookie. */
#ifndef OPROFILED_CODES_H
#define OPROFILED_CODES_H

#include "base/index.h"
#include "session/session.h"

#define RECENT_FRAME_BITS 10

struct code {
	struct op_code_record *record;
	/* For the tally: whether the function's image has its symbol yet, and that image. */
	bool is_named;
	uint32_t image;
	bool is_hidden;
};

/* What the tally made of a position in a function. It is empty while it has no record. */
struct named_frame {
	uint64_t cookie;
	int32_t position;
	bool is_hidden;
	const struct op_code_record *record;
	struct op_frame frame;
};

/* A zeroed one is empty. */
struct codes {
	struct code *items;
	size_t count;
	size_t bytes;
	struct op_index index;
	struct named_frame *recent;
};

struct code *codes_find(const struct codes *codes, uint64_t cookie);
/* A cache of 2^RECENT_FRAME_BITS, as a line is found by reading a table from its start. */
struct named_frame *codes_recent(struct codes *codes);
void codes_add(struct codes *codes, const struct op_code_record *record);
/* Keeps the newer half, for samples that are still on their way. */
void codes_forget_old(struct codes *codes);
void codes_free(struct codes *codes);

#endif
