// SPDX-License-Identifier: GPL-2.0
/* Whatever is read from a session can be written again, and then reads back whole. */
#include <stdlib.h>

#include "session/packed.h"
#include "session/session.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint64_t checked_total(const struct op_session *session)
{
	uint64_t total = 0;

	op_for_every_stack(stack, &session->stacks) {
		const struct op_context *context = &session->contexts[stack->context];

		if (context->event >= session->nr_events ||
		    context->application >= session->nr_images)
			abort();
		for (size_t i = 0; i < stack->nr_frames; i++)
			op_image_find_symbol(&session->images[stack->frames[i].image],
					     stack->frames[i].offset);
		total += stack->count;
	}
	return total;
}

/* Packing at every few stacks loses none, and joins all that are equal. */
static void check_packing(const struct op_session *whole, const uint8_t *data, size_t size)
{
	struct op_session packed;
	struct op_error error;

	op_session_decode_within(&packed, op_unpacked_bytes(&whole->stacks) / 8 + 1, data, size,
				 &error);
	op_stacks_pack(&packed.stacks);
	if (packed.stacks.nr_packed != whole->stacks.nr_stacks ||
	    checked_total(&packed) != checked_total(whole))
		abort();
	op_session_free(&packed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct op_session first, second;
	struct op_error error;

	if (!op_session_decode(&first, data, size, &error)) {
		uint8_t *bytes;

		check_packing(&first, data, size);
		bytes = op_session_encode(&first, &size);
		if (op_session_decode(&second, bytes, size, &error) || second.damage ||
		    checked_total(&first) != checked_total(&second))
			abort();
		op_session_free(&second);
		free(bytes);
	}
	op_session_free(&first);
	return 0;
}
