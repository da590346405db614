// SPDX-License-Identifier: GPL-2.0
/* Source files, with the samples of each line. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/paths.h"
#include "base/progress.h"
#include "opannotate.h"
#include "profile/python.h"
#include "tar/tar.h"

/* Missing sources are named this often; a C library alone can have hundreds. */
#define MAX_MISSING_NAMED 5

/* A location's samples on a line, or a function's total on its first line. */
struct mark {
	struct op_line line;
	/* OP_NOT_FOUND for a location. */
	uint32_t function;
	const uint64_t *counts;
	struct op_binary *binary;
	/* NULL unless it is in a script. */
	const uint64_t *inclusive;
};

struct file {
	const char *name;
	/* In order of line. */
	const struct mark *marks;
	size_t nr_marks;
	uint64_t *counts;
};

struct sources {
	struct mark *marks;
	size_t nr_marks;
	struct file *files;
	size_t nr_files;
	uint64_t listed;
	uint64_t without_line;
	size_t nr_missing;
};

bool is_file_wanted(const struct settings *settings, const char *name)
{
	return !op_words_match_path(&settings->exclude_files, name) &&
	       (!settings->include_files.count ||
		op_words_match_path(&settings->include_files, name));
}

static void mark_location(struct sources *sources, const struct annotation *annotation,
			  uint32_t number)
{
	const struct op_profile *profile = &annotation->profile;
	const struct op_location *location = &profile->locations[number];
	struct mark mark = { .function = OP_NOT_FOUND,
			     .counts = counts_at(annotation, number),
			     .binary = profile->binaries[location->image] };

	if (is_in_script(profile, number))
		mark.inclusive = annotation->inclusive_counts + (size_t)number * profile->nr_groups;
	if (!has_samples(annotation, mark.inclusive ?: mark.counts))
		return;
	mark.line = op_location_line(profile, number);
	/* Line 0 keeps the samples in their function's file. */
	if (!mark.line.file)
		mark.line =
			(struct op_line){ op_function_line(profile, location->function).file, 0 };
	/* Such as "<string>" and "<frozen os>", which are no files. */
	if (mark.inclusive && *mark.line.file == '<')
		mark.line.file = NULL;
	for (size_t i = 0; i < profile->nr_groups; i++) {
		sources->listed += mark.counts[i];
		sources->without_line += mark.line.file ? 0 : mark.counts[i];
	}
	if (mark.line.file)
		*op_append(sources->marks, sources->nr_marks) = mark;
}

static int compare_marks(const void *left, const void *right)
{
	const struct mark *a = left, *b = right;

	return strcmp(a->line.file, b->line.file)		  ?:
		       op_compare(a->line.number, b->line.number) ?:
		       op_compare(a->function, b->function);
}

/* The stacks of a script that was named also pass through others. */
static bool is_annotated(const struct op_profile *profile, uint32_t function)
{
	return op_function_is_listed(profile, function) &&
	       (!profile->names_scripts ||
		profile->objects[profile->functions[function].object].is_named);
}

static void collect_marks(struct sources *sources, const struct annotation *annotation)
{
	const struct op_profile *profile = &annotation->profile;

	for (size_t i = 0; i < profile->nr_locations; i++) {
		op_progress("Reading debug information", i, profile->nr_locations);
		if (is_annotated(profile, profile->locations[i].function))
			mark_location(sources, annotation, i);
	}
	op_progress_end();
	for (size_t i = 0; i < profile->nr_functions; i++) {
		const uint64_t *counts = annotation->function_counts + i * profile->nr_groups;

		if (is_annotated(profile, i) && !op_is_python(profile, i) &&
		    has_samples(annotation, counts) && op_function_line(profile, i).file)
			*op_append(sources->marks, sources->nr_marks) =
				(struct mark){ op_function_line(profile, i), i, counts,
					       profile->functions[i].binary, NULL };
	}
	if (sources->nr_marks)
		qsort(sources->marks, sources->nr_marks, sizeof(struct mark), compare_marks);
}

