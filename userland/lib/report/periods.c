// SPDX-License-Identifier: GPL-2.0
#include "report/periods.h"

#include <stdlib.h>
#include <string.h>

#include "profile/periods.h"
#include "report/table.h"

#define WIDTH_PERIOD 18
#define WIDTH_COST 12
#define WIDTH_NAME 18

static void new_cell(struct op_row *row, size_t width, char *text)
{
	op_cell(row, width, text);
	free(text);
}

static bool is_time(const struct op_periods *periods)
{
	return periods->event->period_ns;
}

static void print_highest(const struct op_periods *periods, FILE *out)
{
	const struct op_period_row *row = &periods->rows[periods->highest];
	const struct op_usage *usage = &row->busiest;
	char *period = op_name_period(periods, row), *device = op_name_device(periods, row);
	char *function = op_name_top_function(periods, usage);

	if (usage->cost > 0)
		op_print_line(out, "",
			      op_format("Highest: %s%s%s, %.1f%s, with %.0f%% of that in %s",
					period, *device ? " on " : "", device,
					op_usage_rate(periods, usage), op_rate_unit(periods),
					100 * usage->top_cost / usage->cost, function));
	free(function);
	free(device);
	free(period);
}

static void print_titles(const struct op_periods *periods, const char *key, struct op_row *row)
{
	const char *rate = !is_time(periods)		      ? "a second" :
			   op_is_elapsed_time(periods->event) ? "thread %" :
								"CPU %";

	if (periods->period)
		op_cell(row, WIDTH_PERIOD, op_period_names[periods->period]);
	if (key)
		op_cell(row, WIDTH_NAME, key);
	op_cell(row, OP_WIDTH_NUMBER, "profiles");
	op_cell(row, WIDTH_COST, is_time(periods) ? "seconds" : "events");
	op_cell(row, OP_WIDTH_NUMBER, rate);
	op_cell(row, OP_WIDTH_NUMBER, "top %");
	op_cell(row, OP_WIDTH_IMAGE, "top function");
	if (periods->mixes_devices) {
		op_cell(row, WIDTH_NAME, "busiest device");
		op_cell(row, OP_WIDTH_NUMBER, rate);
		op_cell(row, 0, "its top function");
	}
	op_end_row(row);
}

static void print_row(const struct op_periods *periods, const struct op_period_row *period,
		      struct op_row *row)
{
	const struct op_usage *all = &period->all;

	if (periods->period)
		new_cell(row, WIDTH_PERIOD, op_name_period(periods, period));
	if (period->value)
		op_cell(row, WIDTH_NAME, period->value);
	op_count_cell(row, OP_WIDTH_NUMBER, all->nr_profiles);
	new_cell(row, WIDTH_COST,
		 is_time(periods) ? op_format("%.3f", all->cost / 1e9) :
				    op_format("%.0f", all->cost));
	new_cell(row, OP_WIDTH_NUMBER, op_format("%.2f", op_usage_rate(periods, all)));
	new_cell(row, OP_WIDTH_NUMBER,
		 op_format("%.1f", all->cost > 0 ? 100 * all->top_cost / all->cost : 0));
	new_cell(row, OP_WIDTH_IMAGE, op_name_top_function(periods, all));
	if (periods->mixes_devices) {
		new_cell(row, WIDTH_NAME, op_name_device(periods, period));
		new_cell(row, OP_WIDTH_NUMBER,
			 op_format("%.2f", op_usage_rate(periods, &period->busiest)));
		new_cell(row, 0, op_name_top_function(periods, &period->busiest));
	}
	op_end_row(row);
}

void op_print_periods(const struct op_profile *profile, FILE *out)
{
	const struct op_options *options = profile->options;
	struct op_row row = { .out = out };
	struct op_periods periods;
	double total = 0;

	op_add_up_periods(&periods, profile, options->period, options->label);
	if (!options->no_header) {
		op_print_event_header(out, profile, periods.event, true);
		if (options->period)
			print_highest(&periods, out);
		print_titles(&periods, options->label, &row);
	}
	for (size_t i = 0; i < periods.count; i++)
		total += periods.rows[i].all.cost;
	for (size_t i = 0; i < periods.count; i++) {
		if (100 * periods.rows[i].all.cost >= options->threshold * total)
			print_row(&periods, &periods.rows[i], &row);
	}
	op_periods_free(&periods);
}
