// SPDX-License-Identifier: GPL-2.0
#include "report/metrics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/layout.h"

/* A margin is left unsaid up to this part of the figure. */
#define TACIT_MARGIN 0.1

struct row {
	struct op_key key;
	struct op_figures figures;
};

struct op_figure op_metric_text(enum op_metric metric, const struct op_measure *measure)
{
	int places = metric == OP_METRIC_IPC ? 2 : !op_is_share_of_cycles(metric);
	struct op_figure figure = { "" };
	double unit = pow(10, places);

	if (measure->is_known && measure->margin <= TACIT_MARGIN * measure->value)
		snprintf(figure.text, sizeof(figure.text), "%.*f", places, measure->value);
	else if (measure->is_known)
		snprintf(figure.text, sizeof(figure.text), "%.*f+-%.*f", places, measure->value,
			 places, ceil(measure->margin * unit) / unit);
	return figure;
}

void op_print_metrics_header(FILE *out, const struct op_core_kind *kind, const char *prefix)
{
	op_print_line(out, prefix,
		      op_format("Metrics of the %s. Misses are in 1,000 instructions%s.",
				kind->title,
				kind->rows[OP_METRIC_BACK] ? ", and shares are of cycles" : ""));
	fprintf(out,
		"%sA figure is within 10%% unless it has a margin, and is blank if its samples are too few.\n",
		prefix);
}

void op_find_metrics_or_exit(struct op_metrics *metrics, const struct op_profile *profile)
{
	struct op_error error;

	if (op_find_metrics(metrics, profile, &error))
		op_die("%s", error.text);
}

static int hottest_first(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return op_compare(b->figures.samples, a->figures.samples) ?:
		       op_compare(a->key.subject, b->key.subject) ?:
		       op_compare(a->key.parent, b->key.parent);
}

static struct row *list_rows(const struct op_core_kind *kind, const struct op_aggregate *functions,
			     size_t *count)
{
	struct row *rows = op_calloc(functions->count + 1, sizeof(*rows));

	*count = 0;
	for (size_t i = 0; i < functions->count; i++) {
		struct row row = { functions->items[i].key,
				   op_work_out(kind, op_self(functions, i)) };

		if (row.figures.samples && op_percent(row.figures.samples, kind->total) >=
						   kind->profile->options->threshold)
			rows[(*count)++] = row;
	}
	qsort(rows, *count, sizeof(*rows), hottest_first);
	return rows;
}

static size_t column_width(enum op_metric metric, const struct row *rows, size_t count)
{
	size_t width = strlen(op_metric_names[metric].title);

	for (size_t i = 0; i < count; i++) {
		size_t length = strlen(op_metric_text(metric, &rows[i].figures.of[metric]).text);

		width = length > width ? length : width;
	}
	return width + 2;
}

static void print_row(struct op_layout *layout, const struct op_core_kind *kind,
		      const struct row *row, const size_t *widths)
{
	char *verdict = op_diagnose(kind, &row->figures);

	op_start_row(layout, row->key.subject);
	op_share_cells(layout, row->figures.samples, kind->total);
	op_for_each_metric(metric, kind)
		op_cell(&layout->row, widths[metric],
			op_metric_text(metric, &row->figures.of[metric]).text);
	op_finish_row(layout, &(struct op_row_names){ .function = row->key.subject,
						      .owner = row->key.parent });
	if (verdict)
		op_print_line(layout->row.out, "  ^ ", verdict);
}

static void print_kind(struct op_layout *layout, const struct op_core_kind *kind,
		       const struct op_aggregate *functions)
{
	size_t count, widths[OP_NR_METRICS];
	struct row *rows = list_rows(kind, functions, &count);

	op_for_each_metric(metric, kind)
		widths[metric] = column_width(metric, rows, count);
	if (!layout->profile->options->no_header) {
		op_print_metrics_header(layout->row.out, kind, "");
		op_start_titles(layout);
		op_cell(&layout->row, OP_WIDTH_NUMBER, "samples");
		op_cell(&layout->row, OP_WIDTH_NUMBER, "%");
		op_for_each_metric(metric, kind)
			op_cell(&layout->row, widths[metric], op_metric_names[metric].title);
		op_finish_titles(layout);
	}
	for (size_t i = 0; i < count; i++)
		print_row(layout, kind, &rows[i], widths);
	free(rows);
}

void op_print_metrics(const struct op_profile *profile, const struct op_metrics *metrics, FILE *out)
{
	const struct op_graph_options options = { .view = OP_VIEW_LINES };
	struct op_layout layout;
	struct op_aggregate functions = { .columns = &layout.columns };

	op_layout_init(&layout, profile, &options, out);
	op_for_each_trace(trace, profile) {
		uint32_t function = op_trace_function(profile, trace, 0);
		uint32_t owner = op_owner(profile, trace, profile->functions[function].object);

		if (op_function_is_listed(profile, function))
			op_aggregate_add(&functions, (struct op_key){ owner, function, 0 }, trace,
					 true);
	}
	op_for_each_kind(kind, metrics) {
		if (kind > metrics->kinds)
			putc('\n', out);
		print_kind(&layout, kind, &functions);
	}
	op_aggregate_free(&functions);
	op_columns_free(&layout.columns);
}
