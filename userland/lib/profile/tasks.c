// SPDX-License-Identifier: GPL-2.0
/* Who ran the code: processes and threads, by the names that they had when they were sampled. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"

#define IDLE_NAME "swapper"

static const char *name_or_program(const struct op_profile *profile,
				   const struct op_context *context, uint32_t name)
{
	return name ? op_session_task_name(&profile->session, name) :
		      profile->objects[profile->object_of[context->application]].short_name;
}

const char *op_process_name(const struct op_profile *profile, const struct op_context *context)
{
	return name_or_program(profile, context, context->process_name);
}

const char *op_thread_name(const struct op_profile *profile, const struct op_context *context)
{
	return name_or_program(profile, context, context->thread_name ?: context->process_name);
}

char *op_thread_label(const struct op_profile *profile, const struct op_context *context)
{
	const char *process = op_process_name(profile, context),
		   *thread = op_thread_name(profile, context);

	return strcmp(process, thread) ? op_format("%s/%s", process, thread) : op_strdup(thread);
}

/* A user's task can take the name, but it has a program. */
bool op_is_idle(const struct op_profile *profile, const struct op_context *context)
{
	return op_is_idle_context(&profile->session, context);
}

bool op_is_idle_context(const struct op_session *session, const struct op_context *context)
{
	const char *name = op_session_task_name(session, context->process_name);

	return session->images[context->application].facts.kind == OP_IMAGE_KERNEL &&
	       !context->ancestors &&
	       (!strcmp(name, IDLE_NAME) || !fnmatch(IDLE_NAME "/*", name, 0));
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

bool op_allows_task(const struct op_profile *profile, const struct op_specification *specification,
		    const struct op_context *context)
{
	return matches_any(&specification->values[OP_TAG_PROCESS],
			   op_process_name(profile, context)) &&
	       matches_any(&specification->values[OP_TAG_THREAD],
			   op_thread_name(profile, context)) &&
	       !(profile->options->no_idle && op_is_idle(profile, context));
}

int op_check_task_names(const struct op_profile *profile,
			const struct op_specification *specification, struct op_error *error)
{
	const struct op_options *options = profile->options;

	if (profile->session.task_names.count ||
	    !(options->by || options->no_idle || specification->values[OP_TAG_PROCESS].count ||
	      specification->values[OP_TAG_THREAD].count))
		return 0;
	return op_fail(
		error,
		"this profile has no names of processes and threads: it was recorded by an earlier release, or replayed from a capture of stream version 1");
}

void op_group_by_task(struct op_profile *profile)
{
	size_t first_object = profile->nr_objects;
	struct op_strings names = { 0 };

	if (!profile->options->by)
		return;
	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_context *context = op_trace_context(profile, &profile->traces[i]);
		char *name = profile->options->by == OP_BY_THREAD ?
				     op_thread_label(profile, context) :
				     op_strdup(op_process_name(profile, context));

		profile->traces[i].application = first_object + op_strings_take(&names, name);
	}
	for (size_t i = 0; i < names.count; i++) {
		char *name = op_strdup(names.items[i]);

		*op_append(profile->objects, profile->nr_objects) =
			(struct op_object){ name, name, .kind = OP_IMAGE_UNKNOWN };
	}
	profile->separate = OP_SEPARATE_LIB | OP_SEPARATE_KERNEL;
	op_strings_free(&names);
}
