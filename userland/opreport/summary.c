// SPDX-License-Identifier: GPL-2.0
/* The image summary: applications, each with the images that it ran. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "opreport.h"

#define TITLE_WIDTH 17

struct summary {
	FILE *out;
	const struct op_profile *profile;
	const struct settings *settings;
	const uint64_t *totals;
};

static void print_titles(const struct summary *summary, const char *indent)
{
	const struct op_profile *profile = summary->profile;
	FILE *out = summary->out;

	if (profile->options->no_header)
		return;
	fputs(indent, out);
	for (size_t i = 0; i < profile->nr_groups; i++) {
		char *title = op_printable(profile->groups[i].title);

		if (strlen(title) > TITLE_WIDTH)
			fprintf(out, "%.*s...|", TITLE_WIDTH - 3, title);
		else
			fprintf(out, "%*s|", TITLE_WIDTH, title);
		free(title);
	}
	fprintf(out, "\n%s", indent);
	for (size_t i = 0; i < profile->nr_groups; i++)
		fputs("  samples|      %|", out);
	fprintf(out, "\n%s", indent);
	for (size_t i = 0; i < profile->nr_groups; i++)
		fputs("------------------", out);
	putc('\n', out);
}

/* False if the threshold hides it. */
static bool print_row(const struct summary *summary, const char *indent, const struct row *row,
		      const uint64_t *totals)
{
	const struct op_profile *profile = summary->profile;
	struct op_row cells = { .out = summary->out };

	if (!op_is_hot(profile, row->counts, totals))
		return false;
	fputs(indent, summary->out);
	for (size_t i = 0; i < profile->nr_groups; i++)
		fprintf(summary->out, "%9" PRIu64 " %s ", row->counts[i],
			op_percent_text(op_percent(row->counts[i], totals[i])).text);
	op_cell(&cells, 0, op_object_name(profile, row->object));
	op_end_row(&cells);
	return true;
}

struct block {
	struct row **images;
	size_t count;
};

static void print_application(const struct summary *summary, const struct row *application,
			      const struct block *block)
{
	bool global = summary->settings->graph.global_percent;

	if (!print_row(summary, "", application, summary->totals) ||
	    (block->count == 1 && block->images[0]->object == application->owner))
		return;
	sort_rows(block->images, block->count, summary->settings);
	print_titles(summary, "\t");
	for (size_t i = 0; i < block->count; i++)
		print_row(summary, "\t", block->images[i],
			  global ? summary->totals : application->counts);
}

void print_summary(FILE *out, const struct op_profile *profile, const struct settings *settings)
{
	struct summary summary = { out, profile, settings, NULL };
	struct block *blocks = op_calloc(profile->images.nr_objects, sizeof(*blocks));
	struct rows applications, images;
	struct row **list;

	collect_rows(&applications, profile, ROWS_OF_APPLICATIONS);
	collect_rows(&images, profile, ROWS_OF_IMAGES);
	summary.totals = images.columns.totals;
	for (size_t i = 0; i < images.count; i++) {
		struct block *block = &blocks[images.items[i].owner];

		*op_append(block->images, block->count) = &images.items[i];
	}
	list = list_rows(&applications);
	sort_rows(list, applications.count, settings);

	if (!profile->options->no_header)
		op_print_header(out, profile, "");
	print_titles(&summary, "");
	for (size_t i = 0; i < applications.count; i++) {
		print_application(&summary, list[i], &blocks[list[i]->owner]);
		free(blocks[list[i]->owner].images);
	}
	free(list);
	free(blocks);
	free_rows(&images);
	free_rows(&applications);
}
