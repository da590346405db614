// SPDX-License-Identifier: GPL-2.0
#include "report/diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/table.h"

#define WIDTH_PERCENT 9
#define WIDTH_VERDICT 10
#define INDENT 2

struct table {
	const struct op_comparison *comparison;
	const struct op_changes *changes;
	struct op_row row;
	/* Of a column of costs. */
	size_t width;
	bool shows_image;
};

static struct op_figure cost_text(const struct table *table, double amount, bool with_sign)
{
	bool in_time = table->comparison->in_time;
	struct op_figure figure;

	snprintf(figure.text, sizeof(figure.text), with_sign && fabs(amount) > 0 ? "%+.*f" : "%.*f",
		 in_time ? 2 : 0, in_time ? amount / 1e6 : amount);
	return figure;
}

static struct op_figure percent_text(const struct op_change *change)
{
	struct op_figure figure = { "new" };

	if (change->costs[OP_OLD].samples)
		snprintf(figure.text, sizeof(figure.text), "%+.1f%%",
			 100 * op_growth(change) / change->costs[OP_OLD].amount);
	return figure;
}

static void print_runs(FILE *out, const struct op_comparison *comparison)
{
	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		const struct op_runs *runs = &comparison->runs[side];

		fprintf(out, "%s: %.0f profile%s, %.1f s", side == OP_OLD ? "Old" : " New",
			runs->count, runs->count > 1 ? "s" : "", runs->seconds);
		if (runs->nr_devices)
			fprintf(out, ", %zu devices", runs->nr_devices);
		putc('.', out);
	}
	fprintf(out, "%s%s\n", comparison->per == OP_PER_SECOND ? " Idle time is left out." : "",
		op_has_spread(comparison) ? " Noise covers their spread." : "");
}

static void print_total(const struct table *table)
{
	const struct op_comparison *comparison = table->comparison;
	const struct op_change *total = &comparison->total;
	char *unit = op_printable(comparison->in_time ? "Milliseconds" :
							comparison->events[OP_NEW]->name);

	if (comparison->per)
		print_runs(table->row.out, comparison);
	fprintf(table->row.out, "%s %s%s: old %s, new %s, change %s (%s), noise %s: %s\n", unit,
		comparison->per ? "per " : "in all", op_per_names[comparison->per] ?: "",
		cost_text(table, total->costs[OP_OLD].amount, false).text,
		cost_text(table, total->costs[OP_NEW].amount, false).text,
		cost_text(table, op_growth(total), true).text, percent_text(total).text,
		cost_text(table, total->noise, false).text, op_verdict(total));
	free(unit);
}

static void print_titles(struct table *table)
{
	enum op_diff_view view = table->changes->view;
	struct op_row *row = &table->row;

	op_cell(row, table->width, "old");
	op_cell(row, table->width, "new");
	op_cell(row, table->width, "change");
	op_cell(row, WIDTH_PERCENT, "%");
	op_cell(row, table->width, "noise");
	op_cell(row, WIDTH_VERDICT, "verdict");
	if (table->shows_image)
		op_cell(row, OP_WIDTH_IMAGE, "image name");
	op_cell(row, 0,
		view == OP_DIFF_IMAGES	 ? "image name" :
		view == OP_DIFF_PROGRAMS ? "app name" :
					   "symbol name");
	op_end_row(row);
}

static void print_change(struct table *table, const struct op_change *change, size_t depth)
{
	const char *image = op_change_image(table->comparison, change);
	char *name = op_format("%*s%s", (int)depth * INDENT, "",
			       op_change_function(table->comparison, change) ?: image);
	struct op_row *row = &table->row;

	op_cell(row, table->width, cost_text(table, change->costs[OP_OLD].amount, false).text);
	op_cell(row, table->width, cost_text(table, change->costs[OP_NEW].amount, false).text);
	op_cell(row, table->width, cost_text(table, op_growth(change), true).text);
	op_cell(row, WIDTH_PERCENT, percent_text(change).text);
	op_cell(row, table->width, cost_text(table, change->noise, false).text);
	op_cell(row, WIDTH_VERDICT, op_verdict(change));
	if (table->shows_image)
		op_cell(row, OP_WIDTH_IMAGE, image ?: "");
	op_cell(row, 0, name);
	op_end_row(row);
	free(name);
}

/* A new array. A path stays if a change below it does, as changes may cancel out. */
static bool *choose_rows(struct table *table, double threshold)
{
	const struct op_changes *changes = table->changes;
	bool *shown = op_calloc(changes->count, sizeof(*shown));
	uint32_t image = OP_NOT_FOUND;

	/* An item comes after its parent. */
	for (size_t i = changes->count; i--;) {
		const struct op_change *change = &changes->items[i];

		shown[i] |= fabs(op_growth_share(table->comparison, change)) >= threshold;
		if (shown[i] && change->parent != OP_NOT_FOUND)
			shown[change->parent] = true;
		shown[i] &= change->listed;
		if (!shown[i] || change->name == OP_NOT_FOUND || change->image == OP_NOT_FOUND)
			continue;
		table->shows_image |= (image != OP_NOT_FOUND && change->image != image) ||
				      table->comparison->pairing.images[change->image].is_whole;
		image = change->image;
	}
	return shown;
}

void op_print_changes(FILE *out, const struct op_comparison *comparison,
		      const struct op_changes *changes)
{
	const struct op_options *options = comparison->pairing.profiles[OP_NEW]->options;
	const struct op_cost *totals = comparison->total.costs;
	struct table table = { comparison, changes, .row.out = out };
	bool *shown = choose_rows(&table, options->threshold);

	table.width =
		strlen(cost_text(&table, fmax(totals[OP_OLD].amount, totals[OP_NEW].amount), true)
			       .text) +
		1;
	if (table.width < OP_WIDTH_NUMBER)
		table.width = OP_WIDTH_NUMBER;
	if (!options->no_header) {
		print_total(&table);
		print_titles(&table);
	}
	for (size_t i = 0; i < changes->count; i++) {
		const struct op_change *change = &changes->items[changes->order[i]];
		size_t depth = 0;

		if (!shown[changes->order[i]])
			continue;
		for (uint32_t above = change->parent; above != OP_NOT_FOUND;
		     above = changes->items[above].parent)
			depth += shown[above];
		print_change(&table, change, depth);
	}
	free(shown);
}
