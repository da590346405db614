// SPDX-License-Identifier: GPL-2.0
/*
 * Sampled functions, hottest first, with the samples of each instruction. Source
 * lines are mixed in here and not by objdump -S, which knows nothing of --root,
 * --search-dirs or archives.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "opannotate.h"

/* Up to this many lines that made no code are shown before one that did. */
#define CONTEXT_LINES 5

/* A source, split into lines. It has none if it could not be read. */
struct text {
	const char *name;
	struct op_source_file source;
	struct op_source_line *lines;
	size_t nr_lines;
	/* The last line shown in this routine. */
	size_t furthest;
};

struct listing {
	const struct annotation *annotation;
	struct op_routines routines;
	struct text *texts;
	size_t nr_texts;
	struct op_line shown;
};

/* Whether any image could be disassembled. */
static bool disassemble_all(struct listing *listing)
{
	const struct annotation *annotation = listing->annotation;
	struct op_words problems = { 0 };
	bool any = op_disassemble(&listing->routines, &annotation->profile,
				  &annotation->settings->objdump, &problems);

	for (size_t i = 0; i < problems.count; i++) {
		if (!any && i + 1 == problems.count)
			op_die("%s", problems.items[i]);
		op_warn("%s", problems.items[i]);
	}
	op_words_free(&problems);
	return any;
}

static struct text *text_of(struct listing *listing, const char *name)
{
	struct op_source_line line = { 0 };
	struct op_error error;
	struct text *text;

	for (size_t i = listing->nr_texts; i--;) {
		if (!strcmp(listing->texts[i].name, name))
			return &listing->texts[i];
	}
	text = op_append(listing->texts, listing->nr_texts);
	text->name = name;
	if (op_source_file_read(&text->source, &listing->annotation->profile, name, &error))
		return text;
	while (op_source_file_next_line(&text->source, &line))
		*op_append(text->lines, text->nr_lines) = line;
	return text;
}

static void print_source_line(const struct annotation *annotation,
			      const struct op_source_line *line)
{
	print_margin(annotation, NULL);
	print_bytes(annotation, line->text, line->length);
	if (line->ending_length == 2 && !annotation->to_terminal)
		putc('\r', annotation->out);
	putc('\n', annotation->out);
}

/* The source of the instruction at @address, unless the one before it had the same. */
static void print_source(struct listing *listing, struct op_binary *binary, uint64_t address)
{
	const struct annotation *annotation = listing->annotation;
	struct op_line line;
	struct text *text;
	size_t first;

	if (!op_binary_line(binary, address, &line) || !line.number ||
	    (line.file == listing->shown.file && line.number == listing->shown.number))
		return;
	listing->shown = line;
	if (!is_file_wanted(annotation->settings, line.file))
		return;
	text = text_of(listing, line.file);
	if (line.number > text->nr_lines) {
		print_margin(annotation, NULL);
		fputs("/* ", annotation->out);
		print_name(annotation, line.file);
		fprintf(annotation->out, ":%u (no source) */\n", line.number);
		return;
	}
	first = line.number;
	if (text->furthest && first > text->furthest && first - text->furthest <= CONTEXT_LINES + 1)
		first = text->furthest + 1;
	for (; first <= line.number; first++)
		print_source_line(annotation, &text->lines[first - 1]);
	if (line.number > text->furthest)
		text->furthest = line.number;
}

static void print_heading(const struct annotation *annotation, const struct op_routine *routine)
{
	const struct op_profile *profile = &annotation->profile;
	FILE *out = annotation->out;

	print_margin(annotation, NULL);
	fprintf(out, "%08" PRIx64 " <", routine->symbol.address);
	print_name(annotation, routine->symbol.name ?: "?");
	fputs(">:", out);
	print_total(annotation, routine->function, routine->counts);
	fputs(" /* in ", out);
	print_name(annotation, op_image_object(&profile->images, routine->image)->name);
	fputs(" */\n", out);
}

