// SPDX-License-Identifier: GPL-2.0
#include "base/strings.h"

#include <stdlib.h>
#include <string.h>

static bool is_text(const void *strings, uint32_t item, const void *text)
{
	return !strcmp(((const struct op_strings *)strings)->items[item], text);
}

static uint64_t hash_item(const void *strings, uint32_t item)
{
	return op_hash_text(0, ((const struct op_strings *)strings)->items[item]);
}

uint32_t op_strings_find(const struct op_strings *strings, const char *text)
{
	return op_index_find(&strings->index, op_hash_text(0, text), is_text, strings, text);
}

uint32_t op_strings_add(struct op_strings *strings, const char *text)
{
	uint32_t item = op_strings_find(strings, text);

	if (item == OP_NOT_FOUND) {
		item = strings->count;
		*op_append(strings->items, strings->count) = op_strdup(text);
		op_index_add(&strings->index, item, hash_item, strings);
	}
	return item;
}

uint32_t op_strings_take(struct op_strings *strings, char *text)
{
	uint32_t item = op_strings_add(strings, text);

	free(text);
	return item;
}

void op_strings_free(struct op_strings *strings)
{
	for (size_t i = 0; i < strings->count; i++)
		free(strings->items[i]);
	free(strings->items);
	op_index_free(&strings->index);
}
