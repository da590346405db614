// SPDX-License-Identifier: GPL-2.0
/* Whatever is read from a session can be written again, and then reads back whole. */
#include <stdlib.h>

#include "session/session.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint64_t checked_total(const struct op_session *session)
{
	uint64_t total = 0;

	op_for_each_stack(stack, &session->stacks) {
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct op_session first, second;
	struct op_error error;

	if (!op_session_decode(&first, data, size, &error)) {
		uint8_t *bytes = op_session_encode(&first, &size);

		if (op_session_decode(&second, bytes, size, &error) || second.damage ||
		    checked_total(&first) != checked_total(&second))
			abort();
		op_session_free(&second);
		free(bytes);
	}
	op_session_free(&first);
	return 0;
}
