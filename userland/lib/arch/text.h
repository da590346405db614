/* SPDX-License-Identifier: GPL-2.0 */
/* Reading an image's instructions, fast enough to do for every address that is sampled. */
#ifndef OP_TEXT_H
#define OP_TEXT_H

#include "arch/rule.h"
#include "base/bits.h"

/* For op_text_at(). */
bool op_open_segment(const struct op_point *point, uint64_t address);

/* As op_binary_bytes(). */
static inline const uint8_t *op_text_at(const struct op_point *point, uint64_t address,
					size_t *available)
{
	const struct op_text *text = point->text;

	if (address - text->start >= text->size && !op_open_segment(point, address))
		return NULL;
	*available = text->size - (address - text->start);
	return text->bytes + (address - text->start);
}

/* The @count bytes that end at @point, or NULL. */
const uint8_t *op_bytes_before(const struct op_point *point, size_t count);

/* A run of instructions, as bytes. A list of them ends with an empty one. */
struct op_sequence {
	const char *bytes;
	size_t size;
};

#define OP_SEQUENCE(bytes)               \
	{                                \
		bytes, sizeof(bytes) - 1 \
	}

/* The size of the one of @sequences, which may be NULL, that @bytes start with; or 0. */
size_t op_match_sequence(const uint8_t *bytes, size_t available,
			 const struct op_sequence *sequences);
/* Whether the code at @point is one of them. */
bool op_resumes_with(const struct op_point *point, const struct op_sequence *sequences);

#endif
