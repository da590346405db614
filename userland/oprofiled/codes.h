/* SPDX-License-Identifier: GPL-2.0 */
/* The interpreted functions that the driver has explained, by cookie. */
#ifndef OPROFILED_CODES_H
#define OPROFILED_CODES_H

#include "base/index.h"
#include "oprofilefs/python.h"

struct code {
	struct op_code_record *record;
	/* For the tally: the cookie of the function's image, or 0 until that has its symbol. */
	uint64_t image_cookie;
	bool is_hidden;
};

/* A zeroed one is empty. */
struct codes {
	struct code *items;
	size_t count;
	size_t bytes;
	struct op_index index;
};

struct code *codes_find(const struct codes *codes, uint64_t cookie);
void codes_add(struct codes *codes, const struct op_code_record *record);
/* Keeps the newer half, for samples that are still on their way. */
void codes_forget_old(struct codes *codes);
void codes_free(struct codes *codes);

#endif
