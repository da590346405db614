// SPDX-License-Identifier: GPL-2.0
/* opreport --lines: source lines by their own samples. Debug information is enough. */
#include <stdlib.h>

#include "base/progress.h"
#include "base/strings.h"
#include "report/layout.h"

struct table {
	struct op_layout *layout;
	/* The parent is the function's owner, the subject the function, and the detail a line. */
	struct op_aggregate rows;
	/* Distinct lines, and their texts, numbered alike. */
	struct op_line *lines;
	struct op_strings keys;
};

/* A new array that gives each location's line. */
static uint32_t *number_lines(struct table *table)
{
	const struct op_profile *profile = table->layout->profile;
	uint32_t *numbers = op_calloc(profile->nr_locations, sizeof(*numbers));
	size_t count = 0;

	for (size_t i = 0; i < profile->nr_locations; i++) {
		struct op_line line = { 0 };

		op_progress("Reading debug information", i, profile->nr_locations);
		if (op_function_is_listed(profile, profile->locations[i].function))
			line = op_location_line(profile, i);
		numbers[i] = op_strings_take(&table->keys,
					     op_format("%s:%u", line.file ?: "", line.number));
		if (numbers[i] == count)
			*op_append(table->lines, count) = line;
	}
	op_progress_end();
	return numbers;
}

static void add_traces(struct table *table)
{
	const struct op_profile *profile = table->layout->profile;
	uint32_t *line_of = number_lines(table);

	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_trace *trace = &profile->traces[i];
		uint32_t function = op_trace_function(profile, trace, 0);
		struct op_key key = { op_owner(profile, trace, profile->functions[function].object),
				      function, line_of[trace->frames[0]] };

		if (op_function_is_listed(profile, function))
			op_aggregate_add(&table->rows, key, trace, true);
	}
	free(line_of);
}

static int hottest_first(const void *context, uint32_t a, uint32_t b)
{
	const struct table *table = context;
	int result = op_compare(op_self(&table->rows, b)[0], op_self(&table->rows, a)[0]);

	return table->layout->options->reverse ? -result : result;
}

static void print_row(const struct table *table, uint32_t row)
{
	const struct op_key *key = &table->rows.items[row].key;
	struct op_layout *layout = table->layout;

	op_start_row(layout, key->subject);
	for (size_t i = 0; i < layout->columns.count; i++)
		op_share_cells(layout, op_self(&table->rows, row)[i], layout->columns.totals[i]);
	op_finish_row(layout, &(struct op_row_names){
				      key->subject, key->parent,
				      .name = op_function_name(layout->profile, key->subject),
				      .line = table->lines[key->detail] });
}

static void print_titles(struct op_layout *layout)
{
	op_print_header(layout->row.out, layout->profile, "");
	op_start_titles(layout);
	for (size_t i = 0; i < layout->columns.count; i++) {
		op_cell(&layout->row, OP_WIDTH_NUMBER, "samples");
		op_cell(&layout->row, OP_WIDTH_NUMBER, "%");
	}
	op_finish_titles(layout);
}

void op_print_lines(struct op_layout *layout)
{
	struct table table = { layout, .rows.columns = &layout->columns };
	uint32_t *rows = NULL;
	size_t count = 0;

	add_traces(&table);
	for (size_t i = 0; i < table.rows.count; i++) {
		if (op_meets_threshold(layout, op_self(&table.rows, i), layout->columns.totals))
			*op_append(rows, count) = i;
	}
	op_sort_numbers(rows, count, hottest_first, &table);
	if (!count)
		op_warn("no sampled line passes --threshold, --include-symbols and --exclude-symbols.");
	else if (table.keys.count == 1 && !table.lines[0].file)
		op_warn("no sample has a line: build with -g, or give the debug files with --root or --image-path.");
	if (!layout->profile->options->no_header)
		print_titles(layout);
	for (size_t i = 0; i < count; i++)
		print_row(&table, rows[i]);
	free(rows);
	free(table.lines);
	op_strings_free(&table.keys);
	op_aggregate_free(&table.rows);
}
