// SPDX-License-Identifier: GPL-2.0
/* Adding one session to another. */
#include <stdlib.h>
#include <string.h>

#include "session/session.h"

static uint32_t merge_image(struct op_session *session, const struct op_image *from)
{
	uint32_t number = op_session_add_image(session, &from->facts, from->name);
	struct op_image *image = &session->images[number];

	for (size_t i = 0; i < from->nr_symbols; i++)
		op_image_add_symbol(image, from->symbols[i].offset, from->symbols[i].size,
				    from->symbols[i].name);
	op_image_sort_symbols(image);
	if (from->contents_size && !image->contents_size) {
		image->contents = op_realloc(image->contents, from->contents_size, 1);
		image->contents_size = from->contents_size;
		memcpy(image->contents, from->contents, from->contents_size);
	}
	return number;
}

void op_session_merge(struct op_session *session, const struct op_session *from)
{
	uint32_t *images = op_calloc(from->nr_images, sizeof(*images));
	uint32_t *contexts = op_calloc(from->nr_contexts, sizeof(*contexts));
	union op_stack_buffer copy;

	for (size_t i = 0; i < from->nr_images; i++)
		images[i] = merge_image(session, &from->images[i]);
	for (size_t i = 0; i < from->nr_contexts; i++) {
		struct op_context context = from->contexts[i];

		context.event = op_session_add_event(session, &from->events[context.event]);
		context.application = images[context.application];
		contexts[i] = op_session_add_context(session, &context);
	}
	op_for_each_stack(stack, &from->stacks) {
		memcpy(copy.words, stack, op_stack_words(stack) * sizeof(*copy.words));
		copy.stack.context = contexts[stack->context];
		for (size_t i = 0; i < stack->nr_frames; i++)
			copy.stack.frames[i].image = images[stack->frames[i].image];
		op_stacks_add(&session->stacks, &copy.stack);
	}
	for (size_t i = 0; i < from->nr_stats; i++)
		op_session_add_stat(session, from->stats[i].name, from->stats[i].value);
	for (size_t i = 0; i < from->nr_notes; i++)
		op_session_add_note(session, from->notes[i]);
	if (from->run.depth > session->run.depth)
		session->run.depth = from->run.depth;
	free(contexts);
	free(images);
}
