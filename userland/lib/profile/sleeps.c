// SPDX-License-Identifier: GPL-2.0
#include "profile/sleeps.h"

#include <stdlib.h>

/* Of the recording: a thread that sleeps for so much of it without waking is dormant. */
#define DORMANT_SHARE 0.9

struct sleeper {
	uint32_t tid;
	double ns;
};

static int compare_sleepers(const void *left, const void *right)
{
	return op_compare(((const struct sleeper *)left)->tid,
			  ((const struct sleeper *)right)->tid);
}

/* Each thread's time in long sleeps, in order of tid. */
static struct sleeper *list_sleepers(const struct op_session *session, size_t *count)
{
	struct sleeper *sleepers = NULL;
	size_t nr_parts = 0;

	op_for_each_stack(stack, &session->stacks) {
		const struct op_context *context = &session->contexts[stack->context];
		double period_ns = session->events[context->event].period_ns;

		if (context->state == OP_STATE_LONG_SLEEP && context->tid != OP_ALL)
			*op_append(sleepers, nr_parts) =
				(struct sleeper){ context->tid, period_ns * stack->count };
	}
	if (nr_parts)
		qsort(sleepers, nr_parts, sizeof(*sleepers), compare_sleepers);
	*count = 0;
	for (size_t i = 0; i < nr_parts; i++) {
		if (*count && sleepers[*count - 1].tid == sleepers[i].tid)
			sleepers[*count - 1].ns += sleepers[i].ns;
		else
			sleepers[(*count)++] = sleepers[i];
	}
	return sleepers;
}

/* For each of @session's contexts, the one that takes its place; NULL if none changes. */
static uint32_t *judge_contexts(struct op_session *session, const struct op_session *whole)
{
	double least_ns = DORMANT_SHARE * op_session_stat(whole, OP_STAT_NAME_ENABLED_NS);
	size_t nr_sleepers, nr_contexts = session->nr_contexts;
	struct sleeper *sleepers = list_sleepers(whole, &nr_sleepers);
	uint32_t *judged = op_calloc(nr_contexts, sizeof(*judged));
	bool changes = false;

	for (size_t i = 0; i < nr_contexts; i++) {
		struct op_context context = session->contexts[i];
		const struct sleeper *sleeper = NULL, key = { .tid = context.tid };

		judged[i] = i;
		if (context.state != OP_STATE_LONG_SLEEP)
			continue;
		if (nr_sleepers)
			sleeper =
				bsearch(&key, sleepers, nr_sleepers, sizeof(key), compare_sleepers);
		context.state =
			sleeper && sleeper->ns >= least_ns ? OP_STATE_DORMANT : OP_STATE_ASLEEP;
		if (context.tgid == OP_ALL)
			context.tid = OP_ALL;
		judged[i] = op_session_add_context(session, &context);
		changes = true;
	}
	/* Those that are replaced have no stacks from now on, but some reports list every context. */
	for (size_t i = 0; i < nr_contexts; i++)
		session->contexts[i] = session->contexts[judged[i]];
	free(sleepers);
	if (changes)
		return judged;
	free(judged);
	return NULL;
}

void op_judge_sleeps(struct op_session *session, struct op_timeline *timeline,
		     const struct op_session *whole)
{
	uint32_t *judged = judge_contexts(session, whole), *words;
	struct op_stack_table stored = session->stacks;

	if (!judged)
		return;
	/* Threads that slept in the same place now have one stack. */
	words = op_calloc(op_stack_id(stored.nr_words) + 1, sizeof(*words));
	session->stacks = (struct op_stack_table){ 0 };
	op_for_each_stack(stack, &stored) {
		stack->context = judged[stack->context];
		words[op_stack_id((uint64_t *)stack - stored.words)] =
			op_stacks_add(&session->stacks, stack);
	}
	for (size_t i = 0; timeline && i < timeline->nr_moments; i++)
		timeline->moments[i].stack = words[op_stack_id(timeline->moments[i].stack)];
	op_stacks_free(&stored);
	free(words);
	free(judged);
}
