/* SPDX-License-Identifier: GPL-2.0 */
/* The queue of records that are not samples: images, symbols, notes, marks. Process context. */
#ifndef OPROFILE_BUFFER_METADATA_H
#define OPROFILE_BUFFER_METADATA_H

#include "oprofilefs/stream.h"

void op_metadata_open(size_t limit);
void op_metadata_close(void);

/* @text follows the @size fixed bytes, which start with an op_record unless @type is 0. */
int op_metadata_post(u32 type, const void *fixed, size_t size, const char *text);
int op_post_image(u64 cookie, const struct op_image_facts *facts, const char *name);

/* If so, the room that is left is for names. */
bool op_metadata_is_crowded(void);

/* For the reader: the oldest record or NULL, and its removal. */
const void *op_metadata_peek(size_t *size);
void op_metadata_pop(void);

#endif
