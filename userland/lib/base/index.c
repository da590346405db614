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

void op_index_reserve(struct op_index *index, size_t more, op_hash_item_fn *hash_item,
		      const void *owner)
{
	struct op_index larger = { .size = 16 };

	while (index->used + more > larger.size / 4 * 3)
		larger.size *= 2;
	if (larger.size <= index->size)
		return;
	larger.slots = op_calloc(larger.size, sizeof(*larger.slots));
	for (uint32_t at = 0; at < index->size; at++) {
		uint32_t slot = index->slots[at];

		if (slot)
			op_index_insert(&larger, slot - 1, hash_item(owner, slot - 1));
	}
	free(index->slots);
	*index = larger;
}

void op_index_add(struct op_index *index, uint32_t item, op_hash_item_fn *hash_item,
		  const void *owner)
{
	if (op_index_is_full(index))
		op_index_reserve(index, 1, hash_item, owner);
	op_index_insert(index, item, hash_item(owner, item));
}

void op_index_free(struct op_index *index)
{
	free(index->slots);
	*index = (struct op_index){ 0 };
}
