// SPDX-License-Identifier: GPL-2.0
/* A block for each function, between its callers and its callees: opreport -c and opstack. */
#include <stdlib.h>
#include <string.h>

#include "profile/own_code.h"
#include "report/layout.h"

#define RULE_WIDTH 79
#define INDENT "  "
#define WIDTH_RUNNING_COUNT 14
#define WIDTH_RUNNING_SHARE 11

struct report {
	struct op_layout *layout;
	enum op_graph_view view;
	struct op_graph graph;
	/* By function: whether --callers or --callees names it. */
	bool *named;
	/* For --callers -g. The parent is an arc to such a function, and the subject a line's number. */
	struct op_aggregate calls;
	struct op_families calls_of;
	struct op_strings line_keys;
	struct op_line *lines;
	/* For --accumulated, by column: over the blocks so far, and within one list. */
	uint64_t *running;
	uint64_t *running_in_list;
};

/* One indented row. */
struct neighbour {
	uint32_t node;
	const uint64_t *samples;
	bool is_self;
	/* Unless its file is NULL: the row is for the calls from this line alone. */
	struct op_line call;
};

static void print_rule(const struct report *report)
{
	for (int i = 0; i < RULE_WIDTH; i++)
		putc('-', report->layout->row.out);
	putc('\n', report->layout->row.out);
}

static void print_column_titles(const struct report *report)
{
	struct op_row *row = &report->layout->row;
	bool accumulated = report->layout->options->accumulated;

	op_cell(row, OP_WIDTH_NUMBER, report->view == OP_VIEW_OPSTACK ? "self" : "samples");
	if (accumulated)
		op_cell(row, WIDTH_RUNNING_COUNT, "cum. samples");
	op_cell(row, OP_WIDTH_NUMBER, "%");
	if (accumulated)
		op_cell(row, WIDTH_RUNNING_SHARE, "cum. %");
	if (report->view == OP_VIEW_OPSTACK) {
		op_cell(row, OP_WIDTH_NUMBER, "child");
		op_cell(row, OP_WIDTH_NUMBER, "%");
	}
}

static void print_titles(const struct report *report)
{
	struct op_layout *layout = report->layout;

	if (!layout->profile->options->no_header) {
		if (report->view == OP_VIEW_OPSTACK)
			fputs(INDENT, layout->row.out);
		else
			op_print_header(layout->row.out, layout->profile, "");
		op_start_titles(layout);
		for (size_t i = 0; i < layout->columns.count; i++)
			print_column_titles(report);
		op_finish_titles(layout);
	}
	if (report->view != OP_VIEW_OPSTACK)
		print_rule(report);
}

static void print_row(const struct report *report, const struct neighbour *row,
		      const uint64_t *totals, uint64_t *running)
{
	const struct op_aggregate *nodes = &report->graph.nodes;
	const struct op_key *key = &nodes->items[row->node].key;
	struct op_layout *layout = report->layout;
	bool accumulated = layout->options->accumulated;

	op_start_row(layout, key->subject);
	for (size_t i = 0; i < layout->columns.count; i++) {
		running[i] += row->samples[i];
		op_count_cell(&layout->row, OP_WIDTH_NUMBER, row->samples[i]);
		if (accumulated)
			op_count_cell(&layout->row, WIDTH_RUNNING_COUNT, running[i]);
		op_percent_cell(&layout->row, OP_WIDTH_NUMBER, row->samples[i], totals[i]);
		if (accumulated)
			op_percent_cell(&layout->row, WIDTH_RUNNING_SHARE, running[i], totals[i]);
		if (report->view == OP_VIEW_OPSTACK)
			op_share_cells(layout, op_inclusive(nodes, row->node)[i] - row->samples[i],
				       totals[i]);
	}
	op_finish_row(
		layout,
		&(struct op_row_names){
			key->subject, key->detail,
			row->call.file ? op_function_name(layout->profile, key->subject) : NULL,
			row->call, .suffix = row->is_self ? " [self]" : NULL });
}

static uint32_t node_at(const struct report *report, const struct op_trace *trace,
			uint32_t location)
{
	const struct op_profile *profile = report->layout->profile;
	uint32_t function = profile->locations[location].function;

	return op_aggregate_find(
		&report->graph.nodes,
		(struct op_key){ 0, function,
				 op_owner(profile, trace, profile->functions[function].object) });
}

static void add_call(struct report *report, const struct op_trace *trace, uint32_t caller,
		     uint32_t callee, struct op_line line)
{
	struct op_key arc = { node_at(report, trace, caller), node_at(report, trace, callee), 0 };
	size_t count = report->line_keys.count;
	const struct op_key key = { op_aggregate_find(&report->graph.arcs, arc),
				    op_strings_take(
					    &report->line_keys,
					    op_format("%s:%u", line.file ?: "", line.number)),
				    0 };

	if (key.subject == count)
		*op_append(report->lines, count) = line;
	op_aggregate_add(&report->calls, key, trace, false);
}

