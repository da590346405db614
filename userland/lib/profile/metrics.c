// SPDX-License-Identifier: GPL-2.0
#include "profile/metrics.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "events/spec.h"

#define DEVIATIONS 3
/* Every formula divides by cycles or by instructions, which needs so many samples of each. */
#define LEAST_SAMPLES 16

/* A figure is shown if its margin is within this part of it, or else within one of these. */
#define WIDEST_MARGIN 0.5
#define NEGLIGIBLE_MISSES 2
#define WIDEST_POINTS 15

enum {
	CYCLES,
	INSTRUCTIONS
};

const struct op_metric_name op_metric_names[] = {
	[OP_METRIC_IPC] = { "ipc", "IPC", "instructions a cycle" },
	[OP_METRIC_L1D] = { "l1d", "L1D", "L1 data misses" },
	[OP_METRIC_L2] = { "l2", "L2", "L2 misses" },
	[OP_METRIC_LLC] = { "llc", "LLC", "last-level misses" },
	[OP_METRIC_L1I] = { "l1i", "L1I", "L1 instruction misses" },
	[OP_METRIC_DTLB] = { "dtlb", "dTLB", "data TLB misses" },
	[OP_METRIC_ITLB] = { "itlb", "iTLB", "instruction TLB misses" },
	[OP_METRIC_BRANCH] = { "branch", "branch", "branch misses" },
	[OP_METRIC_FRONT] = { "front_end", "front%", "stalled in the front end" },
	[OP_METRIC_BACK] = { "back_end", "back%", "stalled in the back end" },
	[OP_METRIC_WASTED] = { "bad_speculation", "wasted%", "lost to bad speculation" },
	[OP_METRIC_USEFUL] = { "useful", "useful%", "spent on useful work" },
};

static const struct op_metric_row rows[] = {
#define FORMULA(metric, ...) { OP_METRIC_##metric, __VA_ARGS__ },
#include "profile/formulas.def"
};

static int find_input(const void *context, const char *name)
{
	const struct op_core_kind *kind = context;

	if (!strcmp(name, "cycles") || !strcmp(name, "instructions"))
		return *name == 'c' ? CYCLES : INSTRUCTIONS;
	for (size_t i = 0; i < kind->nr_inputs; i++) {
		if (!strcmp(kind->inputs[i]->name, name))
			return i;
	}
	return -1;
}

/* Sessions that were merged may have several of one name. One with no samples has no group. */
static const struct op_event *event_named(const struct op_profile *profile, uint32_t counters,
					  const char *name)
{
	const struct op_session *session = &profile->recording.session;

	for (size_t i = 0; i < profile->nr_groups; i++) {
		if (profile->groups[i].counters == counters &&
		    !strcmp(profile->groups[i].event->name, name))
			return profile->groups[i].event;
	}
	for (size_t i = 0; i < session->nr_events; i++) {
		if (!strcmp(session->events[i].name, name))
			return &session->events[i];
	}
	return NULL;
}

/* Only if it was counted, as the tables have it, and in the same modes as cycles. */
static bool add_input(struct op_core_kind *kind, uint32_t counters, const struct op_words *counted,
		      const char *name)
{
	const struct op_machine machine = { .cpu = op_find_cpu(kind->cpu_type) };
	const struct op_event *event, *cycles = kind->inputs[CYCLES];
	const struct op_event_row *row;
	struct op_error ignored;

	row = machine.cpu ? op_event_by_name(&machine, name, &ignored) : NULL;
	if (!row || !op_words_have(counted, row->name) || find_input(kind, row->name) >= 0)
		return false;
	event = event_named(kind->profile, counters, row->name);
	if (!event || event->extra || event->unit_mask != row->unit_mask ||
	    kind->nr_inputs == OP_MAX_EVENTS ||
	    (cycles && (event->kernel != cycles->kernel || event->user != cycles->user)))
		return false;
	kind->inputs[kind->nr_inputs++] = event;
	return true;
}

