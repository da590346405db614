// SPDX-License-Identifier: GPL-2.0
/* opreport --lines: source lines by their samples. Debug information is enough. */
#include <stdlib.h>
#include <string.h>

#include "base/progress.h"
#include "base/strings.h"
#include "profile/own_code.h"
#include "report/layout.h"

struct table {
	struct op_layout *layout;
	/* A line counts what it calls too. Otherwise its inclusive samples are its own. */
	bool has_calls;
	/* The parent is the function's owner, the subject the function, and the detail a line. */
	struct op_aggregate rows;
	/* Distinct lines, and their texts, numbered alike. */
	struct op_line *lines;
	struct op_strings keys;
};

static uint32_t number_line(struct table *table, struct op_line line)
{
	size_t count = table->keys.count;
	uint32_t number =
		op_strings_take(&table->keys, op_format("%s:%u", line.file ?: "", line.number));

	if (number == count)
		*op_append(table->lines, count) = line;
	return number;
}

/* A new array that gives the number of each leaf's line. */
static uint32_t *number_leaves(struct table *table)
{
	const struct op_profile *profile = table->layout->profile;
	uint32_t *numbers = op_calloc(profile->nr_locations, sizeof(*numbers));

	memset(numbers, 0xff, profile->nr_locations * sizeof(*numbers));
	for (size_t i = 0; i < profile->nr_traces; i++) {
		uint32_t leaf = profile->traces[i].frames[0];
		struct op_line line = { 0 };

		if (numbers[leaf] != OP_NOT_FOUND)
			continue;
		op_progress("Reading debug information", i, profile->nr_traces);
		if (op_function_is_listed(profile, profile->locations[leaf].function))
			line = op_location_line(profile, leaf);
		numbers[leaf] = number_line(table, line);
	}
	op_progress_end();
	return numbers;
}

static void add_line(struct table *table, const struct op_trace *trace, uint32_t function,
		     uint32_t line, bool is_leaf)
{
	const struct op_profile *profile = table->layout->profile;
	const struct op_key key = { op_owner(profile, trace, profile->functions[function].object),
				    function, line };

	if (op_function_is_listed(profile, function))
		op_aggregate_add(&table->rows, key, trace, is_leaf);
}

/* Counts @trace for each line that it passes through, those of inlined calls too. */
static void add_calls(struct table *table, struct op_inlines *inlines, const struct op_trace *trace)
{
	for (size_t frame = 0; frame < trace->nr_frames; frame++) {
		const struct op_chain *chain = op_chain_at(inlines, trace->frames[frame]);

		for (size_t i = 0; i < chain->length; i++) {
			if (chain->links[i].line.file)
				add_line(table, trace,
					 op_trace_function(inlines->profile, trace, frame),
					 number_line(table, chain->links[i].line), false);
		}
	}
}

static void add_traces(struct table *table)
{
	const struct op_profile *profile = table->layout->profile;
	uint32_t *line_of = number_leaves(table);
	struct op_inlines inlines;

	op_inlines_init(&inlines, profile);
	op_for_each_trace(trace, profile) {
		struct op_own_line own = { 0 };

		/* Every wait ends in the kernel, which says nothing of what the program waits for. */
		if (op_trace_context(profile, trace)->state != OP_STATE_RUNNING &&
		    op_next_own_line(&inlines, trace, &own))
			add_line(table, trace, own.function, number_line(table, own.link->line),
				 true);
		else
			add_line(table, trace, op_trace_function(profile, trace, 0),
				 line_of[trace->frames[0]], true);
		if (table->has_calls)
			add_calls(table, &inlines, trace);
	}
	op_inlines_free(&inlines);
	free(line_of);
}

static int hottest_first(const void *context, uint32_t a, uint32_t b)
{
	const struct table *table = context;
	int result = op_compare(op_inclusive(&table->rows, b)[0], op_inclusive(&table->rows, a)[0]);

	return table->layout->options->reverse ? -result : result;
}

static void print_row(const struct table *table, uint32_t row)
{
	const struct op_key *key = &table->rows.items[row].key;
	struct op_layout *layout = table->layout;

	op_start_row(layout, key->subject);
	for (size_t i = 0; i < layout->columns.count; i++) {
		op_share_cells(layout, op_inclusive(&table->rows, row)[i],
			       layout->columns.totals[i]);
		if (table->has_calls)
			op_share_cells(layout, op_self(&table->rows, row)[i],
				       layout->columns.totals[i]);
	}
	op_finish_row(layout, &(struct op_row_names){
				      key->subject, key->parent,
				      .name = op_function_name(layout->profile, key->subject),
				      .line = table->lines[key->detail] });
}

void op_print_lines(struct op_layout *layout)
{
	struct table table = { layout, layout->options->order == OP_ORDER_INCLUSIVE,
			       .rows.columns = &layout->columns };
	uint32_t *rows = NULL;
	size_t count = 0;

	add_traces(&table);
	for (size_t i = 0; i < table.rows.count; i++) {
		if (op_is_hot(layout->profile, op_inclusive(&table.rows, i), NULL))
			*op_append(rows, count) = i;
	}
	op_sort_numbers(rows, count, hottest_first, &table);
	if (!count)
		op_warn("no sampled line passes --threshold, --include-symbols and --exclude-symbols.");
	else if (table.keys.count == 1 && !table.lines[0].file)
		op_warn("no sample has a line: build with -g, or give the debug files with --root or --image-path.");
	op_print_titles(layout, table.has_calls);
	for (size_t i = 0; i < count; i++)
		print_row(&table, rows[i]);
	free(rows);
	free(table.lines);
	op_strings_free(&table.keys);
	op_aggregate_free(&table.rows);
}