static void count_calls(struct report *report)
{
	const struct op_profile *profile = report->layout->profile;
	struct op_inlines inlines;
	struct op_call_path path;

	op_inlines_init(&inlines, profile);
	report->calls.columns = &report->layout->columns;
	op_for_each_trace(trace, profile) {
		op_path_of(profile, trace, &path);
		for (size_t i = 1; i < path.length; i++) {
			if (report->named[profile->locations[path.locations[i - 1]].function])
				add_call(report, trace, path.locations[i], path.locations[i - 1],
					 op_call_line(&inlines, path.locations[i]));
		}
	}
	op_list_families(&report->calls_of, &report->calls, report->graph.arcs.count, false);
	op_inlines_free(&inlines);
}

/* A row for each line of each caller. The caller frees the list. */
static struct neighbour *list_calls(const struct report *report, uint32_t node, size_t *count)
{
	size_t nr_arcs, nr_calls;
	const uint32_t *arcs = op_family(&report->graph.callers, node, &nr_arcs);
	struct neighbour *list = NULL;

	*count = 0;
	for (size_t i = 0; i < nr_arcs; i++) {
		const uint32_t *calls = op_family(&report->calls_of, arcs[i], &nr_calls);

		for (size_t j = 0; j < nr_calls; j++)
			*op_append(list, *count) = (struct neighbour){
				report->graph.arcs.items[arcs[i]].key.parent,
				op_inclusive(&report->calls, calls[j]),
				.call = report->lines[report->calls.items[calls[j]].key.subject],
			};
	}
	return list;
}

/* With the most samples first. The caller frees the list. */
static struct neighbour *list_neighbours(const struct report *report, uint32_t node, bool callers,
					 size_t *count)
{
	const struct op_graph *graph = &report->graph;
	const uint32_t *arcs = op_family(callers ? &graph->callers : &graph->callees, node, count);
	struct neighbour *list = op_calloc(*count + 1, sizeof(*list));
	struct neighbour self = { node, op_self(&graph->nodes, node), .is_self = true };
	size_t at;

	for (size_t i = 0; i < *count; i++) {
		const struct op_key *arc = &graph->arcs.items[arcs[i]].key;

		list[i].node = callers ? arc->parent : arc->subject;
		list[i].samples = op_inclusive(&graph->arcs, arcs[i]);
	}
	if (callers || report->view == OP_VIEW_OPSTACK)
		return list;
	for (at = (*count)++; at && list[at - 1].samples[0] < self.samples[0]; at--)
		list[at] = list[at - 1];
	list[at] = self;
	return list;
}

/* What the rows of a list are percentages of. The caller frees it. */
static uint64_t *list_totals(const struct report *report, uint32_t node,
			     const struct neighbour *list, size_t count)
{
	const struct op_layout *layout = report->layout;
	uint64_t *totals = op_calloc(layout->columns.count, sizeof(*totals));

	for (size_t column = 0; column < layout->columns.count; column++) {
		if (layout->options->global_percent || report->view == OP_VIEW_OPSTACK) {
			totals[column] = layout->columns.totals[column];
		} else if (report->view != OP_VIEW_BLOCKS) {
			totals[column] = op_inclusive(&report->graph.nodes, node)[column];
		} else {
			for (size_t i = 0; i < count; i++)
				totals[column] += list[i].samples[column];
		}
	}
	return totals;
}

static void print_neighbours(const struct report *report, uint32_t node, bool callers)
{
	bool ascending = callers && report->view != OP_VIEW_CALLERS_OF;
	struct op_layout *layout = report->layout;
	size_t count;
	struct neighbour *list = report->lines ? list_calls(report, node, &count) :
						 list_neighbours(report, node, callers, &count);
	uint64_t *totals = list_totals(report, node, list, count);

	memset(report->running_in_list, 0, layout->columns.count * sizeof(uint64_t));
	for (size_t i = 0; i < count; i++) {
		struct neighbour row = list[ascending ? count - 1 - i : i];

		if (!row.is_self && !op_is_hot(layout->profile, row.samples, totals))
			continue;
		if (report->view == OP_VIEW_OPSTACK)
			row.samples = op_self(&report->graph.nodes, row.node);
		fputs(INDENT, layout->row.out);
		print_row(report, &row, totals, report->running_in_list);
	}
	free(totals);
	free(list);
}

