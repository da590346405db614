// SPDX-License-Identifier: GPL-2.0
/* Time runs down the page, so that it fits a serial console and leaves room for names. */
#include <stdlib.h>
#include <string.h>

#include "profile/aggregate.h"
#include "report/table.h"
#include "report/timeline.h"

#define NAMED_THREADS 5
#define NR_LANES (NAMED_THREADS + 1)
#define BAR_WIDTH 4
#define TIME_WIDTH 14
#define MARKS_IN_SLICE 3

/* What one function had of one slice, in samples. */
struct share {
	uint32_t slice;
	uint32_t function;
	double samples;
};

struct chart {
	const struct op_profile *profile;
	const struct op_event *event;
	struct op_columns columns;
	size_t nr_slices;
	double slice_ns;
	/* Each context's thread, and each thread's lane. The last lane is for all the rest. */
	struct op_strings threads;
	uint32_t *thread_of;
	uint32_t *lane_of;
	uint32_t named[NAMED_THREADS];
	size_t nr_lanes;
	double (*lanes)[NR_LANES];
	/* What fills a bar. */
	double full;
	struct share *shares;
	size_t nr_shares;
};

static bool is_drawn(const struct chart *chart, const struct op_trace *trace)
{
	return trace && !chart->columns.of_group[trace->group] &&
	       !op_is_idle(&chart->profile->recording.session,
			   op_trace_context(chart->profile, trace));
}

static uint32_t *thread_of(const struct chart *chart, const struct op_trace *trace)
{
	return &chart->thread_of[op_trace_context(chart->profile, trace) -
				 chart->profile->recording.session.contexts];
}

static int busiest_first(const void *totals, uint32_t a, uint32_t b)
{
	return op_compare(((const uint64_t *)totals)[b], ((const uint64_t *)totals)[a]);
}

static void choose_lanes(struct chart *chart)
{
	const struct op_profile *profile = chart->profile;
	uint64_t *totals = op_calloc(profile->recording.session.nr_contexts, sizeof(*totals));
	uint32_t *order;

	chart->thread_of =
		op_calloc(profile->recording.session.nr_contexts, sizeof(*chart->thread_of));
	op_for_each_trace(trace, profile) {
		if (!is_drawn(chart, trace))
			continue;
		*thread_of(chart, trace) =
			op_strings_take(&chart->threads,
					op_thread_label(profile, op_trace_context(profile, trace)));
		totals[*thread_of(chart, trace)] += trace->count;
	}
	order = op_calloc(chart->threads.count, sizeof(*order));
	for (size_t i = 0; i < chart->threads.count; i++)
		order[i] = i;
	op_sort_numbers(order, chart->threads.count, busiest_first, totals);
	chart->lane_of = op_calloc(chart->threads.count, sizeof(*chart->lane_of));
	for (size_t i = 0; i < chart->threads.count; i++) {
		chart->lane_of[order[i]] = i < NAMED_THREADS ? i : NAMED_THREADS;
		if (i < NAMED_THREADS)
			chart->named[i] = order[i];
	}
	chart->nr_lanes = chart->threads.count < NR_LANES ? chart->threads.count : NR_LANES;
	free(order);
	free(totals);
}

/* In slices from the start of the window. */
static double position_of(const struct chart *chart, uint64_t ns)
{
	return ns > chart->profile->recording.from_ns ?
		       (ns - chart->profile->recording.from_ns) / chart->slice_ns :
		       0;
}

static size_t slice_at(const struct chart *chart, double position)
{
	return position < chart->nr_slices ? (size_t)position : chart->nr_slices - 1;
}

