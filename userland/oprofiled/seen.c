// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "seen.h"

#define FIRST_SIZE 64

void seen_grow(struct seen *seen)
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

void seen_clear(struct seen *seen)
{
	free(seen->slots);
	*seen = (struct seen){ 0 };
}
