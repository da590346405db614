// SPDX-License-Identifier: GPL-2.0
/* The counts in the left margin, and the comments that go with them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "opannotate.h"

#define COUNTS_WIDTH 14

uint64_t *new_counts(const struct annotation *annotation, size_t nr_sets)
{
	return op_calloc(nr_sets, annotation->profile.nr_groups * sizeof(uint64_t));
}

void add_counts(const struct annotation *annotation, uint64_t *to, const uint64_t *counts)
{
	for (size_t i = 0; i < annotation->profile.nr_groups; i++)
		to[i] += counts[i];
}

/* For each kind of core: its samples of cycles, and then its metrics. NULL @counts gives blanks. */
static void print_metrics(const struct annotation *annotation, const uint64_t *counts)
{
	FILE *out = annotation->out;

	op_for_each_kind(kind, &annotation->metrics) {
		struct op_figures figures =
			counts ? op_work_out(kind, counts) : (struct op_figures){ 0 };

		fputs(kind > annotation->metrics.kinds ? " " : "", out);
		if (figures.samples)
			fprintf(out, "%6" PRIu64 " %s", figures.samples,
				op_percent_text(op_percent(figures.samples, kind->total)).text);
		else
			fprintf(out, "%*s", COUNTS_WIDTH, "");
		op_for_each_metric(metric, kind)
			fprintf(out, " %*s", OP_WIDTH_METRIC - 1,
				op_metric_text(metric, &figures.of[metric]).text);
	}
}

static void print_metrics_header(const struct annotation *annotation)
{
	FILE *out = annotation->out;

	op_for_each_kind(kind, &annotation->metrics)
		op_print_metrics_header(out, kind, " * ");
	op_for_each_kind(kind, &annotation->metrics) {
		fprintf(out, "%s",
			kind > annotation->metrics.kinds ? " cycles       %" : " * cycles    %");
		op_for_each_metric(metric, kind)
			fprintf(out, " %*s", OP_WIDTH_METRIC - 1, op_metric_names[metric].title);
	}
	putc('\n', out);
}

void print_counts(const struct annotation *annotation, const uint64_t *counts)
{
	const struct op_profile *profile = &annotation->profile;

	if (annotation->metrics.nr_kinds) {
		print_metrics(annotation, counts);
		return;
	}
	for (size_t i = 0; i < profile->nr_groups; i++)
		fprintf(annotation->out, "%s%6" PRIu64 " %s", i ? " " : "", counts[i],
			op_percent_text(op_percent(counts[i], profile->groups[i].total)).text);
}

bool has_samples(const struct annotation *annotation, const uint64_t *counts)
{
	for (size_t i = 0; counts && i < annotation->profile.nr_groups; i++) {
		if (counts[i])
			return true;
	}
	return false;
}

static void print_counts_or_blanks(const struct annotation *annotation, const uint64_t *counts)
{
	if (has_samples(annotation, counts))
		print_counts(annotation, counts);
	else if (annotation->metrics.nr_kinds)
		print_metrics(annotation, NULL);
	else
		fprintf(annotation->out, "%*s",
			(int)annotation->profile.nr_groups * (COUNTS_WIDTH + 1) - 1, "");
	putc(' ', annotation->out);
}

void print_margin(const struct annotation *annotation, const uint64_t *counts)
{
	print_counts_or_blanks(annotation, counts);
	if (annotation->shows_inclusive)
		print_counts_or_blanks(annotation,
				       counts ? counts + annotation->profile.nr_groups : NULL);
	putc(':', annotation->out);
}

void print_name(const struct annotation *annotation, const char *name)
{
	char *printable = op_printable(name);

	for (const char *at = printable; *at; at++) {
		if (*at == '/' && at > printable && at[-1] == '*')
			putc('\\', annotation->out);
		putc(*at, annotation->out);
	}
	free(printable);
}

void print_total(const struct annotation *annotation, uint32_t function, const uint64_t *counts)
{
	fputs(" /* ", annotation->out);
	print_name(annotation, op_function_name(&annotation->profile, function));
	fputs(" total: ", annotation->out);
	print_counts(annotation, counts);
	op_for_each_kind(kind, &annotation->metrics) {
		const struct op_figures figures = op_work_out(kind, counts);
		char *verdict = op_diagnose(kind, &figures);

		if (verdict)
			fprintf(annotation->out, " It %s", verdict);
		free(verdict);
	}
	fputs(" */", annotation->out);
}

void print_bytes(const struct annotation *annotation, const char *text, size_t length)
{
	const char *end = text + length;

	if (!annotation->to_terminal) {
		fwrite(text, 1, length, annotation->out);
		return;
	}
	while (text < end) {
		const char *stop = memchr(text, '\t', end - text) ?: end;
		char *piece = op_format("%.*s", (int)(stop - text), text);
		char *printable = op_printable(piece);

		fprintf(annotation->out, "%s%s", printable, stop < end ? "\t" : "");
		free(printable);
		free(piece);
		text = stop + (stop < end);
	}
}

void print_gap(const struct annotation *annotation, size_t count, const char *what)
{
	if (!count)
		return;
	print_margin(annotation, NULL);
	fprintf(annotation->out, "/* ... %zu %s%s ... */\n", count, what, count == 1 ? "" : "s");
}

void print_preamble(const struct annotation *annotation)
{
	const struct settings *settings = annotation->settings;
	FILE *out = annotation->out;

	fputs("/* \n * Command line: ", out);
	print_name(annotation, settings->options.command_line);
	fputs("\n * \n" INTERPRETATION, out);
	fprintf(out, " * Output annotated %s with samples\n",
		settings->assembly ? "assembly listing" : "source file");
	if (settings->options.threshold > 0)
		fprintf(out, " * Output %s that have at least %g%% of the samples\n",
			settings->assembly ? "functions" : "files", settings->options.threshold);
	else if (!settings->assembly && !settings->include_files.count &&
		 !settings->exclude_files.count)
		fputs(" * Output all files\n", out);
	fputs(" * \n", out);
	if (annotation->metrics.nr_kinds)
		print_metrics_header(annotation);
	else
		op_print_header(out, &annotation->profile, " * ");
	fputs(" */\n", out);
}