static void print_block(const struct report *report, uint32_t node)
{
	const struct op_aggregate *nodes = &report->graph.nodes;
	bool is_half = report->layout->options->function;
	struct neighbour row = { node, is_half ? op_inclusive(nodes, node) : op_self(nodes, node),
				 .is_self = false };

	if (!is_half)
		print_neighbours(report, node, true);
	print_row(report, &row, report->layout->columns.totals, report->running);
	print_neighbours(report, node, report->view == OP_VIEW_CALLERS_OF);
	print_rule(report);
}

static int compare_by(const struct op_graph *graph, enum op_graph_order order, uint32_t a,
		      uint32_t b)
{
	const struct op_profile *profile = graph->profile;
	const struct op_key *x = &graph->nodes.items[a].key, *y = &graph->nodes.items[b].key;
	const struct op_function *f = &profile->functions[x->subject];
	const struct op_function *g = &profile->functions[y->subject];
	struct op_line first, second;

	switch (order) {
	case OP_ORDER_SELF:
		return op_compare(op_self(&graph->nodes, b)[0], op_self(&graph->nodes, a)[0]);
	case OP_ORDER_INCLUSIVE:
		return op_compare(op_inclusive(&graph->nodes, b)[0],
				  op_inclusive(&graph->nodes, a)[0]);
	case OP_ORDER_SYMBOL:
		return strcmp(op_function_name(profile, x->subject),
			      op_function_name(profile, y->subject));
	case OP_ORDER_IMAGE:
		return strcmp(op_object_name(profile, f->object),
			      op_object_name(profile, g->object));
	case OP_ORDER_APPLICATION:
		return strcmp(op_object_name(profile, x->detail),
			      op_object_name(profile, y->detail));
	case OP_ORDER_LINE:
		first = op_function_line(profile, x->subject);
		second = op_function_line(profile, y->subject);
		return strcmp(first.file ?: "", second.file ?: "") ?:
			       op_compare(first.number, second.number);
	case OP_ORDER_ADDRESS:
		return op_compare(op_function_address(profile, x->subject),
				  op_function_address(profile, y->subject));
	}
	return 0;
}

static int compare_nodes(const void *context, uint32_t a, uint32_t b)
{
	static const enum op_graph_order ties[] = { OP_ORDER_SELF, OP_ORDER_INCLUSIVE,
						    OP_ORDER_IMAGE, OP_ORDER_APPLICATION,
						    OP_ORDER_SYMBOL };
	const struct report *report = context;
	const struct op_graph_options *options = report->layout->options;
	int result = compare_by(&report->graph, options->order, a, b);

	for (size_t i = 0; !result && i < ARRAY_SIZE(ties); i++)
		result = compare_by(&report->graph, ties[i], a, b);
	return options->reverse ? -result : result;
}

/* The threshold goes by inclusive samples, so that a hot function's callers keep their blocks. */
static bool has_block(const struct report *report, uint32_t node)
{
	const struct op_layout *layout = report->layout;
	uint32_t function = op_node_function(&report->graph, node);

	if (layout->options->function)
		return report->named[function];
	return op_function_is_listed(layout->profile, function) &&
	       op_is_hot(layout->profile, op_inclusive(&report->graph.nodes, node), NULL);
}

void op_print_blocks(struct op_layout *layout)
{
	struct report report = { .layout = layout, .view = layout->options->view };
	struct op_words names = { 0 };
	uint32_t *nodes = NULL;
	size_t count = 0;

	if (layout->options->function)
		op_words_add(&names, layout->options->function);
	report.named = op_match_functions(layout->profile, &names);
	op_words_free(&names);
	op_graph_build(&report.graph, &layout->columns, OP_GRAPH_BY_OWNER);
	for (size_t i = 0; i < report.graph.nodes.count; i++) {
		if (has_block(&report, i))
			*op_append(nodes, count) = i;
	}
	if (!count && layout->options->function)
		op_die("no stack holds a function called \"%s\"; opreport -l --sort=inclusive lists those that do, and --tree shows inlined ones",
		       layout->options->function);
	op_sort_numbers(nodes, count, compare_nodes, &report);
	if (report.view == OP_VIEW_CALLERS_OF && layout->profile->options->debug_info)
		count_calls(&report);

	report.running = op_calloc(layout->columns.count, 2 * sizeof(uint64_t));
	report.running_in_list = report.running + layout->columns.count;
	print_titles(&report);
	for (size_t i = 0; i < count; i++)
		print_block(&report, nodes[i]);
	free(report.running);
	free(report.named);
	free(report.lines);
	op_strings_free(&report.line_keys);
	op_families_free(&report.calls_of);
	op_aggregate_free(&report.calls);
	free(nodes);
	op_graph_free(&report.graph);
}
