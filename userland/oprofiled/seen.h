/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds a sample's stack from a 64-bit fingerprint of the record, so that a repeat is
 * counted without being translated or compared. Like a cookie, it is taken to be unique.
 */
#ifndef OPROFILED_SEEN_H
#define OPROFILED_SEEN_H

#include "base/base.h"

struct sighting {
	uint64_t fingerprint;
	/* The stack's first word in its table, plus one; 0 in a free slot. */
	uint32_t position;
} __attribute__((packed, aligned(4)));

/* Zeroed, it is empty and has no slots. */
struct seen {
	struct sighting *slots;
	size_t size;
	size_t used;
};

/* Swapping the halves is free on a 32-bit machine. */
static inline uint64_t fingerprint_step(uint64_t hash, uint64_t first, uint64_t second)
{
	return ((hash << 32 | hash >> 32) ^ first) * 0x9e3779b97f4a7c15ULL + second;
}

/* Its slot, or the free one that it would take. There must be slots. */
static inline struct sighting *seen_find(const struct seen *seen, uint64_t fingerprint)
{
	struct sighting *slot = &seen->slots[fingerprint >> 36 & (seen->size - 1)];

	while (slot->fingerprint != fingerprint && slot->position)
		slot = slot == seen->slots ? slot + seen->size - 1 : slot - 1;
	return slot;
}

static inline size_t seen_bytes(const struct seen *seen)
{
	return seen->size * sizeof(*seen->slots);
}

void seen_grow(struct seen *seen);

/* Makes room for one more, which may move the slots. */
static inline void seen_reserve(struct seen *seen)
{
	if (seen->used >= seen->size / 4 * 3)
		seen_grow(seen);
}

/* @slot is the free one that seen_find() gave, after seen_reserve(). */
static inline void seen_fill(struct seen *seen, struct sighting *slot, uint64_t fingerprint,
			     uint32_t position)
{
	*slot = (struct sighting){ fingerprint, position };
	seen->used++;
}

void seen_clear(struct seen *seen);

#endif