static void link_groups(struct op_core_kind *kind, uint32_t counters)
{
	const struct op_profile *profile = kind->profile;

	kind->input_of = op_calloc(profile->nr_groups, sizeof(*kind->input_of));
	for (size_t i = 0; i < profile->nr_groups; i++) {
		const struct op_group *group = &profile->groups[i];
		int input = group->counters == counters ? find_input(kind, group->event->name) : -1;

		if (input >= 0 && (group->event->extra ||
				   group->event->unit_mask != kind->inputs[input]->unit_mask))
			input = -1;
		kind->input_of[i] = input;
		kind->total += input == CYCLES ? group->total : 0;
	}
}

static void free_kind(struct op_core_kind *kind)
{
	for (size_t i = 0; i < OP_NR_METRICS; i++)
		op_formula_free(&kind->formulas[i]);
	free(kind->cpu_type);
	free(kind->title);
	free(kind->input_of);
}

/* See op_context for the text that @counters numbers. */
static bool make_kind(struct op_core_kind *kind, const struct op_profile *profile,
		      uint32_t counters)
{
	struct op_words words = { 0 };
	bool has_both;

	op_words_add_list(&words, op_session_task_name(&profile->recording.session, counters));
	*kind = (struct op_core_kind){ .profile = profile,
				       .cpu_type = op_strdup(words.count ? words.items[0] : "") };
	has_both = words.count > 2 && add_input(kind, counters, &words, "cycles") &&
		   add_input(kind, counters, &words, "instructions");
	if (has_both) {
		const char *name = op_find_cpu(kind->cpu_type)->name;

		kind->title = strcmp(words.items[1], "0") ?
				      op_format("%s, such as CPU %s", name, words.items[1]) :
				      op_strdup(name);
		for (size_t i = 2; i < words.count; i++)
			add_input(kind, counters, &words, words.items[i]);
		link_groups(kind, counters);
	}
	for (const struct op_metric_row *row = rows; has_both && row < rows + ARRAY_SIZE(rows);
	     row++) {
		if (!kind->rows[row->metric] && !fnmatch(row->cpu_types, kind->cpu_type, 0) &&
		    op_formula_compile(&kind->formulas[row->metric], row->expression, find_input,
				       kind))
			kind->rows[row->metric] = row;
	}
	op_words_free(&words);
	return kind->total;
}

static int busiest_first(const void *left, const void *right)
{
	const struct op_core_kind *a = left, *b = right;

	return op_compare(b->total, a->total) ?: strcmp(a->title, b->title);
}

int op_find_metrics(struct op_metrics *metrics, const struct op_profile *profile,
		    struct op_error *error)
{
	const struct op_words *values = profile->selection.specification.values;
	bool *is_seen;

	*metrics = (struct op_metrics){ 0 };
	/* An event that is left out would pass for one that never happened. */
	if (values[OP_TAG_EVENT].count || values[OP_TAG_COUNT].count ||
	    values[OP_TAG_UNIT_MASK].count)
		return op_fail(
			error,
			"--metrics needs every event: leave out event:, count: and unit-mask:");
	is_seen = op_calloc(profile->recording.session.task_names.count + 1, sizeof(bool));
	for (size_t i = 0; i < profile->nr_groups; i++) {
		uint32_t counters = profile->groups[i].counters;
		struct op_core_kind kind;

		if (is_seen[counters])
			continue;
		is_seen[counters] = true;
		if (make_kind(&kind, profile, counters))
			*op_append(metrics->kinds, metrics->nr_kinds) = kind;
		else
			free_kind(&kind);
	}
	free(is_seen);
	if (!metrics->nr_kinds)
		return op_fail(
			error,
			"this profile has no metrics, which need cycles and instructions counted together: record it with --metrics");
	qsort(metrics->kinds, metrics->nr_kinds, sizeof(*metrics->kinds), busiest_first);
	return 0;
}

void op_metrics_free(struct op_metrics *metrics)
{
	for (size_t i = 0; i < metrics->nr_kinds; i++)
		free_kind(&metrics->kinds[i]);
	free(metrics->kinds);
}

/* Of each input, in events. */
struct estimates {
	double counts[OP_MAX_EVENTS];
	double deviations[OP_MAX_EVENTS];
	/* How many samples of equal weight would be as good. */
	double samples[OP_MAX_EVENTS];
};