static int compare_files(const void *left, const void *right)
{
	const struct file *a = left, *b = right;

	return op_compare(b->counts[0], a->counts[0]) ?: strcmp(a->name, b->name);
}

static void collect_files(struct sources *sources, const struct annotation *annotation)
{
	struct file *file = NULL;

	for (size_t i = 0; i < sources->nr_marks; i++) {
		const struct mark *mark = &sources->marks[i];

		if (!file || strcmp(file->name, mark->line.file)) {
			file = op_append(sources->files, sources->nr_files);
			*file = (struct file){ mark->line.file, mark, 0,
					       new_counts(annotation, 1) };
		}
		file->nr_marks++;
		if (mark->function == OP_NOT_FOUND)
			add_counts(annotation, file->counts, mark->counts);
	}
	if (sources->nr_files)
		qsort(sources->files, sources->nr_files, sizeof(*file), compare_files);
}

/* Adds up the line @number, as self and inclusive counts, and returns the first mark after it. */
static const struct mark *count_line(const struct annotation *annotation, const struct file *file,
				     const struct mark *mark, unsigned int number, uint64_t *counts)
{
	memset(counts, 0, 2 * annotation->profile.nr_groups * sizeof(*counts));
	for (; mark < file->marks + file->nr_marks && mark->line.number == number; mark++) {
		if (mark->function == OP_NOT_FOUND)
			add_counts(annotation, counts, mark->counts);
		if (mark->inclusive)
			add_counts(annotation, counts + annotation->profile.nr_groups,
				   mark->inclusive);
	}
	return mark;
}

static void print_file_total(const struct annotation *annotation, const struct file *file,
			     const struct op_source_file *source)
{
	uint64_t *counts = new_counts(annotation, 2);
	FILE *out = annotation->out;

	fputs("/* \n * Total samples for file : \"", out);
	print_name(annotation, file->name);
	fputs("\"\n * \n * ", out);
	print_counts(annotation, file->counts);
	if (count_line(annotation, file, file->marks, 0, counts) != file->marks) {
		fputs("\n * ", out);
		print_counts(annotation, counts);
		fputs(" of these are in code that the compiler gave no line", out);
	}
	if (annotation->shows_inclusive)
		fputs("\n * \n * Each line has its own samples, and then those with what it calls",
		      out);
	if (strcmp(source->path, file->name)) {
		fputs("\n * \n * Read from ", out);
		print_name(annotation, source->path);
	}
	fputs("\n */\n", out);
	free(counts);
}

/* @next is the first mark on or after the line @number. */
static bool is_shown(const struct settings *settings, const struct file *file,
		     const struct mark *next, unsigned int number)
{
	return !settings->has_context ||
	       (next < file->marks + file->nr_marks &&
		next->line.number - number <= settings->context) ||
	       (next > file->marks && next[-1].line.number &&
		number - next[-1].line.number <= settings->context);
}

static void print_lines(const struct annotation *annotation, const struct file *file,
			const struct op_source_file *source)
{
	uint64_t *counts = new_counts(annotation, 2);
	const struct mark *mark = count_line(annotation, file, file->marks, 0, counts);
	struct op_source_line line = { 0 };
	size_t nr_skipped = 0;

	for (unsigned int number = 1; op_source_file_next_line(source, &line); number++) {
		const struct mark *next = count_line(annotation, file, mark, number, counts);

		if (!is_shown(annotation->settings, file, mark, number)) {
			nr_skipped++;
			continue;
		}
		print_gap(annotation, nr_skipped, "line");
		nr_skipped = 0;
		print_margin(annotation, counts);
		print_bytes(annotation, line.text, line.length);
		for (; mark < next; mark++) {
			if (mark->function != OP_NOT_FOUND)
				print_total(annotation, mark->function, mark->counts);
		}
		if (line.ending_length && !annotation->to_terminal)
			fwrite(line.text + line.length, 1, line.ending_length, annotation->out);
		else
			putc('\n', annotation->out);
	}
	print_gap(annotation, nr_skipped, "line");
	if (mark < file->marks + file->nr_marks)
		op_warn("%s has samples on line %u, past its end: it is not the source that was compiled.",
			source->path, mark->line.number);
	free(counts);
}