/* A wait is spread over the slices that it covers. */
static void add_moment(struct chart *chart, const struct op_moment *moment,
		       const struct op_trace *trace)
{
	double start = position_of(chart, op_moment_start(moment, chart->event)),
	       end = position_of(chart, moment->ns);
	size_t first = slice_at(chart, start), last = slice_at(chart, end);

	for (size_t slice = first; slice <= last; slice++) {
		double covered =
			(slice == last ? end : slice + 1) - (slice == first ? start : slice);
		double samples =
			first == last ? moment->weight : moment->weight * covered / (end - start);

		chart->lanes[slice][chart->lane_of[*thread_of(chart, trace)]] += samples;
		*op_append(chart->shares, chart->nr_shares) =
			(struct share){ slice, op_trace_function(chart->profile, trace, 0),
					samples };
	}
}

static int by_slice_and_function(const void *first, const void *second)
{
	const struct share *a = first, *b = second;

	return op_compare(a->slice, b->slice) ?: op_compare(a->function, b->function);
}

static void fill_chart(struct chart *chart)
{
	const struct op_timeline *timeline = &chart->profile->recording.timeline;

	chart->lanes = op_calloc(chart->nr_slices, sizeof(*chart->lanes));
	for (size_t i = 0; i < timeline->nr_moments; i++) {
		const struct op_trace *trace =
			op_moment_trace(chart->profile, &timeline->moments[i]);

		if (is_drawn(chart, trace))
			add_moment(chart, &timeline->moments[i], trace);
	}
	if (chart->nr_shares)
		qsort(chart->shares, chart->nr_shares, sizeof(*chart->shares),
		      by_slice_and_function);
	if (chart->event->period_ns)
		chart->full = chart->slice_ns / chart->event->period_ns;
	for (size_t i = 0; !chart->event->period_ns && i < chart->nr_slices * NR_LANES; i++) {
		if (chart->lanes[i / NR_LANES][i % NR_LANES] > chart->full)
			chart->full = chart->lanes[i / NR_LANES][i % NR_LANES];
	}
}

static void print_legend(const struct chart *chart, FILE *out)
{
	struct op_row row = { .out = out };

	op_print_event_header(out, chart->profile, chart->event, true);
	fprintf(out,
		"Each row is %.3f ms. A full bar is %s; \".\" is a little, and blank is none.\n",
		chart->slice_ns / 1e6,
		chart->event->period_ns ? "all of it" : "the most of any row");
	for (size_t lane = 0; lane < chart->nr_lanes; lane++) {
		op_cell(&row, 4, (char[]){ ' ', ' ', 'A' + lane, '\0' });
		op_cell(&row, 0,
			lane < NAMED_THREADS ? chart->threads.items[chart->named[lane]] :
					       "(other threads)");
		op_end_row(&row);
	}
	op_cell(&row, TIME_WIDTH, "seconds");
	for (size_t lane = 0; lane < chart->nr_lanes; lane++)
		op_cell(&row, BAR_WIDTH + 1, (char[]){ 'A' + lane, '\0' });
	op_cell(&row, 0, "top function");
	op_end_row(&row);
}

static void time_cell(struct op_row *row, double ns)
{
	char text[32];

	snprintf(text, sizeof(text), "%.6f", ns / 1e9);
	op_cell(row, TIME_WIDTH, text);
}

static void bar_cell(struct op_row *row, double samples, double full)
{
	double length = samples ? BAR_WIDTH * samples / full + 0.5 : 0;
	char bar[BAR_WIDTH + 1] = "";

	memset(bar, '#', length < BAR_WIDTH ? (size_t)length : BAR_WIDTH);
	if (samples && !*bar)
		*bar = '.';
	op_cell(row, BAR_WIDTH + 1, bar);
}

/* Moves @next past the slice's shares. */
static void top_function_cell(const struct chart *chart, struct op_row *row, size_t slice,
			      size_t *next)
{
	const struct op_profile *profile = chart->profile;
	struct share top = { 0 }, sum = { 0 };
	double total = 0;
	char *text;

	for (; *next < chart->nr_shares && chart->shares[*next].slice == slice; ++*next) {
		const struct share *share = &chart->shares[*next];

		if (share->function != sum.function)
			sum = (struct share){ .function = share->function };
		sum.samples += share->samples;
		total += share->samples;
		if (sum.samples > top.samples)
			top = sum;
	}
	if (!total)
		return;
	if (profile->functions[top.function].symbol)
		text = op_format("%3.0f%% %s", 100 * top.samples / total,
				 op_function_name(profile, top.function));
	else
		text = op_format("%3.0f%% %s [%s]", 100 * top.samples / total,
				 op_function_name(profile, top.function),
				 op_object_name(profile, profile->functions[top.function].object));
	op_cell(row, 0, text);
	free(text);
}

