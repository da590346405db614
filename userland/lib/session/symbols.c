// SPDX-License-Identifier: GPL-2.0
/* The symbols that a session keeps for code that has no file to read them from. */
#include <stdlib.h>
#include <string.h>

#include "session/session.h"

void op_image_add_symbol(struct op_image *image, uint64_t offset, uint64_t size, const char *name)
{
	if (!size || offset > OP_OFFSET_MASK || size > OP_OFFSET_MASK)
		return;
	*op_append(image->symbols, image->nr_symbols) =
		(struct op_saved_symbol){ offset, size, op_strdup(name) };
}

static int by_offset(const void *first, const void *second)
{
	const struct op_saved_symbol *a = first, *b = second;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

/* A JIT may reuse an address, and nothing says which code a sample met there. */
static void absorb(struct op_saved_symbol *kept, struct op_saved_symbol *overlapping)
{
	if (strcmp(kept->name, overlapping->name)) {
		free(kept->name);
		kept->name = op_strdup(OP_AMBIGUOUS_SYMBOL);
	}
	if (overlapping->offset + overlapping->size > kept->offset + kept->size)
		kept->size = overlapping->offset + overlapping->size - kept->offset;
	free(overlapping->name);
}

void op_image_sort_symbols(struct op_image *image)
{
	struct op_saved_symbol *last = image->symbols;

	if (!image->nr_symbols)
		return;
	qsort(image->symbols, image->nr_symbols, sizeof(*last), by_offset);
	for (size_t i = 1; i < image->nr_symbols; i++) {
		if (image->symbols[i].offset < last->offset + last->size)
			absorb(last, &image->symbols[i]);
		else
			*++last = image->symbols[i];
	}
	image->nr_symbols = last - image->symbols + 1;
}

static int locate(const void *key, const void *element)
{
	const struct op_saved_symbol *symbol = element;
	uint64_t offset = *(const uint64_t *)key;

	return offset < symbol->offset ? -1 : offset - symbol->offset >= symbol->size;
}

const struct op_saved_symbol *op_image_find_symbol(const struct op_image *image, uint64_t offset)
{
	if (!image->nr_symbols)
		return NULL;
	return bsearch(&offset, image->symbols, image->nr_symbols, sizeof(*image->symbols), locate);
}