static void warn_if_newer(const struct file *file, const struct op_source_file *source)
{
	const char *binary = op_binary_path(file->marks->binary);
	struct stat status;

	if (binary && !op_input_stat(binary, &status) && source->modified > status.st_mtime)
		op_warn("%s is newer than %s: if it was edited since, its lines may have moved.",
			source->path, binary);
}

/* The comments come last, so that the copy keeps its line numbers. */
static void write_copy(struct annotation *annotation, const struct file *file,
		       const struct op_source_file *source)
{
	const char *directory = annotation->settings->output_dir;
	char *path = op_path_inside(directory, file->name);

	annotation->out = create_copy(directory, path);
	print_lines(annotation, file, source);
	print_file_total(annotation, file, source);
	fputs("\n\n", annotation->out);
	print_preamble(annotation);
	op_close_output(annotation->out, path);
	annotation->out = stdout;
	link_copy(annotation, file->name, source);
	free(path);
}

static bool annotate_file(struct annotation *annotation, struct sources *sources,
			  const struct file *file, bool is_first)
{
	struct op_source_file source;
	struct op_error error;
	bool found = !op_source_file_read(&source, &annotation->profile, file->name, &error);

	annotation->shows_inclusive = file->marks->inclusive;
	if (found)
		warn_if_newer(file, &source);
	if (found && annotation->settings->output_dir) {
		write_copy(annotation, file, &source);
	} else if (found) {
		if (is_first)
			print_preamble(annotation);
		print_file_total(annotation, file, &source);
		fputs("\n\n", annotation->out);
		print_lines(annotation, file, &source);
	} else if (sources->nr_missing++ < MAX_MISSING_NAMED ||
		   annotation->profile.search.verbose) {
		op_warn("%s", error.text);
	}
	op_source_file_free(&source);
	return found;
}

static void explain_gaps(const struct annotation *annotation, const struct sources *sources,
			 size_t nr_done)
{
	if (!sources->listed && !sources->nr_files)
		op_die("no sampled function passes --include-symbols and --exclude-symbols");
	if (!sources->nr_files)
		op_die("no debug information available for any binary selected: build with -g, give the debug files with --root or --image-path, or use --assembly");
	if (sources->nr_missing > MAX_MISSING_NAMED && !annotation->profile.search.verbose)
		op_warn("%zu more sources could not be read: --verbose names them.",
			sources->nr_missing - MAX_MISSING_NAMED);
	if (!nr_done && sources->nr_missing)
		op_die("none of the sources could be read");
	if (!nr_done)
		op_die("no source passes --threshold, --include-file and --exclude-file");
	if (sources->without_line)
		op_warn("%" PRIu64 " samples (%.2f%%) are in code with no line information.",
			sources->without_line, op_percent(sources->without_line, sources->listed));
}

void annotate_sources(struct annotation *annotation)
{
	struct sources sources = { 0 };
	size_t nr_done = 0;

	collect_marks(&sources, annotation);
	op_report_file_problems(&annotation->profile);
	collect_files(&sources, annotation);
	for (size_t i = 0; i < sources.nr_files; i++) {
		const struct file *file = &sources.files[i];

		if (reaches_threshold(annotation, file->counts) &&
		    is_file_wanted(annotation->settings, file->name))
			nr_done += annotate_file(annotation, &sources, file, !nr_done);
		free(file->counts);
	}
	explain_gaps(annotation, &sources, nr_done);
	free(sources.files);
	free(sources.marks);
}
