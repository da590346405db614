// SPDX-License-Identifier: GPL-2.0
#include "report/waits.h"

#include <stdlib.h>

#include "profile/specification.h"
#include "report/table.h"
#include "report/tasks.h"

#define SECONDS_WIDTH 10
#define PROCESS_WIDTH 16
/* Under an object, so many places and so many holders are listed, and then the rest as one. */
#define DETAILS_SHOWN 8
#define STATE_BITS 4

/* The table of objects, for one event. */
struct table {
	const struct op_waits *waits;
	const struct op_event *event;
	uint64_t total;
	struct op_row row;
	/* Every trace counts in column 0. */
	struct op_columns columns;
	/* The subject is a text, and the detail a process's name. */
	struct op_aggregate objects;
	/* Under each object, the subject is a place. A holder's detail is its thread and state. */
	struct op_aggregate waiters;
	struct op_aggregate holders;
};

static struct op_key object_key(const struct table *table, const struct op_trace *trace)
{
	return (struct op_key){ 0, op_trace_wait(table->waits, trace)->object,
				op_trace_context(table->waits->profile, trace)->process_name };
}

static void add_waiter(struct table *table, const struct op_trace *trace)
{
	const struct op_wait *wait = op_trace_wait(table->waits, trace);
	struct op_key key = { .subject = wait->place };

	if (wait->object == OP_NOT_FOUND)
		return;
	key.parent = op_aggregate_add(&table->objects, object_key(table, trace), trace, true);
	op_aggregate_add(&table->waiters, key, trace, true);
}

static void add_holder(struct table *table, const struct op_trace *trace)
{
	const struct op_context *context = op_trace_context(table->waits->profile, trace);
	const struct op_key key = { op_aggregate_find(&table->objects, object_key(table, trace)),
				    op_trace_wait(table->waits, trace)->place,
				    trace->application << STATE_BITS | context->state };

	if (key.parent != OP_NOT_FOUND)
		op_aggregate_add(&table->holders, key, trace, true);
}

static char *describe_detail(const struct table *table, const struct op_aggregate *details,
			     uint32_t item)
{
	const struct op_profile *profile = table->waits->profile;
	const struct op_key *key = &details->items[item].key;
	const char *place = table->waits->texts.items[key->subject];

	if (details == &table->waiters)
		return op_format("waited %s", place);
	return op_format("held by %s, %s %s", op_object_name(profile, key->detail >> STATE_BITS),
			 op_state_names[key->detail & ((1 << STATE_BITS) - 1)], place);
}

/* Frees @text. */
static void print_detail(struct table *table, uint64_t count, char *text)
{
	op_print_line(table->row.out, "    - ",
		      op_format("%.3f s %s", (double)count * table->event->period_ns / 1e9, text));
	free(text);
}

static void print_details(struct table *table, const struct op_aggregate *details,
			  const struct op_families *families, uint32_t object)
{
	size_t count;
	const uint32_t *items = op_family(families, object, &count);
	uint64_t rest = 0;

	for (size_t i = 0; i < count; i++) {
		if (i < DETAILS_SHOWN)
			print_detail(table, *op_self(details, items[i]),
				     describe_detail(table, details, items[i]));
		else
			rest += *op_self(details, items[i]);
	}
	if (rest)
		print_detail(table, rest,
			     op_format("%s in %zu more places",
				       details == &table->waiters ? "waited" : "held",
				       count - DETAILS_SHOWN));
}

static void print_object(struct table *table, uint32_t object)
{
	const struct op_profile *profile = table->waits->profile;
	const struct op_aggregate_item *item = &table->objects.items[object];
	uint64_t count = *op_self(&table->objects, object);
	char *seconds = op_format("%.3f", (double)count * table->event->period_ns / 1e9);

	op_count_cell(&table->row, OP_WIDTH_NUMBER, count);
	op_percent_cell(&table->row, OP_WIDTH_NUMBER, count, table->total);
	op_cell(&table->row, SECONDS_WIDTH, seconds);
	op_cell(&table->row, PROCESS_WIDTH,
		op_process_name(profile, op_trace_context(profile, item->last_counted)));
	op_cell(&table->row, 0, table->waits->texts.items[item->key.subject]);
	op_end_row(&table->row);
	free(seconds);
}

static void print_table(struct table *table)
{
	const struct op_options *options = table->waits->profile->options;
	struct op_families objects, waiters, holders;
	const uint32_t *order;
	size_t count;

	op_list_families(&objects, &table->objects, 1, false);
	op_list_families(&waiters, &table->waiters, table->objects.count, false);
	op_list_families(&holders, &table->holders, table->objects.count, false);
	order = op_family(&objects, 0, &count);
	if (count)
		op_end_row(&table->row);
	if (count && !options->no_header) {
		op_cell(&table->row, OP_WIDTH_NUMBER, "samples");
		op_cell(&table->row, OP_WIDTH_NUMBER, "%");
		op_cell(&table->row, SECONDS_WIDTH, "seconds");
		op_cell(&table->row, PROCESS_WIDTH, "process");
		op_cell(&table->row, 0, "waited for");
		op_end_row(&table->row);
	}
	for (size_t i = 0; i < count; i++) {
		if (op_percent(*op_self(&table->objects, order[i]), table->total) <
		    options->threshold)
			break;
		print_object(table, order[i]);
		print_details(table, &table->waiters, &waiters, order[i]);
		print_details(table, &table->holders, &holders, order[i]);
	}
	op_families_free(&holders);
	op_families_free(&waiters);
	op_families_free(&objects);
}

static void print_objects(const struct op_waits *waits, const struct op_columns *events,
			  size_t column, FILE *out)
{
	const struct op_profile *profile = waits->profile;
	struct table table = { waits, events->events[column], events->totals[column],
			       .row.out = out };

	op_single_column(&table.columns, profile);
	table.objects.columns = table.waiters.columns = table.holders.columns = &table.columns;
	table.objects.subjects = table.waiters.subjects = table.holders.subjects = &waits->texts;
	op_for_each_trace(trace, profile) {
		if (events->of_group[trace->group] == column)
			add_waiter(&table, trace);
	}
	op_for_each_trace(trace, profile) {
		if (op_trace_wait(waits, trace)->is_holder &&
		    profile->groups[trace->group].event->period_ns == table.event->period_ns)
			add_holder(&table, trace);
	}
	print_table(&table);
	op_aggregate_free(&table.holders);
	op_aggregate_free(&table.waiters);
	op_aggregate_free(&table.objects);
	free(table.columns.of_group);
}

void op_print_waits(const struct op_profile *profile, FILE *out)
{
	struct op_columns events;
	struct op_waits waits;
	bool is_first = true;

	op_columns_by_event(&events, profile);
	op_describe_waits(&waits, profile);
	for (size_t i = 0; i < events.count; i++) {
		if (!op_is_elapsed_time(events.events[i]) ||
		    events.events[i]->unit == OP_UNIT_HOLD_TIME)
			continue;
		op_print_event_tasks(&events, i, &waits, is_first, out);
		print_objects(&waits, &events, i, out);
		is_first = false;
	}
	if (is_first)
		op_die("--waits needs samples of WALL: record with --wall");
	op_waits_free(&waits);
	op_columns_free(&events);
}
