// SPDX-License-Identifier: GPL-2.0
#include "lines.h"

#include <stdlib.h>
#include <string.h>

#include "base/progress.h"
#include "profile/python.h"

static bool is_in_script(const struct op_profile *profile, uint32_t location)
{
	return op_location_image(profile, location)->facts.kind == OP_IMAGE_SCRIPT;
}

/* The stacks of a script that was named also pass through others. */
static bool is_annotated(const struct op_profile *profile, uint32_t function)
{
	return op_function_is_listed(profile, function) &&
	       (!profile->images.names_scripts || op_function_object(profile, function)->is_named);
}

static uint32_t file_number(struct sources *sources, const char *name, struct op_binary *binary,
			    bool is_script)
{
	uint32_t number = op_strings_add(&sources->names, name);

	if (number == sources->nr_files)
		*op_append(sources->files, sources->nr_files) =
			(struct file){ name, binary,
				       .shows_inclusive = is_script || sources->shows_calls };
	return number;
}

/* False if there is no such file. */
static bool add_line(struct sources *sources, const struct op_trace *trace, uint32_t number,
		     struct op_line line, bool is_leaf)
{
	const struct op_profile *profile = sources->profile;
	const struct op_location *location = &profile->locations[number];
	bool is_script = is_in_script(profile, number);
	struct op_key key = { 0 };

	/* Line 0 keeps the samples in their function's file. */
	if (!line.file)
		line = (struct op_line){ op_function_line(profile, location->function).file, 0 };
	/* Such as "<string>" and "<frozen os>", which are no files. */
	if (!line.file || (is_script && *line.file == '<'))
		return false;
	key.subject = file_number(sources, line.file, profile->images.binaries[location->image],
				  is_script);
	op_aggregate_add(&sources->file_sums, key, trace, is_leaf);
	key.detail = line.number;
	op_aggregate_add(&sources->line_sums, key, trace, is_leaf);
	return true;
}

/* False if it has no line. */
static bool add_frame(struct sources *sources, const struct op_trace *trace, size_t frame)
{
	uint32_t location = trace->frames[frame];
	const struct op_chain *chain;
	bool has_line = false;

	if (!sources->shows_calls)
		return add_line(sources, trace, location, sources->line_at[location], !frame);
	chain = op_chain_at(&sources->inlines, location);
	for (size_t i = 0; i < chain->length; i++)
		has_line |= add_line(sources, trace, location, chain->links[i].line, !frame && !i);
	return has_line;
}

static void add_trace(struct sources *sources, const struct op_trace *trace)
{
	const struct op_profile *profile = sources->profile;
	bool is_listed = false, has_line = false;

	for (size_t i = 0; i < trace->nr_frames; i++) {
		bool is_measured = !i || sources->shows_calls, found;

		if (!is_annotated(profile, op_trace_function(profile, trace, i)) ||
		    !(is_measured || is_in_script(profile, trace->frames[i])))
			continue;
		found = add_frame(sources, trace, i);
		is_listed |= is_measured;
		has_line |= is_measured && found;
	}
	sources->listed += is_listed ? trace->count : 0;
	sources->without_line += is_listed && !has_line ? trace->count : 0;
}

static void add_traces(struct sources *sources, const struct annotation *annotation)
{
	const struct op_profile *profile = sources->profile;

	sources->shows_calls = annotation->settings->inclusive;
	for (size_t i = 0; i < profile->nr_groups; i++)
		sources->shows_calls |= op_is_elapsed_time(profile->groups[i].event);
	sources->line_at = op_calloc(profile->nr_locations, sizeof(*sources->line_at));
	for (size_t i = 0; !sources->shows_calls && i < profile->nr_locations; i++) {
		op_progress("Reading debug information", i, profile->nr_locations);
		if (is_annotated(profile, profile->locations[i].function) &&
		    (is_in_script(profile, i) || has_samples(annotation, counts_at(annotation, i))))
			sources->line_at[i] = op_location_line(profile, i);
	}
	op_inlines_init(&sources->inlines, profile);
	for (size_t i = 0; i < profile->nr_traces; i++) {
		if (sources->shows_calls)
			op_progress("Reading debug information", i, profile->nr_traces);
		add_trace(sources, &profile->traces[i]);
	}
	op_progress_end();
	op_inlines_free(&sources->inlines);
	free(sources->line_at);
}

static int compare_marks(const void *left, const void *right)
{
	const struct mark *a = left, *b = right;

	return op_compare(a->file, b->file)		?:
		       op_compare(a->number, b->number) ?:
							  op_compare(a->function, b->function);
}

static void collect_marks(struct sources *sources, const struct annotation *annotation)
{
	const struct op_profile *profile = sources->profile;
	const struct op_aggregate *lines = &sources->line_sums;

	for (size_t i = 0; i < lines->count; i++)
		*op_append(sources->marks, sources->nr_marks) =
			(struct mark){ lines->items[i].key.subject, lines->items[i].key.detail,
				       OP_NOT_FOUND, op_self(lines, i), op_inclusive(lines, i) };
	for (size_t i = 0; i < profile->nr_functions; i++) {
		const uint64_t *counts = annotation->function_counts + i * profile->nr_groups;
		struct op_line line = { 0 };

		if (is_annotated(profile, i) && !op_is_python(profile, i) &&
		    has_samples(annotation, counts))
			line = op_function_line(profile, i);
		if (line.file)
			*op_append(sources->marks, sources->nr_marks) =
				(struct mark){ file_number(sources, line.file,
							   profile->functions[i].binary, false),
					       line.number, i, counts, NULL };
	}
	if (sources->nr_marks)
		qsort(sources->marks, sources->nr_marks, sizeof(struct mark), compare_marks);
}

static int compare_files(const void *left, const void *right)
{
	const struct file *a = left, *b = right;

	return op_compare(b->weight[0], a->weight[0]) ?: strcmp(a->name, b->name);
}

static void rank_files(struct sources *sources)
{
	const struct op_aggregate *sums = &sources->file_sums;

	for (size_t i = sources->nr_marks; i--;) {
		sources->files[sources->marks[i].file].marks = &sources->marks[i];
		sources->files[sources->marks[i].file].nr_marks++;
	}
	for (size_t i = 0; i < sources->nr_files; i++) {
		struct file *file = &sources->files[i];

		file->weight = file->counts =
			i < sums->count ? op_self(sums, i) : sources->no_counts;
		if (i < sums->count && sources->shows_calls)
			file->weight = op_inclusive(sums, i);
	}
	if (sources->nr_files)
		qsort(sources->files, sources->nr_files, sizeof(struct file), compare_files);
}

void collect_sources(struct sources *sources, const struct annotation *annotation)
{
	*sources = (struct sources){ &annotation->profile, .file_sums.columns = &sources->columns,
				     .line_sums.columns = &sources->columns,
				     .no_counts = new_counts(annotation, 1) };
	op_columns_by_group(&sources->columns, sources->profile);
	add_traces(sources, annotation);
	collect_marks(sources, annotation);
	rank_files(sources);
}

void free_sources(struct sources *sources)
{
	op_aggregate_free(&sources->line_sums);
	op_aggregate_free(&sources->file_sums);
	op_columns_free(&sources->columns);
	op_strings_free(&sources->names);
	free(sources->files);
	free(sources->marks);
	free(sources->no_counts);
}
