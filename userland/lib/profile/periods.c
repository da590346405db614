// SPDX-License-Identifier: GPL-2.0
#include "profile/periods.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "profile/aggregate.h"
#include "profile/dates.h"

const char *const op_period_names[] = { "", "minute", "hour", "day" };

/* A usage in the making. */
struct sum {
	struct op_usage usage;
	/* By function; and the functions that have any. */
	double *costs;
	uint32_t *touched;
	size_t nr_touched;
};

/* Where a part belongs. */
struct place {
	int64_t start;
	uint32_t value;
	uint32_t device;
};

struct adder {
	struct op_periods *periods;
	uint32_t *trace_of;
	/* Of the session's events, as in struct op_part. */
	uint32_t events;
	struct sum row;
	struct sum device;
};

/* By the local calendar, in which a day may have 23 or 25 hours. */
static int64_t find_edge(enum op_period period, int64_t date, bool is_end)
{
	time_t instant = date;
	struct tm local;

	if (!period || !date || instant != date || !localtime_r(&instant, &local))
		return 0;
	if (period == OP_MINUTE)
		return date - local.tm_sec + is_end * 60;
	if (period == OP_HOUR)
		return date - local.tm_sec - local.tm_min * 60 + is_end * 3600;
	local.tm_hour = local.tm_min = local.tm_sec = 0;
	local.tm_mday += is_end;
	local.tm_isdst = -1;
	return mktime(&local);
}

static bool is_timed_cpu(const struct op_event *event)
{
	return op_is_cpu_time(event) && event->period_ns;
}

static const struct op_event *choose_event(const struct op_profile *profile)
{
	for (size_t i = 0; i < profile->nr_groups; i++) {
		if (is_timed_cpu(profile->groups[i].event))
			return profile->groups[i].event;
	}
	return profile->groups[0].event;
}

static bool is_counted(const struct op_periods *periods, const struct op_event *event)
{
	if (is_timed_cpu(periods->event))
		return is_timed_cpu(event);
	return !strcmp(event->name, periods->event->name) &&
	       event->unit_mask == periods->event->unit_mask;
}

static uint32_t *index_counted_traces(const struct op_periods *periods)
{
	const struct op_profile *profile = periods->profile;
	uint32_t *trace_of = op_index_traces(profile);

	op_for_each_trace(trace, profile) {
		if (!is_counted(periods, profile->groups[trace->group].event) ||
		    op_is_idle(&profile->recording.session, op_trace_context(profile, trace)))
			trace_of[op_stack_id(trace->stored)] = OP_NOT_FOUND;
	}
	return trace_of;
}

static void add_cost(struct sum *sum, uint32_t function, double cost)
{
	if (!sum->costs[function])
		sum->touched[sum->nr_touched++] = function;
	sum->costs[function] += cost;
	sum->usage.cost += cost;
	if (sum->costs[function] > sum->usage.top_cost) {
		sum->usage.top = function;
		sum->usage.top_cost = sum->costs[function];
	}
}

/* Leaves @sum empty. */
static struct op_usage take_usage(struct sum *sum)
{
	struct op_usage usage = sum->usage;

	while (sum->nr_touched)
		sum->costs[sum->touched[--sum->nr_touched]] = 0;
	sum->usage = (struct op_usage){ .top = OP_NOT_FOUND };
	return usage;
}

static void add_part(struct adder *adder, uint32_t number)
{
	const struct op_profile *profile = adder->periods->profile;
	const struct op_recording *recording = &profile->recording;
	const struct op_part *part = &recording->parts.items[number];
	struct sum *sums[] = { &adder->row, &adder->device };
	size_t count;
	struct op_share *shares =
		op_read_shares(&recording->parts, &recording->session, number, &count);

	for (const struct op_share *share = shares; share < shares + count; share++) {
		uint32_t found = adder->trace_of[op_stack_id(share->stack)];
		const struct op_trace *trace;
		double cost;

		if (found == OP_NOT_FOUND)
			continue;
		trace = &profile->traces[found];
		cost = adder->periods->event->period_ns ?
			       share->ns :
			       (double)share->count * profile->groups[trace->group].event->count;
		for (size_t i = 0; cost > 0 && i < ARRAY_SIZE(sums); i++)
			add_cost(sums[i], op_trace_function(profile, trace, 0), cost);
	}
	for (size_t i = 0; part->events & adder->events && i < ARRAY_SIZE(sums); i++) {
		sums[i]->usage.seconds += op_part_ns(recording, number) / 1e9;
		sums[i]->usage.nr_profiles += part->runs;
	}
	free(shares);
}

static int compare_rows(const struct place *a, const struct place *b)
{
	return (a->start > b->start) - (a->start < b->start) ?: op_compare(a->value, b->value);
}

static int compare_places(const void *context, uint32_t a, uint32_t b)
{
	const struct place *places = context;

	return compare_rows(&places[a], &places[b]) ?:
						      op_compare(places[a].device, places[b].device);
}

