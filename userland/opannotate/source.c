// SPDX-License-Identifier: GPL-2.0
/* Source files, with the samples of each line. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/paths.h"
#include "lines.h"
#include "tar/tar.h"

/* Missing sources are named this often; a C library alone can have hundreds. */
#define MAX_MISSING_NAMED 5

bool is_file_wanted(const struct settings *settings, const char *name)
{
	return !op_words_match_path(&settings->exclude_files, name) &&
	       (!settings->include_files.count ||
		op_words_match_path(&settings->include_files, name));
}

/* Adds up the line @number, as self and inclusive counts, and returns the first mark after it. */
static const struct mark *count_line(const struct annotation *annotation, const struct file *file,
				     const struct mark *mark, unsigned int number, uint64_t *counts)
{
	memset(counts, 0, 2 * annotation->profile.nr_groups * sizeof(*counts));
	for (; mark < file->marks + file->nr_marks && mark->number == number; mark++) {
		if (mark->function != OP_NOT_FOUND)
			continue;
		add_counts(annotation, counts, mark->counts);
		add_counts(annotation, counts + annotation->profile.nr_groups, mark->inclusive);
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
	count_line(annotation, file, file->marks, 0, counts);
	if (has_samples(annotation, counts)) {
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
		next->number - number <= settings->context) ||
	       (next > file->marks && next[-1].number &&
		number - next[-1].number <= settings->context);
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
			source->path, mark->number);
	free(counts);
}

static void warn_if_edited(const struct op_profile *profile, const struct file *file,
			   const struct op_source_file *source)
{
	const char *binary = op_binary_path(file->binary);
	struct stat status;

	if (op_script_has_changed(profile, file->name, source))
		op_warn("%s has changed since it was run, so its samples may be on the wrong lines.",
			source->path);
	if (binary && !op_input_stat(binary, &status) && source->status.st_mtime > status.st_mtime)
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

	annotation->shows_inclusive = file->shows_inclusive;
	if (found)
		warn_if_edited(&annotation->profile, file, &source);
	if (found && annotation->settings->output_dir) {
		write_copy(annotation, file, &source);
	} else if (found) {
		if (is_first)
			print_preamble(annotation);
		print_file_total(annotation, file, &source);
		fputs("\n\n", annotation->out);
		print_lines(annotation, file, &source);
	} else if (sources->nr_missing++ < MAX_MISSING_NAMED ||
		   annotation->profile.options->search.verbose) {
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
	if (sources->nr_missing > MAX_MISSING_NAMED && !annotation->profile.options->search.verbose)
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
	struct sources sources;
	size_t nr_done = 0;

	collect_sources(&sources, annotation);
	op_print_new_warnings(&annotation->profile);
	for (size_t i = 0; i < sources.nr_files; i++) {
		const struct file *file = &sources.files[i];

		if (op_is_hot(&annotation->profile, file->weight, NULL) &&
		    is_file_wanted(annotation->settings, file->name))
			nr_done += annotate_file(annotation, &sources, file, !nr_done);
	}
	explain_gaps(annotation, &sources, nr_done);
	free_sources(&sources);
}
