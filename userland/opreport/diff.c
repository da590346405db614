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

struct gate {
	const struct op_comparison *comparison;
	double limit;
	/* More than one row's, as every row that is judged is another chance to fail by accident. */
	double deviations;
	size_t nr_failures;
	size_t nr_doubts;
};

static char *describe(const struct op_comparison *comparison, const struct op_change *change)
{
	const char *function = op_change_function(comparison, change);

	return function ? op_format("%s in %s", function, op_change_image(comparison, change)) :
			  op_strdup("the total");
}

static void judge(struct gate *gate, const struct op_change *change)
{
	double share = op_growth_share(gate->comparison, change);
	char *what;

	if (share <= gate->limit || op_growth(change) <= change->noise)
		return;
	what = describe(gate->comparison, change);
	if (op_growth(change) <= op_noise(gate->comparison, change, gate->deviations)) {
		if (gate->nr_doubts++ < MAX_NAMED)
			op_warn("%s may have grown by %.1f%% of the old total, but among so many rows chance could explain that. Take more samples to tell.",
				what, share);
	} else if (gate->nr_failures++ < MAX_NAMED) {
		op_print_line(stderr, "opreport: ",
			      op_format("%s grew by %.1f%% of the old total, and the limit is %g%%",
					what, share, gate->limit));
	}
	free(what);
}

/* By the total and by functions' own costs, whichever view was printed. */
static bool passes(struct op_comparison *comparison, double limit)
{
	struct gate gate = { comparison, .limit = limit };
	struct op_changes changes;
	size_t nr_judged = 1;
	double noise;

	op_find_changes(&changes, comparison, OP_DIFF_FUNCTIONS);
	for (size_t i = 0; i < changes.count; i++)
		nr_judged += changes.items[i].listed;
	gate.deviations = op_deviations_for(nr_judged);
	judge(&gate, &comparison->total);
	for (size_t i = 0; i < changes.count; i++) {
		if (changes.items[changes.order[i]].listed)
			judge(&gate, &changes.items[changes.order[i]]);
	}
	op_changes_free(&changes);
	noise = 100 * op_noise(comparison, &comparison->total, gate.deviations) /
		comparison->total.costs[OP_OLD].amount;
	if (!gate.nr_failures && limit > 0 && noise > limit)
		op_warn("noise could hide a growth of %.1f%%, which is above the limit. %s", noise,
			op_has_spread(comparison) ?
				"Take more runs, or steadier ones." :
				"Take more samples: lower the count, or run for longer.");
	return !gate.nr_failures;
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
