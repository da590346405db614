// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "seen.h"

#define FIRST_SLOTS 1024
/* One for its type and size, and then its bytes. */
#define PAIRS_OF_OBJECT(size) (2 + (size) / sizeof(struct op_stream_frame))

_Static_assert(sizeof(struct sighting) == sizeof(struct op_stream_frame),
	       "a sighting's own fields take the place of one pair");

/* The body is then longer than the head says, and each part of it begins as no other can. */
bool add_attachments_to_key(struct sample_key *key, const struct op_sample_record *sample,
			    const struct op_python_attachment *python)
{
	static struct op_stream_frame body[OP_MAX_FRAMES + 2 * PAIRS_OF_OBJECT(OP_MAX_WAIT_SIZE) +
					   1 + OP_MAX_PYTHON_FRAMES];
	struct op_stream_frame *next = mempcpy(body, key->body, key->nr_body * sizeof(*body));

	for (uint32_t type = OP_ATTACHMENT_WAIT; type <= OP_ATTACHMENT_HELD_LOCK; type++) {
		const struct op_record *object = op_find_attachment(sample, type);

		if (!object)
			continue;
		if (object->size > OP_MAX_WAIT_SIZE)
			return false;
		next[0] = (struct op_stream_frame){ UINT64_MAX, object->size };
		next[PAIRS_OF_OBJECT(object->size) - 1] = (struct op_stream_frame){ 0 };
		memcpy(next + 1, object, object->size);
		next += PAIRS_OF_OBJECT(object->size);
	}
	if (python)
		*next++ = (struct op_stream_frame){ python->end, python->gap << 8 | python->flags };
	for (size_t i = 0, count = python ? op_nr_python_frames(python) : 0; i < count; i++) {
		const struct op_python_frame *frame = &python->frames[i];
		uint64_t place = frame->place & OP_PLACE_KNOWN ? frame->place : 0;

		*next++ = (struct op_stream_frame){ frame->code,
						    place << 32 | (uint32_t)frame->position };
	}
	key->body = body;
	key->nr_body = next - body;
	return true;
}

static void take_slot(struct seen *seen, uint32_t place)
{
	uint32_t hash = ((const struct sighting *)(seen->store + place))->hash;

	for (uint32_t at = hash; at != hash + SEEN_PROBES; at++) {
		if (!seen->slots[at & seen->mask]) {
			seen->slots[at & seen->mask] = place;
			seen->used++;
			return;
		}
	}
}

static void add_slots(struct seen *seen)
{
	uint32_t *old = seen->slots, nr_old = old ? seen->mask + 1 : 0;

	seen->mask = (old ? 2 * nr_old : FIRST_SLOTS) - 1;
	seen->slots = op_calloc(seen->mask + 1, sizeof(*seen->slots));
	seen->used = 0;
	for (uint32_t i = 0; i < nr_old; i++) {
		if (old[i])
			take_slot(seen, old[i]);
	}
	free(old);
}

void seen_add(struct seen *seen, const struct sample_key *key, uint32_t stack, uint32_t context,
	      size_t limit)
{
	size_t size = 1 + key->nr_head + key->nr_body, place;
	struct sighting *sighting;

	if (seen->stored * sizeof(*seen->store) + seen->mask * sizeof(*seen->slots) > limit)
		seen_clear(seen);
	place = seen->stored ?: 1;
	seen->stored = place + size;
	if (seen->stored > seen->capacity) {
		seen->capacity = seen->stored * 3 / 2;
		seen->store = op_realloc(seen->store, seen->capacity, sizeof(*seen->store));
	}
	sighting = (void *)(seen->store + place);
	*sighting = (struct sighting){ seen_hash(key), key->nr_body, stack, context };
	memcpy(mempcpy(sighting->pairs, key->head, key->nr_head * sizeof(*key->head)), key->body,
	       key->nr_body * sizeof(*key->body));
	if (seen->used >= seen->mask / 2)
		add_slots(seen);
	take_slot(seen, place);
}

void seen_clear(struct seen *seen)
{
	free(seen->slots);
	free(seen->store);
	*seen = (struct seen){ 0 };
}
