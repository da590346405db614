/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash index over items that the caller keeps elsewhere and numbers itself.
 * A zeroed op_index is empty. Look-up is inline: the daemon runs it per sample.
 */
#ifndef OP_INDEX_H
#define OP_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OP_NOT_FOUND UINT32_MAX
/* The top bits of a product with this depend on all of the other factor's. */
#define OP_HASH_MULTIPLIER 0x9e3779b97f4a7c15ULL

struct op_index {
	/* Item number plus one; 0 is a free slot. */
	uint32_t *slots;
	uint32_t size;
	uint32_t used;
};

typedef bool op_matches_fn(const void *owner, uint32_t item, const void *key);
typedef uint64_t op_hash_item_fn(const void *owner, uint32_t item);

static inline uint64_t op_hash_word(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * OP_HASH_MULTIPLIER;
	return hash ^ hash >> 32;
}

uint64_t op_hash_text(uint64_t hash, const char *text);

static inline uint32_t op_index_find(const struct op_index *index, uint64_t hash,
				     op_matches_fn *matches, const void *owner, const void *key)
{
	uint32_t mask = index->size - 1;

	if (!index->size)
		return OP_NOT_FOUND;
	for (uint32_t at = hash & mask; index->slots[at]; at = (at + 1) & mask) {
		if (matches(owner, index->slots[at] - 1, key))
			return index->slots[at] - 1;
	}
	return OP_NOT_FOUND;
}

static inline bool op_index_is_full(const struct op_index *index)
{
	return index->used >= index->size / 4 * 3;
}

/* For a new item, in an index that is not full. */
static inline void op_index_insert(struct op_index *index, uint32_t item, uint64_t hash)
{
	uint32_t mask = index->size - 1;
	uint32_t at = hash & mask;

	while (index->slots[at])
		at = (at + 1) & mask;
	index->slots[at] = item + 1;
	index->used++;
}

void op_index_reserve(struct op_index *index, size_t more, op_hash_item_fn *hash_item,
		      const void *owner);
/* @item must be new, and already in place for @hash_item to read. */
void op_index_add(struct op_index *index, uint32_t item, op_hash_item_fn *hash_item,
		  const void *owner);
void op_index_free(struct op_index *index);

#endif
