// SPDX-License-Identifier: GPL-2.0
/* The table of functions, with details or as a comparison. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/progress.h"
#include "opreport.h"

#define WIDTH_ACCUMULATED 14
#define WIDTH_ACCUMULATED_PERCENT 11
#define WIDTH_CHANGE 10
#define WIDTH_INCLUSIVE 11

/* A trace's share of one address of a row. */
struct detail {
	size_t row;
	uint64_t address;
	const struct op_trace *trace;
};

struct table {
	const struct op_profile *profile;
	const struct op_profile *old;
	const struct settings *settings;
	struct op_row cells;
	struct rows rows;
	struct rows old_rows;
	struct row **listed;
	size_t nr_listed;
	/* In order of row and address; and where each row's begin. */
	struct detail *details;
	size_t *first_detail;
	/* One for each group. */
	uint64_t *accumulated;
	bool wide;
	bool has_images;
	bool has_applications;
};

static double share(const struct row *row, size_t group)
{
	return op_percent(row->counts[group], row->profile->groups[group].total);
}

/* Infinite for a function that only one side has. */
static double change(const struct row *row, size_t group)
{
	double before = row->old ? share(row->old, group) : 0, after = share(row, group);

	if (row->old == row)
		return -INFINITY;
	if (before > 0)
		return (after - before) / before * 100;
	return after > 0 ? INFINITY : 0;
}

static bool is_listed(const struct table *table, const struct row *row)
{
	const struct op_profile *profile = row->profile;
	const uint64_t *counts = table->settings->inclusive ? row->inclusive : row->counts;
	bool is_hot = table->old ? fabs(change(row, 0)) >= profile->options->threshold :
				   op_is_hot(profile, counts, NULL);

	return is_hot && op_function_is_listed(profile, row->function);
}

static void list_row(struct table *table, struct row *row)
{
	if (!is_listed(table, row))
		return;
	table->listed[table->nr_listed++] = row;
	table->wide |= row_address(row) > UINT32_MAX;
	table->has_images |= row->object != row->owner;
}

static void choose_rows(struct table *table)
{
	collect_rows(&table->rows, table->profile,
		     table->settings->inclusive ? ROWS_OF_STACKS : ROWS_OF_FUNCTIONS);
	if (table->old)
		collect_rows(&table->old_rows, table->old, ROWS_OF_FUNCTIONS);
	table->has_applications = !has_one_owner(&table->rows) || !has_one_owner(&table->old_rows);
	if (table->old)
		pair_rows(&table->rows, &table->old_rows);
	table->listed = op_calloc(table->rows.count + table->old_rows.count, sizeof(struct row *));
	for (size_t i = 0; i < table->rows.count; i++)
		list_row(table, &table->rows.items[i]);
	for (size_t i = 0; i < table->old_rows.count; i++) {
		if (table->old_rows.items[i].old)
			list_row(table, &table->old_rows.items[i]);
	}
	sort_rows(table->listed, table->nr_listed, table->settings);
}

static int compare_details(const void *left, const void *right)
{
	const struct detail *a = left, *b = right;

	return op_compare(a->row, b->row)		  ?:
		       op_compare(a->address, b->address) ?:
		       op_compare(a->trace->frames[0], b->trace->frames[0]);
}

static void collect_details(struct table *table)
{
	const struct op_profile *profile = table->profile;
	size_t at = 0;

	table->details = op_calloc(profile->nr_traces, sizeof(*table->details));
	table->first_detail = op_calloc(table->rows.count + 1, sizeof(*table->first_detail));
	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_trace *trace = &profile->traces[i];
		const struct row *row = row_of(&table->rows, profile, trace);
		uint64_t address = profile->locations[trace->frames[0]].address;

		table->details[i] = (struct detail){ row - table->rows.items, address, trace };
		table->wide |= address > UINT32_MAX && is_listed(table, row);
	}
	qsort(table->details, profile->nr_traces, sizeof(*table->details), compare_details);
	for (size_t row = 0; row <= table->rows.count; row++) {
		while (at < profile->nr_traces && table->details[at].row < row)
			at++;
		table->first_detail[row] = at;
	}
}

static void title_if(struct table *table, bool shown, size_t width, const char *title)
{
	if (shown)
		op_cell(&table->cells, width, title);
}

static void print_titles(struct table *table)
{
	const struct settings *settings = table->settings;

	title_if(table, settings->options.show_address, OP_WIDTH_NUMBER, "vma");
	for (size_t i = 0; i < table->profile->nr_groups; i++) {
		title_if(table, true, OP_WIDTH_NUMBER, "samples");
		title_if(table, settings->graph.accumulated, WIDTH_ACCUMULATED, "cum. samples");
		title_if(table, true, OP_WIDTH_NUMBER, "%");
		title_if(table, settings->graph.accumulated, WIDTH_ACCUMULATED_PERCENT, "cum. %");
		title_if(table, table->old, WIDTH_CHANGE, "diff %");
		title_if(table, settings->inclusive, WIDTH_INCLUSIVE, "inclusive");
		title_if(table, settings->inclusive, OP_WIDTH_NUMBER, "%");
	}
	title_if(table, settings->options.debug_info, OP_WIDTH_LINE, "linenr info");
	title_if(table, table->has_images, OP_WIDTH_IMAGE, "image name");
	title_if(table, table->has_applications, OP_WIDTH_IMAGE, "app name");
	title_if(table, true, 0, "symbol name");
	op_end_row(&table->cells);
}

