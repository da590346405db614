// SPDX-License-Identifier: GPL-2.0
/* Which stacks a specification selects. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/paths.h"
#include "profile/internal.h"

#define TOO_STRICT "no sample files found: profile specification too strict ?"
#define CHOOSING_TAGS (1U << OP_TAG_IMAGE | 1U << OP_TAG_PATH)

struct op_selector {
	struct op_profile *profile;
	const struct op_specification *specification;
	/* For each image, a bit for each tag that names it. */
	uint32_t *named_by;
	bool *context_allowed;
	/* A stack was selected by its program, in a view that would not show that. */
	bool widened;
};

static const enum op_tag image_tags[] = { OP_TAG_IMAGE, OP_TAG_IMAGE_EXCLUDE, OP_TAG_LIB_IMAGE,
					  OP_TAG_PATH };

static bool is_namesake(const char *path, const struct op_image *image)
{
	struct stat status;

	return image->facts.kind == OP_IMAGE_FILE &&
	       !strcmp(op_base_name(path), op_base_name(image->name)) && !stat(path, &status) &&
	       S_ISREG(status.st_mode);
}

/* Scripts have no identity. So a file here is taken for the one script of its name, if any. */
static struct op_object *script_called(const struct op_profile *profile, const char *path)
{
	struct op_object *found = NULL;
	size_t count = 0;