/* @order has the parts by row, and within a row by device. */
static void add_parts(struct adder *adder, const struct place *places, const uint32_t *order,
		      bool has_values)
{
	struct op_periods *periods = adder->periods;
	const struct op_parts *parts = &periods->profile->recording.parts;
	struct op_period_row row = { 0 };

	for (size_t i = 0; i < parts->count; i++) {
		const struct place *place = &places[order[i]];
		const struct place *next = i + 1 < parts->count ? &places[order[i + 1]] : NULL;
		bool ends_row = !next || compare_rows(place, next);
		struct op_usage device;

		add_part(adder, order[i]);
		if (!ends_row && next->device == place->device)
			continue;
		device = take_usage(&adder->device);
		if (!row.device || device.cost > row.busiest.cost) {
			row.busiest = device;
			row.device = parts->labels.items[place->device];
		}
		periods->mixes_devices |= !ends_row;
		if (!ends_row)
			continue;
		row.start = place->start;
		row.end = find_edge(periods->period, parts->items[order[i]].date, true);
		row.value = has_values ? periods->values.items[place->value] : NULL;
		row.all = take_usage(&adder->row);
		*op_append(periods->rows, periods->count) = row;
		row = (struct op_period_row){ 0 };
	}
}

static int earliest_then_costliest(const void *left, const void *right)
{
	const struct op_period_row *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start)			 ?:
		       (a->all.cost < b->all.cost) - (a->all.cost > b->all.cost) ?:
		       strcmp(a->value ?: "", b->value ?: "");
}

static struct sum new_sum(const struct op_profile *profile)
{
	return (struct sum){ .usage.top = OP_NOT_FOUND,
			     .costs = op_calloc(profile->nr_functions, sizeof(double)),
			     .touched = op_calloc(profile->nr_functions, sizeof(uint32_t)) };
}

void op_add_up_periods(struct op_periods *periods, const struct op_profile *profile,
		       enum op_period period, const char *key)
{
	const struct op_session *session = &profile->recording.session;
	const struct op_parts *parts = &profile->recording.parts;
	struct place *places = op_calloc(parts->count, sizeof(*places));
	uint32_t *order = op_calloc(parts->count, sizeof(*order));
	struct adder adder = { periods, .row = new_sum(profile), .device = new_sum(profile) };

	*periods = (struct op_periods){ profile, period, .event = choose_event(profile) };
	adder.trace_of = index_counted_traces(periods);
	for (size_t i = 0; i < session->nr_events; i++)
		adder.events |= is_counted(periods, &session->events[i]) ? op_event_bit(i) : 0;
	for (size_t i = 0; i < parts->count; i++) {
		const struct op_part *part = &parts->items[i];

		order[i] = i;
		places[i] = (struct place){ find_edge(period, part->date, false), 0, part->labels };
		if (key)
			places[i].value = op_strings_take(
				&periods->values,
				op_name_value(parts->labels.items[part->labels], key));
	}
	op_sort_numbers(order, parts->count, compare_places, places);
	add_parts(&adder, places, order, key);
	qsort(periods->rows, periods->count, sizeof(*periods->rows), earliest_then_costliest);
	for (size_t i = 0; i < periods->count; i++) {
		if (periods->rows[i].busiest.cost > periods->rows[periods->highest].busiest.cost)
			periods->highest = i;
	}
	free(adder.device.touched);
	free(adder.device.costs);
	free(adder.row.touched);
	free(adder.row.costs);
	free(adder.trace_of);
	free(order);
	free(places);
}

void op_periods_free(struct op_periods *periods)
{
	op_strings_free(&periods->values);
	free(periods->rows);
}

double op_usage_rate(const struct op_periods *periods, const struct op_usage *usage)
{
	if (!(usage->seconds > 0))
		return 0;
	return usage->cost / usage->seconds / (periods->event->period_ns ? 1e7 : 1);
}

const char *op_rate_unit(const struct op_periods *periods)
{
	if (!periods->event->period_ns)
		return " a second";
	return op_is_elapsed_time(periods->event) ? "% of a thread" : "% of a CPU";
}

char *op_name_period(const struct op_periods *periods, const struct op_period_row *row)
{
	if (!row->end)
		return op_strdup("(no date)");
	return op_format_date(periods->period == OP_DAY ? "%F %a" : "%F %H:%M", row->start);
}

char *op_name_top_function(const struct op_periods *periods, const struct op_usage *usage)
{
	const struct op_profile *profile = periods->profile;

	if (usage->top == OP_NOT_FOUND)
		return op_strdup("(idle)");
	if (profile->functions[usage->top].symbol)
		return op_strdup(op_function_name(profile, usage->top));
	return op_format("%s [%s]", op_function_name(profile, usage->top),
			 op_object_name(profile, profile->functions[usage->top].object));
}

static void list_device_labels(struct op_words *words, const struct op_periods *periods,
			       const struct op_period_row *row)
{
	const struct op_recording *recording = &periods->profile->recording;
	char *host = op_label_value(row->device, "host");
	char *labels = *host && recording->parts.hosts.count > 1 ?
			       op_format("host=%s\n", host) :
			       op_compare_labels(row->device, recording->session.run.labels, false);

	if (recording->parts.labels.count > 1)
		op_list_labels(words, labels);
	free(labels);
	free(host);
}

char *op_name_device(const struct op_periods *periods, const struct op_period_row *row)
{
	struct op_words labels = { 0 };

	list_device_labels(&labels, periods, row);
	return op_words_join(&labels, " ") ?: op_strdup("");
}

void op_select_busiest(struct op_words *words, const struct op_periods *periods,
		       const struct op_period_row *row)
{
	struct op_words labels = { 0 };

	if (row->end) {
		op_words_take(words, op_format_date("since:%FT%H:%M%z", row->start));
		op_words_take(words, op_format_date("until:%FT%H:%M%z", row->end));
	}
	list_device_labels(&labels, periods, row);
	for (size_t i = 0; i < labels.count; i++)
		op_words_take(words, op_tagged_word(OP_TAG_LABEL, labels.items[i]));
	op_words_free(&labels);
}
