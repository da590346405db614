// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "seen.h"

#define FIRST_SIZE 64

static void grow(struct seen *seen)
{
	struct seen larger = { .size = seen->size ? seen->size * 2 : FIRST_SIZE,
			       .used = seen->used };

	larger.slots = op_calloc(larger.size, sizeof(*larger.slots));
	for (size_t i = 0; i < seen->size; i++) {
		if (seen->slots[i].position)
			*seen_find(&larger, seen->slots[i].fingerprint) = seen->slots[i];
	}
	free(seen->slots);
	*seen = larger;
}

void seen_add(struct seen *seen, uint64_t fingerprint, uint32_t position)
{
	if (seen->used >= seen->size / 4 * 3)
		grow(seen);
	*seen_find(seen, fingerprint) = (struct sighting){ fingerprint, position };
	seen->used++;
}

void seen_clear(struct seen *seen)
{
	free(seen->slots);
	*seen = (struct seen){ 0 };
}
