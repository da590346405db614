// SPDX-License-Identifier: GPL-2.0
#include "codes.h"

#include <stdlib.h>
#include <string.h>

#include "base/base.h"
#include "python/python.h"

#define LINE_BITS 10

struct known_line {
	const struct op_code_record *record;
	int32_t position;
	uint32_t line;
};

static uint64_t hash_item(const void *codes, uint32_t item)
{
	return ((const struct codes *)codes)->items[item].record->cookie;
}

static bool has_cookie(const void *codes, uint32_t item, const void *cookie)
{
	return hash_item(codes, item) == *(const uint64_t *)cookie;
}

struct code *codes_find(const struct codes *codes, uint64_t cookie)
{
	uint32_t item = op_index_find(&codes->index, cookie, has_cookie, codes, &cookie);

	return item == OP_NOT_FOUND ? NULL : &codes->items[item];
}

unsigned int codes_line(struct codes *codes, const struct code *code, int32_t position)
{
	uint32_t slot =
		((uint32_t)code->record->cookie + position) * 0x9e3779b1 >> (32 - LINE_BITS);
	struct known_line *known;

	if (!codes->lines)
		codes->lines = op_calloc(1 << LINE_BITS, sizeof(*codes->lines));
	known = &codes->lines[slot];
	if (known->record != code->record || known->position != position)
		*known = (struct known_line){ code->record, position,
					      op_python_line(code->record, position) };
	return known->line;
}

static void append(struct codes *codes, struct op_code_record *record)
{
	op_append(codes->items, codes->count)->record = record;
	op_index_add(&codes->index, codes->count - 1, hash_item, codes);
	codes->bytes += record->head.size + 2 * sizeof(struct code);
}

void codes_add(struct codes *codes, const struct op_code_record *record)
{
	if (!codes_find(codes, record->cookie))
		append(codes, memcpy(op_calloc(record->head.size, 1), record, record->head.size));
}

void codes_forget_old(struct codes *codes)
{
	struct codes old = *codes;

	*codes = (struct codes){ 0 };
	for (size_t i = old.count / 2; i < old.count; i++)
		append(codes, old.items[i].record);
	old.count /= 2;
	codes_free(&old);
}

void codes_free(struct codes *codes)
{
	for (size_t i = 0; i < codes->count; i++)
		free(codes->items[i].record);
	free(codes->items);
	free(codes->lines);
	op_index_free(&codes->index);
}
