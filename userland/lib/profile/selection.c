// SPDX-License-Identifier: GPL-2.0
#include "profile/selection.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define TOO_STRICT "no sample files found: profile specification too strict ?"

struct selector {
	struct op_selection *selection;
	const struct op_recording *recording;
	const struct op_images *images;
	const struct op_options *options;
	/* By context. */
	bool *allowed;
	/* A stack was selected by its program, in a view that would not show that. */
	bool widened;
};

static bool allows_event(const struct op_specification *specification, const struct op_event *event)
{
	const struct op_words *names = &specification->values[OP_TAG_EVENT];

	for (size_t i = 0; i < names->count; i++) {
		if (!strcasecmp(names->items[i], event->name) || !strcmp(names->items[i], "all"))
			return true;
	}
	return !names->count;
}

static bool matches_any(const struct op_words *patterns, const char *name)
{
	for (size_t i = 0; i < patterns->count; i++) {
		const char *pattern = patterns->items[i];

		/* The kernel keeps only the start of a long name. */
		if (!fnmatch(pattern, name, 0) || (strlen(name) < OP_TASK_NAME_SIZE &&
						   !strncmp(pattern, name, OP_TASK_NAME_SIZE - 1)))
			return true;
	}
	return !patterns->count;
}

static bool allows_context(const struct selector *selector, const struct op_context *context)
{
	const struct op_specification *specification = &selector->selection->specification;
	const struct op_session *session = &selector->recording->session;
	const struct op_event *event = &session->events[context->event];

	for (enum op_tag tag = OP_TAG_PROCESS; tag <= OP_TAG_THREAD; tag++) {
		if (!matches_any(&specification->values[tag],
				 op_task_name(selector->images, session, context, tag)))
			return false;
	}
	if (event->is_for_metrics && !selector->options->metrics &&
	    !specification->values[OP_TAG_EVENT].count)
		return false;
	return allows_event(specification, event) &&
	       op_specification_allows(specification, OP_TAG_COUNT, event->count) &&
	       op_specification_allows(specification, OP_TAG_UNIT_MASK, event->unit_mask) &&
	       !(selector->options->no_idle && op_is_idle(session, context)) &&
	       /* A timeline's samples have been selected by these already. */
	       (selector->recording->timeline.nr_moments ||
		(op_specification_allows(specification, OP_TAG_CPU, context->cpu) &&
		 op_specification_allows(specification, OP_TAG_TID, context->tid) &&
		 op_specification_allows(specification, OP_TAG_TGID, context->tgid)));
}

/* Their seconds, if there is enough else to show: half of one thread's time. Otherwise 0. */
static double dormant_time_to_hide(const struct selector *selector)
{
	const struct op_session *session = &selector->recording->session;
	double dormant = 0, other = 0;

	op_for_each_stack(stack, &session->stacks) {
		const struct op_context *context = &session->contexts[stack->context];
		const struct op_event *event = &session->events[context->event];

		if (selector->allowed[stack->context] && event->unit == OP_UNIT_WALL_TIME)
			*(context->state == OP_STATE_DORMANT ? &dormant : &other) +=
				(double)stack->count * event->period_ns;
	}
	return other >= op_elapsed_ns(selector->recording) / 2.0 ? dormant / 1e9 : 0;
}

