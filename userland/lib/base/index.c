// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/base.h"
#include "base/index.h"

uint64_t op_hash_text(uint64_t hash, const char *text)
{
	while (*text)
		hash = op_hash_word(hash, (uint8_t)*text++);
	return hash;
}

static void place(struct op_index *index, uint32_t item, uint64_t hash)
{
	uint32_t mask = index->size - 1;
	uint32_t at = hash & mask;

	while (index->slots[at])
		at = (at + 1) & mask;
	index->slots[at] = item + 1;
	index->used++;
}

void op_index_add(struct op_index *index, uint32_t item, op_hash_item_fn *hash_item,
		  const void *owner)
{
	if (index->used >= index->size / 4 * 3) {
		struct op_index larger = { .size = index->size ? index->size * 2 : 16 };

		larger.slots = op_calloc(larger.size, sizeof(*larger.slots));
		for (uint32_t at = 0; at < index->size; at++) {
			uint32_t slot = index->slots[at];

			if (slot)
				place(&larger, slot - 1, hash_item(owner, slot - 1));
		}
		free(index->slots);
		*index = larger;
	}
	place(index, item, hash_item(owner, item));
}

void op_index_free(struct op_index *index)
{
	free(index->slots);
	*index = (struct op_index){ 0 };
}
