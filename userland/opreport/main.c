// SPDX-License-Identifier: GPL-2.0
/* opreport: where the samples fell, by image, function, line or stack. */
#include "opreport.h"
#include "page/page.h"
#include "report/metrics.h"
#include "report/periods.h"
#include "report/tasks.h"
#include "report/timeline.h"
#include "report/waits.h"

static void write_metrics(const struct op_profile *profile, const char *output)
{
	struct op_metrics metrics;
	FILE *out;

	op_find_metrics_or_exit(&metrics, profile);
	out = op_open_output(output);
	op_print_metrics(profile, &metrics, out);
	op_close_output(out, output);
	op_metrics_free(&metrics);
}

/* @old is NULL unless two profiles are compared. */
static void write_report(const struct op_profile *profile, const struct op_profile *old,
			 const struct settings *settings)
{
	FILE *out;

	if (old && old->nr_groups != profile->nr_groups)
		op_die("the old profile has %zu sets of columns and the new one %zu: choose with event: or the like, or add up with --merge",
		       old->nr_groups, profile->nr_groups);
	out = op_open_output(settings->output);
	if (settings->xml)
		op_export_xml(profile, settings->details, settings->graphs, out);
	else if (settings->slices)
		op_print_timeline(profile, settings->slices, out);
	else if (settings->marks)
		op_print_marks(profile, out);
	else if (settings->periods)
		op_print_periods(profile, out);
	else if (settings->waits)
		op_print_waits(profile, out);
	else if (settings->tasks)
		op_print_tasks(profile, out);
	else if (settings->exports && settings->format == OP_EXPORT_HTML)
		op_write_page(profile, out);
	else if (settings->exports)
		op_export(profile, settings->format, out);
	else if (settings->graphs || settings->lines)
		op_print_graph(profile, &settings->graph, out);
	else if (settings->symbols)
		print_symbols(out, profile, old, settings);
	else
		print_summary(out, profile, settings);
	op_close_output(out, settings->output);
}

int main(int argc, char **argv)
{
	static struct settings settings;
	static struct op_profile profile, old;
	const struct op_request *request = &settings.options.request;
	int status = 0;

	parse_settings(&settings, argc, argv);
	if (settings.watch_seconds > 0) {
		watch(&settings);
		return 0;
	}
	if (request->is_diff)
		op_profile_load_or_exit(&old, &settings.options, &request->old);
	op_profile_load_or_exit(&profile, &settings.options, &request->new);
	if (settings.compares_costs)
		status = compare_costs(&old, &profile, &settings);
	else if (settings.metrics)
		write_metrics(&profile, settings.output);
	else
		write_report(&profile, request->is_diff ? &old : NULL, &settings);
	if (request->is_diff)
		op_profile_finish(&old);
	op_profile_finish(&profile);
	return status;
}
