// SPDX-License-Identifier: GPL-2.0
#include "profile/profile.h"

#include <stdlib.h>
#include <string.h>

void op_profile_free(struct op_profile *profile)
{
	for (size_t i = 0; profile->bounds && i < profile->images.count; i++)
		op_bounds_free(profile->bounds[i]);
	for (size_t i = 0; i < profile->nr_functions; i++)
		free(profile->functions[i].name);
	for (size_t i = 0; i < profile->nr_groups; i++)
		free(profile->groups[i].title);
	free(profile->bounds);
	free(profile->functions);
	free(profile->locations);
	free(profile->traces);
	free(profile->groups);
	free(profile->frame_store);
	op_quality_free(&profile->quality);
	op_selection_free(&profile->selection);
	op_images_free(&profile->images);
	op_recording_free(&profile->recording);
	*profile = (struct op_profile){ 0 };
}

uint64_t op_count_samples(const struct op_profile *profile)
{
	uint64_t total = 0;

	for (size_t i = 0; i < profile->nr_groups; i++)
		total += profile->groups[i].total;
	return total;
}

static int locate_trace(const void *word, const void *trace)
{
	return op_compare(*(const uint32_t *)word, ((const struct op_trace *)trace)->stored);
}

/* Traces are in the order of their stacks. */
const struct op_trace *op_moment_trace(const struct op_profile *profile,
				       const struct op_moment *moment)
{
	return bsearch(&moment->stack, profile->traces, profile->nr_traces,
		       sizeof(*profile->traces), locate_trace);
}

uint32_t *op_index_traces(const struct op_profile *profile)
{
	size_t count = op_stack_id(profile->recording.session.stacks.nr_words) + 1;
	uint32_t *trace_of = op_calloc(count, sizeof(*trace_of));

	memset(trace_of, 0xff, count * sizeof(*trace_of));
	for (size_t i = 0; i < profile->nr_traces; i++)
		trace_of[op_stack_id(profile->traces[i].stored)] = i;
	return trace_of;
}

const char *op_process_name(const struct op_profile *profile, const struct op_context *context)
{
	return op_task_name(&profile->images, &profile->recording.session, context, OP_TAG_PROCESS);
}

const char *op_thread_name(const struct op_profile *profile, const struct op_context *context)
{
	return op_task_name(&profile->images, &profile->recording.session, context, OP_TAG_THREAD);
}

char *op_thread_label(const struct op_profile *profile, const struct op_context *context)
{
	const char *process = op_process_name(profile, context),
		   *thread = op_thread_name(profile, context);

	return strcmp(process, thread) ? op_format("%s/%s", process, thread) : op_strdup(thread);
}

uint32_t op_owner(const struct op_profile *profile, const struct op_trace *trace, uint32_t object)
{
	if (op_is_separated(&profile->selection, &profile->images.objects[object]))
		return trace->application;
	return object;
}

const char *op_object_name(const struct op_profile *profile, uint32_t object)
{
	return profile->options->long_filenames ? profile->images.objects[object].name :
						  profile->images.objects[object].short_name;
}

const char *op_function_name(const struct op_profile *profile, uint32_t number)
{
	struct op_function *function = &profile->functions[number];

	if (!function->name && function->symbol)
		function->name = op_demangle(function->symbol->name, profile->options->demangling);
	return function->name ?: function->unnamed ? function->unnamed->name : OP_UNNAMED;
}

struct op_line op_function_line(const struct op_profile *profile, uint32_t number)
{
	struct op_function *function = &profile->functions[number];

	if (!function->line_known && function->symbol && function->binary)
		op_binary_first_line(function->binary, function->symbol->address, &function->line);
	function->line_known = true;
	return function->line;
}

struct op_line op_location_line(const struct op_profile *profile, uint32_t number)
{
	const struct op_location *location = &profile->locations[number];
	struct op_line line = { 0 };

	if (location->in_file)
		op_binary_line(profile->images.binaries[location->image], location->address, &line);
	return line;
}