/*
 * Samples are taken for a Poisson process, with one more than were seen, so that none at all has
 * a margin too. Turns add theirs.
 */
static void estimate(struct estimates *estimates, const struct op_core_kind *kind,
		     const uint64_t *counts)
{
	const struct op_profile *profile = kind->profile;
	const struct op_quality *quality = &profile->quality;
	double unthrottled = fmax(1, (double)quality->received - quality->throttled);
	double throttle = fmax(1, quality->received / unthrottled);
	double squares[OP_MAX_EVENTS] = { 0 }, ns = 0, thinned;

	*estimates = (struct estimates){ 0 };
	for (size_t i = 0; i < profile->nr_groups; i++) {
		const struct op_event *event = profile->groups[i].event;
		int input = kind->input_of[i];

		if (input < 0)
			continue;
		estimates->counts[input] += (double)counts[i] * event->count;
		squares[input] += ldexp(throttle * counts[i] * event->count * event->count,
					profile->groups[i].thinning);
		/* At an unknown speed, a cycle is taken for a nanosecond. */
		if (input == CYCLES)
			ns += (double)counts[i] * (event->period_ns ?: event->count);
	}
	/* The weight that a sample of this code would have had. */
	thinned =
		squares[CYCLES] / fmax(1, estimates->counts[CYCLES] * kind->inputs[CYCLES]->count);
	for (size_t i = 0; i < kind->nr_inputs; i++) {
		const struct op_event *event = kind->inputs[i];
		double count = estimates->counts[i];
		double variance = squares[i] + pow(thinned * event->count, 2);

		estimates->samples[i] = count * count / fmax(1, squares[i]);
		if (ns)
			variance += count * count * op_turn_spread_ns(event) / ns;
		estimates->deviations[i] = sqrt(variance);
	}
}

/* The inputs' errors are independent, and each moves the result by its own slope. */
static struct op_measure measure(const struct op_formula *formula, struct estimates *estimates)
{
	double value = op_formula_value(formula, estimates->counts), variance = 0;

	for (size_t i = 0; i < OP_MAX_EVENTS; i++) {
		const double step = 1e-3, count = estimates->counts[i];

		if (!(formula->inputs >> i & 1))
			continue;
		estimates->counts[i] += step * estimates->deviations[i];
		variance += pow((op_formula_value(formula, estimates->counts) - value) / step, 2);
		estimates->counts[i] = count;
	}
	return (struct op_measure){ isfinite(value) && isfinite(variance), false, value,
				    DEVIATIONS * sqrt(variance) };
}

static bool is_precise(enum op_metric metric, const struct op_measure *measure)
{
	if (op_is_share_of_cycles(metric))
		return measure->margin <=
		       fmax(WIDEST_POINTS, WIDEST_MARGIN * fmin(measure->value, 50));
	return measure->margin <= fmax(metric == OP_METRIC_IPC ? 0 : NEGLIGIBLE_MISSES,
				       WIDEST_MARGIN * measure->value);
}

struct op_figures op_work_out(const struct op_core_kind *kind, const uint64_t *counts)
{
	struct op_figures figures = { 0 };
	struct estimates estimates;

	for (size_t i = 0; i < kind->profile->nr_groups; i++)
		figures.samples += kind->input_of[i] == CYCLES ? counts[i] : 0;
	estimate(&estimates, kind, counts);
	op_for_each_metric(metric, kind) {
		const struct op_formula *formula = &kind->formulas[metric];
		struct op_measure *result = &figures.of[metric];

		if (estimates.samples[CYCLES] < LEAST_SAMPLES ||
		    (formula->inputs >> INSTRUCTIONS & 1 &&
		     estimates.samples[INSTRUCTIONS] < LEAST_SAMPLES))
			continue;
		*result = measure(formula, &estimates);
		result->is_known = result->is_bounded && is_precise(metric, result);
		/* Chance, and events that overlap, can take a share past its ends. */
		if (op_is_share_of_cycles(metric))
			result->value = fmin(fmax(result->value, 0), 100);
	}
	return figures;
}
