// SPDX-License-Identifier: GPL-2.0
/* opreport --diff, and the gate that --fail-above makes of it. */
#include <stdlib.h>

#include "opreport.h"
#include "page/page.h"
#include "report/diff.h"

#define STATUS_GREW 3
#define MAX_NAMED 5

static void write_changes(struct op_comparison *comparison, const struct settings *settings)
{
	bool is_folded = settings->exports && settings->format == OP_EXPORT_FOLDED;
	bool is_page = settings->exports && settings->format == OP_EXPORT_HTML;
	FILE *out = op_open_output(settings->output);
	struct op_changes changes;

	op_find_changes(&changes, comparison,
			is_folded || is_page ? OP_DIFF_STACKS : settings->diff_view);
	if (is_folded)
		op_export_changes_folded(comparison, &changes, out);
	else if (is_page)
		op_write_changes_page(comparison, &changes, out);
	else if (settings->exports)
		op_export_changes_json(comparison, &changes, out);
	else
		op_print_changes(out, comparison, &changes);
	op_close_output(out, settings->output);
	op_changes_free(&changes);
}

static void name_failure(const struct op_comparison *comparison, const struct op_change *change,
			 double limit)
{
	const char *function = op_change_function(comparison, change);
	char *what = function ?
			     op_format("%s in %s", function, op_change_image(comparison, change)) :
			     op_strdup("the total");
	char *printable = op_printable(what);

	fprintf(stderr, "opreport: %s grew by %.1f%% of the old total, and the limit is %g%%\n",
		printable, op_growth_share(comparison, change), limit);
	free(printable);
	free(what);
}

/* By functions' own costs, whichever view was printed. */
static bool passes(struct op_comparison *comparison, double limit)
{
	size_t nr_failures = op_grew_above(comparison, &comparison->total, limit);
	double noise = 100 * comparison->total.noise / comparison->total.costs[OP_OLD].amount;
	struct op_changes changes;

	if (nr_failures)
		name_failure(comparison, &comparison->total, limit);
	op_find_changes(&changes, comparison, OP_DIFF_FUNCTIONS);
	for (size_t i = 0; i < changes.count; i++) {
		const struct op_change *change = &changes.items[changes.order[i]];

		if (change->listed && op_grew_above(comparison, change, limit) &&
		    nr_failures++ < MAX_NAMED)
			name_failure(comparison, change, limit);
	}
	op_changes_free(&changes);
	if (!nr_failures && limit > 0 && noise > limit)
		op_warn("noise could hide a growth of %.1f%%, which is above the limit. Take more samples: lower the count, or run for longer.",
			noise);
	return !nr_failures;
}

int compare_costs(const struct op_profile *old, const struct op_profile *new,
		  const struct settings *settings)
{
	struct op_comparison comparison;
	struct op_error error;
	int status;

	if (op_comparison_init(&comparison, old, new, &error))
		op_die("%s", error.text);
	write_changes(&comparison, settings);
	status =
		!settings->has_limit || passes(&comparison, settings->fail_above) ? 0 : STATUS_GREW;
	op_comparison_free(&comparison);
	return status;
}
