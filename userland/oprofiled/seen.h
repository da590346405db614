/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cache from samples, word for word as the stream has them, to their stacks. A repeat is then
 * counted without being translated. It may forget any sample, but never mistakes one.
 */
#ifndef OPROFILED_SEEN_H
#define OPROFILED_SEEN_H

#include <string.h>

#include "driver/stream.h"

/* Bounds the cost of a sample, whatever stacks a hostile program makes up. */
#define SEEN_PROBES 16

/* All that tells one sample's stack and context from another's, as pairs of words. */
struct sample_key {
	struct op_stream_frame head[2];
	size_t nr_head;
	const struct op_stream_frame *body;
	size_t nr_body;
};

struct sighting {
	uint32_t hash;
	uint32_t nr_body;
	/* The stack's first word in its table, and its context. */
	uint32_t stack;
	uint32_t context;
	/* The key's head, and then its body. */
	struct op_stream_frame pairs[];
};

/* Zeroed, it is empty and has no slots. All of its keys have heads of one length. */
struct seen {
	/* Where a sighting begins in the store; 0 in a free slot. */
	uint32_t *slots;
	uint32_t mask;
	uint32_t used;
	struct op_stream_frame *store;
	size_t stored;
	size_t capacity;
};

/*
 * Adds what the thread waits for or holds, and @python, which may be NULL. The key is then good
 * until the next call. False if an object is too large for it.
 */
bool add_attachments_to_key(struct sample_key *key, const struct op_sample_record *sample,
			    const struct op_python_attachment *python);

/* 32 bits and no more than a sum, which is quick on any CPU. It only picks the slot. */
static inline uint32_t seen_hash_pairs(uint32_t hash, const struct op_stream_frame *pairs,
				       size_t count)
{
	for (size_t i = 0; i < count; i++)
		hash = (hash + (uint32_t)pairs[i].cookie + (uint32_t)pairs[i].offset) * 0x9e3779b1;
	return hash;
}

static inline uint32_t seen_hash(const struct sample_key *key)
{
	uint32_t hash = seen_hash_pairs(seen_hash_pairs(0, key->head, key->nr_head), key->body,
					key->nr_body);

	return hash ^ hash >> 15;
}

static inline bool seen_same_pairs(const struct op_stream_frame *a, const struct op_stream_frame *b,
				   size_t count)
{
	/* For more than a few, the C library's wide loads repay the call. */
	if (count > 3)
		return !memcmp(a, b, count * sizeof(*a));
	for (size_t i = 0; i < count; i++) {
		if (a[i].cookie != b[i].cookie || a[i].offset != b[i].offset)
			return false;
	}
	return true;
}

/* NULL if it is not there. There must be slots. */
static inline __attribute__((always_inline)) const struct sighting *
seen_find(const struct seen *seen, const struct sample_key *key)
{
	uint32_t hash = seen_hash(key);

	for (uint32_t at = hash; at != hash + SEEN_PROBES && seen->slots[at & seen->mask]; at++) {
		const struct sighting *sighting =
			(const void *)(seen->store + seen->slots[at & seen->mask]);

		if (sighting->hash == hash && sighting->nr_body == key->nr_body &&
		    seen_same_pairs(sighting->pairs, key->head, key->nr_head) &&
		    seen_same_pairs(sighting->pairs + key->nr_head, key->body, key->nr_body))
			return sighting;
	}
	return NULL;
}

/* For a key that is not there. Past @limit bytes, the cache starts again. */
void seen_add(struct seen *seen, const struct sample_key *key, uint32_t stack, uint32_t context,
	      size_t limit);
void seen_clear(struct seen *seen);

#endif
