// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "fold.h"

size_t table_bytes(const struct op_session *session)
{
	return session->stacks.nr_words * sizeof(*session->stacks.words) +
	       session->nr_contexts * sizeof(*session->contexts) +
	       (session->stacks.index.size + session->context_index.size) * sizeof(uint32_t);
}

void drop_tables(struct op_session *session)
{
	op_stacks_free(&session->stacks);
	op_index_free(&session->context_index);
	free(session->contexts);
	session->contexts = NULL;
	session->nr_contexts = 0;
}

/* An address is never rounded, which could move it into another function. */
static void fold_stack(struct op_stack *stack, struct op_context *context, const struct fold *fold,
		       uint32_t folded_image)
{
	if (fold->stage == FOLD_CALLERS && stack->end == OP_END_NOT_WALKED &&
	    context->tgid == OP_ALL && context->cpu == OP_ALL)
		return;
	context->tgid = context->tid = context->cpu = OP_ALL;
	stack->nr_frames = 1;
	stack->nr_kernel = !!stack->nr_kernel;
	stack->end = OP_END_FOLDED;
	stack->unwound = 0;
	if (fold->stage >= FOLD_ADDRESS)
		stack->frames[0] = (struct op_frame){ .image = folded_image };
	if (fold->stage >= FOLD_PROGRAM)
		context->application = folded_image;
}

bool fold_further(struct op_session *session, struct fold *fold, uint32_t folded_image)
{
	struct op_stack_table stacks = session->stacks;
	struct op_context *contexts = session->contexts;
	bool spared_some = false;

	if (fold->stage == FOLDED_FLAT)
		return false;
	fold->up_to_count = fold->up_to_count * 2 + 1;
	session->stacks = (struct op_stack_table){ 0 };
	session->contexts = NULL;
	drop_tables(session);
	op_index_free(&stacks.index);

	for (struct op_stack *stack = op_stack_at(&stacks, 0), *next; stack; stack = next) {
		struct op_context context = contexts[stack->context];

		next = op_stack_next(&stacks, stack);
		if (stack->count <= fold->up_to_count)
			fold_stack(stack, &context, fold, folded_image);
		else
			spared_some = true;
		stack->context = op_session_add_context(session, &context);
		op_stacks_add(&session->stacks, stack);
	}
	if (!spared_some)
		*fold = (struct fold){ .stage = fold->stage + 1 };
	op_stacks_free(&stacks);
	free(contexts);
	return true;
}