static void print_mark(const struct op_profile *profile, size_t number, const char *prefix,
		       FILE *out)
{
	struct op_row row = { .out = out };
	char *label = op_format("%s#%zu", prefix, number + 1);

	time_cell(&row, profile->recording.timeline.marks[number].ns);
	op_cell(&row, 0, label);
	op_cell(&row, 0, profile->recording.timeline.marks[number].text);
	op_end_row(&row);
	free(label);
}

/* Moves @next past the slice's marks. */
static void print_marks_of(const struct chart *chart, size_t slice, size_t *next, FILE *out)
{
	const struct op_timeline *timeline = &chart->profile->recording.timeline;
	size_t count = 0;

	for (; *next < timeline->nr_marks &&
	       slice_at(chart, position_of(chart, timeline->marks[*next].ns)) <= slice;
	     ++*next) {
		if (op_is_in_window(&chart->profile->recording, timeline->marks[*next].ns) &&
		    count++ < MARKS_IN_SLICE)
			print_mark(chart->profile, *next, "<- mark ", out);
	}
	if (count > MARKS_IN_SLICE)
		fprintf(out, "%*s<- and %zu more marks\n", TIME_WIDTH, "", count - MARKS_IN_SLICE);
}

void op_print_timeline(const struct op_profile *profile, size_t nr_slices, FILE *out)
{
	struct chart chart = { .profile = profile, .nr_slices = nr_slices };
	size_t next_share = 0, next_mark = 0;

	op_columns_by_event(&chart.columns, profile);
	chart.event = chart.columns.events[0];
	if (chart.columns.count > 1)
		op_warn("--timeline draws one event, and %s was taken. Choose another with event:NAME.",
			chart.event->name);
	chart.slice_ns = (profile->recording.to_ns - profile->recording.from_ns + 1.0) / nr_slices;
	choose_lanes(&chart);
	fill_chart(&chart);
	if (!profile->options->no_header)
		print_legend(&chart, out);
	for (size_t slice = 0; slice < nr_slices; slice++) {
		struct op_row row = { .out = out };
		size_t nr_bars = 0;

		for (size_t lane = 0; lane < chart.nr_lanes; lane++)
			nr_bars = chart.lanes[slice][lane] ? chart.nr_lanes : nr_bars;
		time_cell(&row, profile->recording.from_ns + slice * chart.slice_ns);
		for (size_t lane = 0; lane < nr_bars; lane++)
			bar_cell(&row, chart.lanes[slice][lane], chart.full);
		top_function_cell(&chart, &row, slice, &next_share);
		op_end_row(&row);
		print_marks_of(&chart, slice, &next_mark, out);
	}
	free(chart.shares);
	free(chart.lanes);
	free(chart.lane_of);
	free(chart.thread_of);
	op_strings_free(&chart.threads);
	op_columns_free(&chart.columns);
}

void op_print_marks(const struct op_profile *profile, FILE *out)
{
	if (!profile->recording.timeline.nr_marks)
		op_warn("the timeline has no marks. A program makes one by writing text to /dev/oprofile/mark.");
	else if (!profile->options->no_header)
		fprintf(out, "%-*smark\n", TIME_WIDTH, "seconds");
	for (size_t i = 0; i < profile->recording.timeline.nr_marks; i++) {
		if (op_is_in_window(&profile->recording, profile->recording.timeline.marks[i].ns))
			print_mark(profile, i, "", out);
	}
}
