// SPDX-License-Identifier: GPL-2.0
#include "codes.h"

#include <stdlib.h>
#include <string.h>

#include "base/base.h"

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

struct named_frame *codes_recent(struct codes *codes)
{
	if (!codes->recent)
		codes->recent = op_calloc(1 << RECENT_FRAME_BITS, sizeof(*codes->recent));
	return codes->recent;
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
	free(codes->recent);
	op_index_free(&codes->index);
}
