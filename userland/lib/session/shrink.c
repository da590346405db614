// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "session/shrink.h"

void op_session_drop_tables(struct op_session *session)
{
	op_stacks_free(&session->stacks);
	op_index_free(&session->context_index);
	free(session->contexts);
	free(session->paces);
	session->contexts = NULL;
	session->paces = NULL;
	session->nr_contexts = 0;
}

/* An address is never rounded, which could move it into another function. */
static void shrink_stack(struct op_stack *stack, struct op_context *context,
			 const struct op_shrink *shrink, uint32_t shrunk_image)
{
	if (shrink->stage == OP_SHRINK_CALLERS && stack->end == OP_END_NOT_WALKED &&
	    context->tgid == OP_ALL && context->cpu == OP_ALL && !context->ancestors)
		return;
	context->ancestors = 0;
	context->python_gap = OP_GAP_NONE;
	memset(context->objects, 0, sizeof(context->objects));
	context->tgid = context->tid = context->cpu = OP_ALL;
	stack->nr_frames = 1;
	stack->nr_kernel = !!stack->nr_kernel;
	stack->end = OP_END_SHRUNK;
	stack->unwound = 0;
	if (shrink->stage >= OP_SHRINK_ADDRESS) {
		stack->frames[0] = (struct op_frame){ .image = shrunk_image };
		context->thread_name = context->process_name;
	}
	if (shrink->stage >= OP_SHRINK_PROGRAM) {
		context->application = shrunk_image;
		context->process_name = context->thread_name = 0;
	}
}

static bool has_tid_for_sleep(const struct op_context *context)
{
	return context->state == OP_STATE_LONG_SLEEP && context->tgid == OP_ALL &&
	       context->tid != OP_ALL;
}

/* Their counts are the highest, so a pool of idle threads would push out all the rest. */
static bool is_crowded_by_sleepers(const struct op_session *session)
{
	size_t count = 0;

	for (size_t i = 0; i < session->nr_contexts; i++)
		count += has_tid_for_sleep(&session->contexts[i]);
	return count > (session->stacks.nr_stacks + session->stacks.nr_packed) / 4;
}

void op_session_drop_rare_objects(struct op_session *session)
{
	size_t nr_texts = session->wait_texts.count, nr_kept = nr_texts;
	uint64_t *totals = op_calloc(nr_texts + 1, sizeof(*totals)), least = 1;

	op_for_every_stack(stack, &session->stacks) {
		for (size_t role = 0; role < OP_NR_OBJECT_ROLES; role++)
			totals[session->contexts[stack->context].objects[role].text] +=
				stack->count;
	}
	while (nr_kept > OP_MAX_WAIT_TEXTS / 2) {
		least *= 2;
		nr_kept = 0;
		for (size_t text = 1; text <= nr_texts; text++)
			nr_kept += totals[text] >= least;
	}
	for (size_t i = 0; i < session->nr_contexts * OP_NR_OBJECT_ROLES; i++) {
		struct op_wait_object *object = op_nth_object(session, i);

		if (object->text && totals[object->text] < least)
			*object = op_session_add_wait_kind(
				session, op_session_wait_text(session, object->text));
	}
	free(totals);
}

bool op_session_shrink(struct op_session *session, struct op_shrink *shrink, uint32_t shrunk_image)
{
	struct op_stack_table stacks = session->stacks;
	struct op_context *contexts = session->contexts;
	struct op_pace *paces = session->paces;
	bool merges_sleepers = is_crowded_by_sleepers(session), spared_some = merges_sleepers;

	if (shrink->stage == OP_SHRINK_DONE)
		return false;
	if (!merges_sleepers)
		shrink->up_to_count = shrink->up_to_count * 2 + 1;
	session->stacks = (struct op_stack_table){ .limit = stacks.limit };
	session->contexts = NULL;
	session->paces = NULL;
	op_session_drop_tables(session);
	op_index_free(&stacks.index);

	op_for_every_stack(whole, &stacks) {
		struct op_context context = contexts[whole->context];
		uint32_t cycle_fs = op_mean_cycle_fs(&paces[whole->context]);
		union op_stack_buffer copy;
		struct op_stack *stack =
			memcpy(&copy, whole, op_stack_words(whole) * sizeof(uint64_t));

		if (merges_sleepers)
			context.tid = has_tid_for_sleep(&context) ? OP_ALL : context.tid;
		else if (stack->count <= shrink->up_to_count)
			shrink_stack(stack, &context, shrink, shrunk_image);
		else
			spared_some = true;
		stack->context = op_session_add_context(session, &context);
		op_pace_add(&session->paces[stack->context], stack->count, cycle_fs);
		op_stacks_add(&session->stacks, stack);
		op_stacks_keep_limit(&session->stacks);
	}
	if (!spared_some)
		*shrink = (struct op_shrink){ .stage = shrink->stage + 1 };
	op_stacks_free(&stacks);
	free(contexts);
	free(paces);
	return true;
}