	for (struct op_object *object = profile->objects;
	     object < profile->objects + profile->nr_objects; object++) {
		if (object->kind == OP_IMAGE_SCRIPT &&
		    !strcmp(op_base_name(object->name), op_base_name(path))) {
			found = object;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

/* A word that is a file here names that file's image, wherever the board kept it. */
static void mark_file(struct op_selector *selector, enum op_tag tag, const char *word)
{
	struct op_profile *profile = selector->profile;
	char *path = realpath(word, NULL);
	struct op_object *script = path ? script_called(profile, word) : NULL;

	if (script && !script->named_file)
		script->named_file = op_strdup(path);
	for (size_t i = 0; path && i < profile->session.nr_images; i++) {
		const struct op_image *image = &profile->session.images[i];
		bool is_image = op_file_is_image(path, image);

		if (is_image || !strcmp(path, image->name) ||
		    &profile->objects[profile->object_of[i]] == script)
			selector->named_by[i] |= 1 << tag;
		/* Another build of the same name is listed too, so that a warning names it. */
		if ((is_image || is_namesake(path, image)) &&
		    !op_words_have(&profile->named_files, path))
			op_words_add(&profile->named_files, path);
	}
	free(path);
}

static void mark_images(struct op_selector *selector, enum op_tag tag)
{
	const struct op_words *words = &selector->specification->values[tag];
	const struct op_profile *profile = selector->profile;

	for (size_t i = 0; i < words->count; i++)
		mark_file(selector, tag, words->items[i]);
	for (size_t i = 0; words->count && i < profile->session.nr_images; i++) {
		const struct op_object *object = &profile->objects[profile->object_of[i]];
		char *module_file = op_format("%s.ko", object->name);

		if (op_words_match_path(words, object->name) ||
		    (object->kind == OP_IMAGE_MODULE && op_words_match_path(words, module_file)))
			selector->named_by[i] |= 1 << tag;
		free(module_file);
	}
}

static bool allows_event(const struct op_specification *specification, const struct op_event *event)
{
	const struct op_words *names = &specification->values[OP_TAG_EVENT];

	for (size_t i = 0; i < names->count; i++) {
		if (!strcasecmp(names->items[i], event->name) || !strcmp(names->items[i], "all"))
			return true;
	}
	return !names->count;
}

static bool allows_context(const struct op_specification *specification,
			   const struct op_profile *profile, const struct op_context *context)
{
	const struct op_event *event = &profile->session.events[context->event];

	return allows_event(specification, event) &&
	       op_specification_allows(specification, OP_TAG_COUNT, event->count) &&
	       op_specification_allows(specification, OP_TAG_UNIT_MASK, event->unit_mask) &&
	       op_allows_task(profile, specification, context) &&
	       /* A timeline's samples have been selected by these already. */
	       (profile->timeline.nr_moments ||
		(op_specification_allows(specification, OP_TAG_CPU, context->cpu) &&
		 op_specification_allows(specification, OP_TAG_TID, context->tid) &&
		 op_specification_allows(specification, OP_TAG_TGID, context->tgid)));
}

struct op_selector *op_selector_new(struct op_profile *profile,
				    const struct op_specification *specification)
{
	const struct op_options *options = profile->options;
	const struct op_session *session = &profile->session;
	struct op_selector *selector = op_calloc(1, sizeof(*selector));

	selector->profile = profile;
	selector->specification = specification;
	selector->named_by = op_calloc(session->nr_images, sizeof(*selector->named_by));
	selector->context_allowed = op_calloc(session->nr_contexts, sizeof(bool));
	for (size_t i = 0; i < ARRAY_SIZE(image_tags); i++)
		mark_images(selector, image_tags[i]);
	for (size_t i = 0; i < session->nr_images; i++) {
		if (session->images[i].facts.kind == OP_IMAGE_SCRIPT &&
		    selector->named_by[i] & CHOOSING_TAGS)
			profile->names_scripts = profile->objects[profile->object_of[i]].is_named =
				true;
	}
	for (size_t i = 0; i < session->nr_contexts; i++)
		selector->context_allowed[i] =
			allows_context(specification, profile, &session->contexts[i]);
	op_select_states(profile, specification, selector->context_allowed);

	profile->search.files = profile->named_files.items;
	profile->search.nr_files = profile->named_files.count;
	profile->separate = options->separate_given ? options->separate : session->run.separate;
	profile->separate &= OP_SEPARATE_LIB | OP_SEPARATE_KERNEL;
	if (profile->separate & OP_SEPARATE_KERNEL)
		profile->separate |= OP_SEPARATE_LIB;
	return selector;
}

/*
 * A plain word takes in the code that the view lists under that program. A call
 * graph makes sense only whole, and code with no file belongs to nothing else.
 */
static bool word_follows_program(const struct op_profile *profile, enum op_image_kind kind)
{
	return (profile->session.run.depth && !profile->options->separate_given) ||
	       kind == OP_IMAGE_ANON || kind == OP_IMAGE_VDSO || kind == OP_IMAGE_HELPERS;
}

bool op_selects(struct op_selector *selector, const struct op_stack *stack)
{
	const struct op_words *values = selector->specification->values;
	const struct op_profile *profile = selector->profile;
	uint32_t application = profile->session.contexts[stack->context].application;
	uint32_t object = profile->object_of[stack->frames[0].image];
	const struct op_trace trace = { .application = profile->object_of[application] };
	unsigned int code = selector->named_by[stack->frames[0].image];
	unsigned int program = selector->named_by[application];
	bool dependent = op_owner(profile, &trace, object) != object, by_program = false;

	for (size_t i = 1; profile->names_scripts && i < stack->nr_frames; i++) {
		if (profile->objects[profile->object_of[stack->frames[i].image]].is_named)
			code |= CHOOSING_TAGS;
	}
	if (!selector->context_allowed[stack->context] ||
	    (code | program) & 1 << OP_TAG_IMAGE_EXCLUDE ||
	    (values[OP_TAG_LIB_IMAGE].count && !(code & 1 << OP_TAG_LIB_IMAGE)))
		return false;
	if ((values[OP_TAG_IMAGE].count || values[OP_TAG_PATH].count) && !(code & CHOOSING_TAGS)) {
		if (!dependent && !word_follows_program(profile, profile->objects[object].kind))
			program &= ~(1U << OP_TAG_PATH);
		if (!(program & CHOOSING_TAGS))
			return false;
		by_program = true;
	}
	if (profile->options->exclude_dependent && (dependent || by_program))
		return false;
	selector->widened |= by_program && !dependent;
	return true;
}

void op_selector_finish(struct op_selector *selector)
{
	struct op_profile *profile = selector->profile;

	if (selector->widened)
		profile->separate = OP_SEPARATE_LIB | OP_SEPARATE_KERNEL;
	if (profile->options->merge & OP_MERGE_LIB)
		profile->separate = 0;
	free(selector->context_allowed);
	free(selector->named_by);
	free(selector);
}

/* A file on the command line that has a profiled image's name, and is none of them. */
static const char *other_build(const struct op_profile *profile)
{
	for (size_t i = 0; i < profile->named_files.count; i++) {
		bool profiled = false;

		for (size_t image = 0; image < profile->session.nr_images; image++)
			profiled |= op_file_is_image(profile->named_files.items[i],
						     &profile->session.images[image]);
		if (!profiled)
			return profile->named_files.items[i];
	}
	return NULL;
}

int op_explain_no_match(const struct op_profile *profile,
			const struct op_specification *specification, struct op_error *error)
{
	const struct op_session *session = &profile->session;
	const struct op_words *values = specification->values;
	bool has_cpus = false, has_threads = false, has_event = !session->nr_contexts;

	for (size_t i = 0; i < session->nr_contexts; i++) {
		has_cpus |= session->contexts[i].cpu != OP_ALL;
		has_threads |= session->contexts[i].tid != OP_ALL;
		has_event |=
			allows_event(specification, &session->events[session->contexts[i].event]);
	}
	if (other_build(profile))
		return op_fail(error, TOO_STRICT " %s is not the build that was profiled.",
			       other_build(profile));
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