/* A count that is @gone is the old profile's, and has no share of the new. */
static void print_count(struct table *table, uint64_t count, uint64_t total, uint64_t *accumulated,
			bool gone)
{
	struct op_row *cells = &table->cells;

	*accumulated += gone ? 0 : count;
	op_count_cell(cells, OP_WIDTH_NUMBER, count);
	if (table->settings->graph.accumulated)
		op_count_cell(cells, WIDTH_ACCUMULATED, *accumulated);
	if (gone)
		op_cell(cells, OP_WIDTH_NUMBER, "---");
	else
		op_percent_cell(cells, OP_WIDTH_NUMBER, count, total);
	if (table->settings->graph.accumulated)
		op_percent_cell(cells, WIDTH_ACCUMULATED_PERCENT, *accumulated, total);
}

static void print_change(struct table *table, double percent)
{
	if (isinf(percent))
		op_cell(&table->cells, WIDTH_CHANGE, percent > 0 ? "+++" : "---");
	else
		op_cell(&table->cells, WIDTH_CHANGE, op_change_text(percent).text);
}

static void print_function(struct table *table, const struct row *row)
{
	const struct op_options *options = &table->settings->options;
	struct op_row *cells = &table->cells;

	if (options->show_address)
		op_address_cell(cells, row_address(row), table->wide);
	for (size_t i = 0; i < table->profile->nr_groups; i++) {
		uint64_t total = table->profile->groups[i].total;

		print_count(table, row->counts[i], total, &table->accumulated[i], row->old == row);
		if (table->old)
			print_change(table, change(row, i));
		if (table->settings->inclusive) {
			op_count_cell(cells, WIDTH_INCLUSIVE, row->inclusive[i]);
			op_percent_cell(cells, OP_WIDTH_NUMBER, row->inclusive[i], total);
		}
	}
	if (options->debug_info)
		op_line_cell(cells, op_function_line(row->profile, row->function),
			     options->long_filenames);
	if (table->has_images)
		op_cell(cells, OP_WIDTH_IMAGE, op_object_name(row->profile, row->object));
	if (table->has_applications)
		op_cell(cells, OP_WIDTH_IMAGE, op_object_name(row->profile, row->owner));
	op_cell(cells, 0, op_function_name(row->profile, row->function));
	op_end_row(cells);
}

static void print_address(struct table *table, const struct row *row, const struct detail *detail,
			  const uint64_t *counts, uint64_t *accumulated)
{
	const struct op_profile *profile = table->profile;
	bool global = table->settings->graph.global_percent;

	table->cells.padding = 2;
	op_address_cell(&table->cells, detail->address, table->wide);
	for (size_t i = 0; i < profile->nr_groups; i++) {
		print_count(table, counts[i], global ? profile->groups[i].total : row->counts[i],
			    &accumulated[i], false);
		if (table->settings->inclusive)
			table->cells.padding += WIDTH_INCLUSIVE + OP_WIDTH_NUMBER;
	}
	if (profile->options->debug_info)
		op_line_cell(&table->cells, op_location_line(profile, detail->trace->frames[0]),
			     profile->options->long_filenames);
	op_end_row(&table->cells);
}

static void print_details(struct table *table, const struct row *row)
{
	size_t nr_groups = table->profile->nr_groups, number = row - table->rows.items;
	const struct detail *end = table->details + table->first_detail[number + 1];
	uint64_t *counts = op_calloc(nr_groups, 2 * sizeof(*counts));

	for (const struct detail *at = table->details + table->first_detail[number]; at < end;
	     at++) {
		counts[at->trace->group] += at->trace->count;
		if (at + 1 < end && at[1].address == at->address)
			continue;
		print_address(table, row, at, counts, counts + nr_groups);
		memset(counts, 0, nr_groups * sizeof(*counts));
	}
	free(counts);
}

void print_symbols(FILE *out, const struct op_profile *profile, const struct op_profile *old,
		   const struct settings *settings)
{
	struct table table = { profile, old, settings, .cells.out = out };

	table.accumulated = op_calloc(profile->nr_groups, sizeof(*table.accumulated));
	choose_rows(&table);
	if (!table.nr_listed)
		op_warn("no sampled function passes --threshold, --include-symbols and --exclude-symbols.");
	if (settings->details)
		collect_details(&table);
	if (settings->inclusive && !profile->recording.session.run.depth)
		op_warn("this profile has no call stacks, so inclusive counts are the same as self counts: record with --callgraph.");
	for (size_t i = 0; settings->options.debug_info && i < table.nr_listed; i++) {
		op_progress("Reading debug information", i, table.nr_listed);
		op_function_line(table.listed[i]->profile, table.listed[i]->function);
	}
	op_progress_end();

	if (!settings->options.no_header) {
		op_print_header(out, profile, "");
		print_titles(&table);
	}
	for (size_t i = 0; i < table.nr_listed; i++) {
		print_function(&table, table.listed[i]);
		if (settings->details)
			print_details(&table, table.listed[i]);
	}
	free(table.accumulated);
	free(table.details);
	free(table.first_detail);
	free(table.listed);
	free_rows(&table.old_rows);
	free_rows(&table.rows);
}