static void narrow_by_state(struct selector *selector)
{
	struct op_selection *selection = selector->selection;
	const struct op_words *states = &selection->specification.values[OP_TAG_STATE];
	const struct op_session *session = &selector->recording->session;
	bool all = op_words_have(states, "all"), *allowed = selector->allowed;
	bool wants_dormant = all || op_words_have(states, "dormant");

	if (!states->count && !op_has_wall_time(session))
		return;
	if (!wants_dormant && (!states->count || op_words_have(states, "asleep"))) {
		if (!selector->options->keeps_dormant)
			selection->hidden_seconds = dormant_time_to_hide(selector);
		wants_dormant = !selection->hidden_seconds;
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

/* Their time overlaps their threads' own, so they are left out unless they are asked for. */
static void choose_holders(struct selector *selector)
{
	const struct op_words *events = &selector->selection->specification.values[OP_TAG_EVENT];
	const struct op_session *session = &selector->recording->session;
	bool *is_awaited = op_calloc(session->wait_texts.count + 1, sizeof(bool));
	bool is_narrowed = false;

	for (size_t i = 0; i < session->nr_contexts; i++) {
		const struct op_context *context = &session->contexts[i];

		if (session->events[context->event].unit != OP_UNIT_WALL_TIME)
			continue;
		is_awaited[context->objects[OP_AWAITED].text] |= selector->allowed[i];
		is_narrowed |= !selector->allowed[i];
	}
	for (size_t i = 0; i < session->nr_contexts; i++) {
		const struct op_context *context = &session->contexts[i];
		const struct op_event *event = &session->events[context->event];
		uint32_t lock = context->objects[OP_HELD].text;

		if (event->unit != OP_UNIT_HOLD_TIME ||
		    (events->count && allows_event(&selector->selection->specification, event)))
			continue;
		selector->allowed[i] = selector->options->keeps_holders &&
				       (!is_narrowed || (lock && is_awaited[lock]));
	}
	free(is_awaited);
}

/*
 * A word with no tag selects the code that is listed under that program. It also selects all of the
 * program's call graphs, which make sense only whole, and its code that has no file.
 */
static bool word_follows_program(const struct selector *selector, enum op_image_kind kind)
{
	return (selector->recording->session.run.depth && !selector->options->separate_given) ||
	       kind == OP_IMAGE_ANON || kind == OP_IMAGE_VDSO || kind == OP_IMAGE_HELPERS;
}

static bool selects(struct selector *selector, const struct op_stack *stack)
{
	const struct op_words *values = selector->selection->specification.values;
	const struct op_images *images = selector->images;
	uint32_t application = selector->recording->session.contexts[stack->context].application;
	const struct op_object *leaf = op_image_object(images, stack->frames[0].image);
	unsigned int code = images->named_by[stack->frames[0].image];
	unsigned int program = images->named_by[application];
	bool dependent = op_is_separated(selector->selection, leaf) &&
			 leaf != op_image_object(images, application);
	bool by_program = false;

	for (size_t i = 1; images->names_scripts && i < stack->nr_frames; i++) {
		if (op_image_object(images, stack->frames[i].image)->is_named)
			code |= OP_CHOOSING_TAGS;
	}
	if (!selector->allowed[stack->context] || (code | program) & 1 << OP_TAG_IMAGE_EXCLUDE ||
	    (values[OP_TAG_LIB_IMAGE].count && !(code & 1 << OP_TAG_LIB_IMAGE)))
		return false;
	if ((values[OP_TAG_IMAGE].count || values[OP_TAG_PATH].count) &&
	    !(code & OP_CHOOSING_TAGS)) {
		if (!dependent && !word_follows_program(selector, leaf->kind))
			program &= ~(1U << OP_TAG_PATH);
		if (!(program & OP_CHOOSING_TAGS))
			return false;
		by_program = true;
	}
	if (selector->options->exclude_dependent && (dependent || by_program))
		return false;
	selector->widened |= by_program && !dependent;
	return true;
}

/* A file on the command line that has a profiled image's name, and is none of them. */
static const char *other_build(const struct op_images *images, const struct op_session *session)
{
	for (size_t i = 0; i < images->named_files.count; i++) {
		bool profiled = false;

		for (size_t image = 0; image < session->nr_images; image++)
			profiled |= op_file_is_image(images->named_files.items[i],
						     &session->images[image]);
		if (!profiled)
			return images->named_files.items[i];
	}
	return NULL;
}

static int explain_no_match(const struct selector *selector, struct op_error *error)
{
	const struct op_specification *specification = &selector->selection->specification;
	const struct op_session *session = &selector->recording->session;
	const char *other = other_build(selector->images, session);
	const struct op_words *values = specification->values;
	bool has_cpus = false, has_threads = false, has_event = !session->nr_contexts;

	for (size_t i = 0; i < session->nr_contexts; i++) {
		has_cpus |= session->contexts[i].cpu != OP_ALL;
		has_threads |= session->contexts[i].tid != OP_ALL;
		has_event |=
			allows_event(specification, &session->events[session->contexts[i].event]);
	}
	if (other)
		return op_fail(error, TOO_STRICT " %s is not the build that was profiled.", other);
	if (values[OP_TAG_CPU].count && !has_cpus)
		return op_fail(error,
			       TOO_STRICT " cpu: needs a profile taken with --separate=cpu.");
	if ((values[OP_TAG_TID].count || values[OP_TAG_TGID].count) && !has_threads)
		return op_fail(error, TOO_STRICT
			       " tid: and tgid: need a profile taken with --separate=thread.");
	if (values[OP_TAG_STATE].count && !op_has_wall_time(session))
		return op_fail(error, TOO_STRICT " state: needs a profile taken with --wall.");
	if (values[OP_TAG_PROCESS].count || values[OP_TAG_THREAD].count)
		return op_fail(error, TOO_STRICT " opreport --by=thread lists the names.");
	if (!has_event)
		return op_fail(error,
			       TOO_STRICT " The profile has no %s samples; its first event is %s.",
			       values[OP_TAG_EVENT].items[0], session->events[0].name);
	return op_fail(error,
		       TOO_STRICT " opreport -f, with no specification, lists what was sampled.");
}

int op_select(struct op_selection *selection, const struct op_recording *recording,
	      const struct op_images *images, const struct op_options *options,
	      const struct op_specification *specification, struct op_error *error)
{
	const unsigned int everything = OP_SEPARATE_LIB | OP_SEPARATE_KERNEL;
	const struct op_session *session = &recording->session;
	unsigned int separate = options->separate_given ? options->separate : session->run.separate;
	struct selector selector = { selection, recording, images, options, NULL, false };

	*selection = (struct op_selection){
		.separate = separate & OP_SEPARATE_KERNEL ? everything : separate & OP_SEPARATE_LIB,
	};
	op_specification_copy(&selection->specification, specification);
	if (!session->stacks.nr_stacks)
		return op_explain_empty(session, error);
	if (!session->task_names.count &&
	    ((options->by && options->by != OP_BY_LABEL) || options->no_idle ||
	     specification->values[OP_TAG_PROCESS].count ||
	     specification->values[OP_TAG_THREAD].count))
		return op_fail(
			error,
			"this profile has no names of processes and threads: it was recorded by an earlier release, or replayed from a capture of stream version 1");

	selector.allowed = op_calloc(session->nr_contexts, sizeof(bool));
	for (size_t i = 0; i < session->nr_contexts; i++)
		selector.allowed[i] = allows_context(&selector, &session->contexts[i]);
	narrow_by_state(&selector);
	choose_holders(&selector);
	selection->stacks = op_calloc(session->stacks.nr_stacks, sizeof(uint32_t));
	op_for_each_stack(stack, &session->stacks) {
		if (stack->count && selects(&selector, stack))
			selection->stacks[selection->nr_stacks++] =
				(uint64_t *)stack - session->stacks.words;
	}
	free(selector.allowed);

	if (options->merge & OP_MERGE_LIB && !options->by)
		selection->separate = 0;
	else if (selector.widened || options->by)
		selection->separate = everything;
	return selection->nr_stacks ? 0 : explain_no_match(&selector, error);
}

void op_selection_free(struct op_selection *selection)
{
	op_specification_free(&selection->specification);
	free(selection->stacks);
}