/* A new set of counts for each of the routine's lines. */
static uint64_t *count_lines(const struct annotation *annotation, const struct op_routine *routine)
{
	const struct op_profile *profile = &annotation->profile;
	const uint32_t *location = routine->locations, *end = location + routine->nr_locations;
	uint64_t *counts = new_counts(annotation, routine->nr_lines);

	for (size_t i = 0; i < routine->nr_lines; i++) {
		uint64_t limit =
			routine->lines[i].is_instruction ? op_instruction_end(routine, i) : 0;

		for (; location < end && profile->locations[*location].address < limit; location++)
			add_counts(annotation, counts + i * profile->nr_groups,
				   counts_at(annotation, *location));
	}
	return counts;
}

/* The first line from @line on that has samples, or SIZE_MAX. */
static size_t next_sampled(const struct annotation *annotation, const struct op_routine *routine,
			   const uint64_t *counts, size_t line)
{
	size_t nr_groups = annotation->profile.nr_groups;

	for (size_t i = line * nr_groups; i < routine->nr_lines * nr_groups; i++) {
		if (counts[i])
			return i / nr_groups;
	}
	return SIZE_MAX;
}

static void print_instructions(struct listing *listing, const struct op_routine *routine)
{
	const struct annotation *annotation = listing->annotation;
	const struct settings *settings = annotation->settings;
	uint64_t *counts = count_lines(annotation, routine), shown_to = 0;
	size_t sampled = next_sampled(annotation, routine, counts, 0), nr_skipped = 0;

	for (size_t i = 0; i < routine->nr_lines; i++) {
		const struct op_listed_line *line = &routine->lines[i];

		if (i == sampled) {
			shown_to = i + settings->context + 1;
			sampled = next_sampled(annotation, routine, counts, i + 1);
		}
		if (settings->has_context && i >= shown_to &&
		    (sampled == SIZE_MAX || sampled - i > settings->context)) {
			nr_skipped += line->is_instruction;
			listing->shown = (struct op_line){ 0 };
			continue;
		}
		print_gap(annotation, nr_skipped, "instruction");
		nr_skipped = 0;
		if (line->is_instruction && settings->source)
			print_source(listing, annotation->profile.images.binaries[routine->image],
				     line->address);
		print_margin(annotation, counts + i * annotation->profile.nr_groups);
		print_bytes(annotation, line->text, strlen(line->text));
		putc('\n', annotation->out);
	}
	print_gap(annotation, nr_skipped, "instruction");
	free(counts);
}

static void print_routine(struct listing *listing, const struct op_routine *routine)
{
	const struct annotation *annotation = listing->annotation;

	listing->shown = (struct op_line){ 0 };
	for (size_t i = 0; i < listing->nr_texts; i++)
		listing->texts[i].furthest = 0;
	print_margin(annotation, NULL);
	putc('\n', annotation->out);
	print_heading(annotation, routine);
	print_instructions(listing, routine);
}

static int compare_routines(const void *left, const void *right)
{
	const struct op_routine *a = left, *b = right;

	return op_compare(b->counts[0], a->counts[0]) ?:
		       op_compare(a->image, b->image) ?:
		       op_compare(a->symbol.address, b->symbol.address);
}

static void free_listing(struct listing *listing)
{
	for (size_t i = 0; i < listing->nr_texts; i++) {
		op_source_file_free(&listing->texts[i].source);
		free(listing->texts[i].lines);
	}
	free(listing->texts);
	op_routines_free(&listing->routines);
}

static bool is_hot(const void *profile, const struct op_routine *routine)
{
	return op_is_hot(profile, routine->counts, NULL);
}

void annotate_assembly(struct annotation *annotation)
{
	struct listing listing = { .annotation = annotation };

	op_collect_routines(&listing.routines, &annotation->profile);
	op_keep_routines(&listing.routines, is_hot, &annotation->profile);
	if (!disassemble_all(&listing))
		op_die("no sampled code has a matching file, and passes --threshold and the symbol lists");
	qsort(listing.routines.items, listing.routines.count, sizeof(struct op_routine),
	      compare_routines);
	print_preamble(annotation);
	for (size_t i = 0; i < listing.routines.count; i++) {
		if (listing.routines.items[i].nr_lines)
			print_routine(&listing, &listing.routines.items[i]);
	}
	free_listing(&listing);
}
