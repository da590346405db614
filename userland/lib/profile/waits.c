// SPDX-License-Identifier: GPL-2.0
/* Wall time: which states are shown, and where a waiting thread is taken to be. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"

/* Of the recording: a thread that sleeps for so much of it without waking is dormant. */
#define DORMANT_SHARE 0.9

/* Every wait ends in these, so they say nothing of its cause. */
static const char *const scheduler_functions[] = {
	"__switch_to*", "cpu_switch_to",     "context_switch*",	   "finish_task_switch*",
	"__schedule",	"schedule",	     "schedule_*timeout*", "schedule_preempt_disabled",
	"io_schedule*", "preempt_schedule*", "__cond_resched*",	   "_cond_resched",
};

bool op_has_wall_time(const struct op_session *session)
{
	for (size_t i = 0; i < session->nr_events; i++) {
		if (session->events[i].unit == OP_UNIT_WALL_TIME)
			return true;
	}
	return false;
}

static bool is_scheduler(const struct op_profile *profile, struct op_frame frame)
{
	struct op_binary *binary = profile->binaries[frame.image];
	const struct op_symbol *symbol = NULL;
	uint64_t address;

	if (op_binary_address(binary, frame.offset, &address))
		symbol = op_binary_symbol(binary, address);
	for (size_t i = 0; symbol && i < ARRAY_SIZE(scheduler_functions); i++) {
		if (!fnmatch(scheduler_functions[i], symbol->name, 0))
			return true;
	}
	return false;
}

size_t op_count_scheduler_frames(const struct op_profile *profile, const struct op_stack *stack)
{
	uint32_t state = profile->session.contexts[stack->context].state;
	size_t count = 0;

	/* The kernel is not what holds such a thread up: it is shown where its program will go on. */
	if (state == OP_STATE_WAITING_FOR_CPU && stack->nr_kernel < stack->nr_frames)
		return stack->nr_kernel;
	if (state == OP_STATE_RUNNING || !profile->has_symbols || profile->hides_kernel)
		return 0;
	while (count + 1 < stack->nr_kernel && !stack->frames[count + 1].flags &&
	       is_scheduler(profile, stack->frames[count]))
		count++;
	return count;
}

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

/* Their seconds, if there is enough else to show: half of one thread's time. Otherwise 0. */
static double dormant_time_to_hide(const struct op_profile *profile, const bool *allowed)
{
	const struct op_session *session = &profile->session;
	double dormant = 0, other = 0, elapsed = op_session_stat(session, OP_STAT_NAME_ENABLED_NS);

	if (profile->timeline.nr_moments)
		elapsed = profile->to_ns - profile->from_ns;
	op_for_each_stack(stack, &session->stacks) {
		const struct op_context *context = &session->contexts[stack->context];
		const struct op_event *event = &session->events[context->event];

		if (allowed[stack->context] && event->unit == OP_UNIT_WALL_TIME)
			*(context->state == OP_STATE_DORMANT ? &dormant : &other) +=
				(double)stack->count * event->period_ns;
	}
	return other >= elapsed / 2 ? dormant / 1e9 : 0;
}

void op_select_states(struct op_profile *profile, const struct op_specification *specification,
		      bool *allowed)
{
	const struct op_words *states = &specification->values[OP_TAG_STATE];
	const struct op_session *session = &profile->session;
	bool all = op_words_have(states, "all"),
	     wants_asleep = !states->count || op_words_have(states, "asleep");
	bool wants_dormant = all || op_words_have(states, "dormant");

	if (!states->count && !op_has_wall_time(session))
		return;
	if (wants_asleep && !wants_dormant) {
		double hidden = profile->options->keeps_dormant ?
					0 :
					dormant_time_to_hide(profile, allowed);

		wants_dormant = !hidden;
		if (hidden)
			*op_append(profile->quality.warnings.items,
				   profile->quality.warnings.count) =
				op_format(
					"%.2f s of threads that slept throughout are left out of WALL. state:all includes them.",
					hidden);
	}
	for (size_t i = 0; i < session->nr_contexts; i++) {
		const struct op_context *context = &session->contexts[i];

		if (!op_is_elapsed_time(&session->events[context->event]))
			allowed[i] &= !states->count;
		else if (context->state == OP_STATE_DORMANT)
			allowed[i] &= wants_dormant;
		else
			allowed[i] &= !states->count || all ||
				      op_words_have(states, op_state_names[context->state]);
	}
}
