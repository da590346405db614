// SPDX-License-Identifier: GPL-2.0
#include "print.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/json_writer.h"

/* Anything above this prints as 100.00. */
#define WHOLE_PERCENT 99.995

struct report {
	FILE *out;
	const struct result *result;
	const struct event_list *events;
	const struct count_options *options;
};

static double time_of_day(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static char *describe_target(const struct count_options *options)
{
	switch (options->target) {
	case TARGET_COMMAND:
		return op_strdup(options->command[0]);
	case TARGET_PROCESSES:
		return op_format("process%s %s", options->nr_ids > 1 ? "es" : "", options->list);
	case TARGET_THREADS:
		return op_format("thread%s %s", options->nr_ids > 1 ? "s" : "", options->list);
	case TARGET_CPUS:
		return op_format("CPU%s %s", strpbrk(options->list, ",-") ? "s" : "",
				 options->list);
	default:
		return op_strdup("the whole system");
	}
}

static bool is_scaled(const struct report *report)
{
	for (size_t i = 0; i < report->events->count; i++)
		if (report->result->percent_counted[i] < WHOLE_PERCENT)
			return true;
	return false;
}

/* False if either event went uncounted. */
static bool ratio_of(const struct report *report, const struct ratio *ratio, const struct row *row,
		     double *value)
{
	if (!row->counts[ratio->divisor] || report->result->percent_counted[ratio->dividend] <= 0 ||
	    (report->events->has_ratios_by_cpu_only && row->cpu == ANY))
		return false;
	*value = (double)ratio->scale * row->counts[ratio->dividend] / row->counts[ratio->divisor];
	return true;
}

static void print_with_commas(FILE *out, uint64_t count)
{
	char text[32], *start = text + sizeof(text);

	*--start = '\0';
	for (unsigned int digits = 0; count || !digits; count /= 10, digits++) {
		if (digits && digits % 3 == 0)
			*--start = ',';
		*--start = '0' + count % 10;
	}
	fprintf(out, " %19s", start);
}

static void print_table_row(const struct report *report, const struct row *row, int width)
{
	const struct result *result = report->result;
	FILE *out = report->out;
	double value;

	if (row->thread != ANY)
		fprintf(out, "Thread %d%s", row->thread, row->cpu == ANY ? ":\n" : " on ");
	if (row->cpu != ANY)
		fprintf(out, "CPU %d:\n", row->cpu);
	for (size_t i = 0; i < report->events->count; i++) {
		fprintf(out, "\t%-*s", width, report->events->labels[i]);
		print_with_commas(out, row->counts[i]);
		fprintf(out, " %15.2f", result->percent_counted[i]);
		if (result->runs > 1)
			fprintf(out, " %9.2f%%",
				deviation_percent(&result->spreads[i], result->runs));
		putc('\n', out);
	}
	for (size_t i = 0; i < report->events->nr_ratios; i++) {
		const struct ratio *ratio = &report->events->ratios[i];

		if (ratio_of(report, ratio, row, &value))
			fprintf(out, "\t%.2f%s %s\n", value, ratio->scale == 100 ? "%" : "",
				ratio->name);
	}
}

static void print_table(const struct report *report)
{
	const struct result *result = report->result;
	char *target = describe_target(report->options), *printable = op_printable(target);
	FILE *out = report->out;
	int width = 24;

	for (size_t i = 0; i < report->events->count; i++)
		if ((int)strlen(report->events->labels[i]) > width)
			width = strlen(report->events->labels[i]);
	if (report->options->interval_ms)
		fprintf(out, "\nCurrent time (seconds since epoch): %.3f", time_of_day());
	fprintf(out, "\nEvents were actively counted for %.6f seconds", result->seconds);
	if (result->runs > 1)
		fprintf(out, " (mean of %u runs, spread %.2f%%)", result->runs,
			deviation_percent(&result->seconds_spread, result->runs));
	fprintf(out, ".\nEvent counts (%s) for %s%s:\n", is_scaled(report) ? "scaled" : "actual",
		result->whole_cpus ? "whole CPUs, during " : "", printable);
	fprintf(out, "\t%-*s %19s %15s%s\n", width, "Event",
		result->runs > 1 ? "Mean count" : "Count", "% time counted",
		result->runs > 1 ? "     Spread" : "");
	for (size_t i = 0; i < result->nr_rows; i++)
		print_table_row(report, &result->rows[i], width);
	free(printable);
	free(target);
}

static void print_brief(const struct report *report)
{
	const struct result *result = report->result;
	FILE *out = report->out;

	if (report->options->interval_ms)
		fprintf(out, "timestamp,%.3f\n", time_of_day());
	for (const struct row *row = result->rows; row < result->rows + result->nr_rows; row++) {
		for (size_t i = 0; i < report->events->count; i++) {
			if (row->thread != ANY)
				fprintf(out, "%d,", row->thread);
			if (row->cpu != ANY)
				fprintf(out, "%d,", row->cpu);
			fprintf(out, "%s,%" PRIu64 ",%.2f", report->events->labels[i],
				row->counts[i], result->percent_counted[i]);
			if (report->options->runs > 1)
				fprintf(out, ",%.2f",
					deviation_percent(&result->spreads[i], result->runs));
			putc('\n', out);
		}
	}
}

static void open_json_item(struct op_json *json, const struct row *row)
{
	op_json_open(json, NULL, '{');
	if (row->thread != ANY)
		op_json_number(json, "thread", row->thread);
	if (row->cpu != ANY)
		op_json_number(json, "cpu", row->cpu);
}

static void print_json_counts(struct op_json *json, const struct report *report,
			      const struct row *row)
{
	const struct result *result = report->result;

	for (size_t i = 0; i < report->events->count; i++) {
		open_json_item(json, row);
		op_json_text(json, "event", report->events->labels[i]);
		op_json_number(json, "count", row->counts[i]);
		op_json_real(json, "percent_enabled", result->percent_counted[i]);
		if (result->runs) {
			op_json_real(json, "spread_percent",
				     deviation_percent(&result->spreads[i], result->runs));
			op_json_number(json, "lowest", result->spreads[i].lowest);
			op_json_number(json, "highest", result->spreads[i].highest);
		}
		op_json_close(json, '}');
	}
}

static void print_json_ratios(struct op_json *json, const struct report *report,
			      const struct row *row)
{
	double value;

	for (size_t i = 0; i < report->events->nr_ratios; i++) {
		const struct ratio *ratio = &report->events->ratios[i];

		if (!ratio_of(report, ratio, row, &value))
			continue;
		open_json_item(json, row);
		op_json_text(json, "name", ratio->name);
		op_json_real(json, ratio->scale == 100 ? "percent" : "value", value);
		op_json_close(json, '}');
	}
}

static void print_json(const struct report *report)
{
	const struct result *result = report->result;
	char *target = describe_target(report->options);
	struct op_json json = { .out = report->out };

	op_json_open(&json, NULL, '{');
	op_json_text(&json, "target", target);
	op_json_text(&json, "cpu_type", report->events->machine.cpu->type);
	op_json_real(&json, "timestamp", time_of_day());
	op_json_real(&json, "seconds", result->seconds);
	if (result->runs) {
		op_json_number(&json, "runs", result->runs);
		op_json_real(&json, "seconds_spread_percent",
			     deviation_percent(&result->seconds_spread, result->runs));
	}
	op_json_flag(&json, "whole_cpus", result->whole_cpus);
	if (result->whole_cpus && !report->options->interval_ms)
		op_json_real(&json, "other_seconds", result->other_seconds);
	op_json_open(&json, "counts", '[');
	for (size_t i = 0; i < result->nr_rows; i++)
		print_json_counts(&json, report, &result->rows[i]);
	op_json_close(&json, ']');
	op_json_open(&json, "ratios", '[');
	for (size_t i = 0; i < result->nr_rows; i++)
		print_json_ratios(&json, report, &result->rows[i]);
	op_json_close(&json, ']');
	op_json_close(&json, '}');
	free(target);
}

void print_result(FILE *out, const struct result *result, const struct event_list *events,
		  const struct count_options *options)
{
	const struct report report = { out, result, events, options };

	if (options->layout == LAYOUT_JSON)
		print_json(&report);
	else if (options->layout == LAYOUT_BRIEF)
		print_brief(&report);
	else
		print_table(&report);
	if (fflush(out) || ferror(out))
		op_die("cannot write the counts: %s", strerror(errno));
}

void warn_of_result(const struct result *result, const struct event_list *events, bool metrics)
{
	for (size_t i = 0; i < events->count; i++) {
		if (result->percent_counted[i] <= 0)
			op_warn("%s was not counted: a profile or another user held the counters, or the run was over before its turn",
				events->labels[i]);
		else if (result->percent_counted[i] < WHOLE_PERCENT && !metrics)
			op_warn("%s had a counter for %.2f%% of the time, so its count is an estimate",
				events->labels[i], result->percent_counted[i]);
	}
	if (result->whole_cpus)
		op_warn("without the kernel's perf no task can be followed, so whole CPUs were counted; other work ran on them for about %.2f s, %.0f%% of their busy time",
			result->other_seconds,
			result->busy_seconds > 0 ?
				100 * result->other_seconds / result->busy_seconds :
				0);
}
