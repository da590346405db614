/* SPDX-License-Identifier: GPL-2.0 */
/* The interpreted functions that the driver has explained, by cookie. */
#ifndef OPROFILED_CODES_H
#define OPROFILED_CODES_H

#include "base/index.h"
#include "oprofilefs/python.h"

struct code {
	struct op_code_record *record;
	/* For the tally: whether the function's image has its symbol yet, and that image. */
	bool is_named;
	uint32_t image;
	bool is_hidden;
};

/* A zeroed one is empty. */
struct codes {
	struct code *items;
	size_t count;
	size_t bytes;
	struct op_index index;
	struct known_line *lines;
};

struct code *codes_find(const struct codes *codes, uint64_t cookie);
/* As op_python_line(), which reads a table from its start, but remembers the latest answers. */
unsigned int codes_line(struct codes *codes, const struct code *code, int32_t position);
void codes_add(struct codes *codes, const struct op_code_record *record);
/* Keeps the newer half, for samples that are still on their way. */
void codes_forget_old(struct codes *codes);
void codes_free(struct codes *codes);

#endif
