// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "profile/own_code.h"
#include "report/table.h"
#include "report/tasks.h"

#define SECONDS_WIDTH 10
#define WAITS_SHOWN 3
/* Of the task's own time, in percent. */
#define SMALLEST_WAIT 5.0
/* Under --waits. */
#define DESCRIBED_WAITS_SHOWN 8
#define SMALLEST_DESCRIBED_WAIT 1.0
#define STATE_BITS 4

_Static_assert(OP_NR_TASK_STATES <= 1 << STATE_BITS, "a wait's key holds its state");

static const enum op_task_state shown_states[] = {
	OP_STATE_RUNNING,	 OP_STATE_WAITING_FOR_CPU, OP_STATE_ASLEEP,
	OP_STATE_WAITING_FOR_IO, OP_STATE_WAITING_FOR_GIL, OP_STATE_SUSPENDED
};

/* One event's table. */
struct table {
	const struct op_profile *profile;
	const struct op_event *event;
	/* NULL unless waits are shown by line and object. */
	const struct op_waits *described;
	uint64_t total;
	struct op_row row;
	/* Every trace counts in column 0, as only this event's are added. */
	struct op_columns columns;
	struct op_strings names;
	/* A subject is a name. Only a process tree has parents. */
	struct op_aggregate tasks;
	struct op_families children;
	/* By task. Samples on a slower CPU stand for more time. */
	uint64_t *ns;
	/* Under each task: a subject is a state. */
	struct op_aggregate states;
	bool has_state[OP_NR_TASK_STATES];
	/*
	 * Under each task: the program's function, and as detail the innermost one and the state. If
	 * they are described, the place, and as detail the object plus one and the state.
	 */
	struct op_aggregate waits;
	struct op_families waits_of;
	struct op_families states_of;
};

/* Python's states have a column only where they occur. */
static bool has_column(const struct table *table, enum op_task_state state)
{
	return table->has_state[state] ||
	       (state != OP_STATE_WAITING_FOR_GIL && state != OP_STATE_SUSPENDED);
}

static int state_width(enum op_task_state state)
{
	return state == OP_STATE_SUSPENDED ? SECONDS_WIDTH : OP_WIDTH_NUMBER;
}

static void add_wait(struct table *table, const struct op_trace *trace, uint32_t task)
{
	const struct op_profile *profile = table->profile;
	uint32_t state = op_trace_context(profile, trace)->state,
		 own = op_own_function(profile, trace);
	bool is_blocked = state != OP_STATE_RUNNING && state != OP_STATE_WAITING_FOR_CPU;
	uint32_t innermost = is_blocked ? op_trace_function(profile, trace, 0) : own;

	if (table->described) {
		own = op_trace_wait(table->described, trace)->place;
		innermost = is_blocked ? op_trace_wait(table->described, trace)->object + 1 : 0;
	}
	if (state == OP_STATE_DORMANT)
		state = OP_STATE_ASLEEP;
	table->has_state[state] = true;
	op_aggregate_add(&table->states, (struct op_key){ task, state, 0 }, trace, true);
	op_aggregate_add(&table->waits,
			 (struct op_key){ task, own, innermost << STATE_BITS | state }, trace,
			 true);
}

static uint32_t add_task(struct table *table, struct op_key key, const struct op_trace *trace,
			 bool is_leaf)
{
	size_t known = table->tasks.count;
	uint32_t task = op_aggregate_add(&table->tasks, key, trace, is_leaf);

	if (task == known)
		table->ns = op_grow(table->ns, known, sizeof(*table->ns));
	table->ns[task] += trace->ns;
	return task;
}

static uint32_t add_ancestors(struct table *table, const struct op_trace *trace)
{
	const struct op_profile *profile = table->profile;
	const char *names = op_session_task_name(&profile->recording.session,
						 op_trace_context(profile, trace)->ancestors);
	uint32_t parent = OP_NOT_FOUND;

	for (int depth = 0; *names && depth < OP_MAX_TASK_NAMES; depth++) {
		int length = strcspn(names, OP_ANCESTOR_SEPARATOR);
		uint32_t name = op_strings_take(&table->names, op_format("%.*s", length, names));

		parent = add_task(table, (struct op_key){ parent, name, 0 }, trace, false);
		names += length + !!names[length];
	}
	return parent;
}

static void add_trace(struct table *table, const struct op_trace *trace)
{
	const struct op_profile *profile = table->profile;
	struct op_key key = {
		OP_NOT_FOUND,
		op_strings_add(&table->names, profile->images.objects[trace->application].name), 0
	};
	uint32_t task;

	if (profile->options->by == OP_BY_PROCESS_TREE)
		key.parent = add_ancestors(table, trace);
	task = add_task(table, key, trace, true);
	if (op_is_elapsed_time(table->event))
		add_wait(table, trace, task);
}

static void seconds_cell(struct table *table, uint64_t ns)
{
	char *text = op_format("%.3f", ns / 1e9);

	op_cell(&table->row, SECONDS_WIDTH, text);
	free(text);
}

static void print_titles(struct table *table)
{
	enum op_grouping by = table->profile->options->by;

	op_cell(&table->row, OP_WIDTH_NUMBER, "samples");
	op_cell(&table->row, OP_WIDTH_NUMBER, "%");
	if (table->event->period_ns)
		op_cell(&table->row, SECONDS_WIDTH, "seconds");
	if (op_is_elapsed_time(table->event)) {
		for (size_t i = 0; i < ARRAY_SIZE(shown_states); i++) {
			if (has_column(table, shown_states[i]))
				op_cell(&table->row, state_width(shown_states[i]),
					op_state_names[shown_states[i]]);
		}
	} else if (by == OP_BY_PROCESS_TREE) {
		op_cell(&table->row, OP_WIDTH_NUMBER, "own %");
	}
	op_cell(&table->row, 0, by == OP_BY_THREAD ? "thread" : "process");
	op_end_row(&table->row);
}

static void state_cells(struct table *table, uint32_t task)
{
	uint64_t counts[OP_NR_TASK_STATES] = { 0 };
	size_t count;
	const uint32_t *states = op_family(&table->states_of, task, &count);

	for (size_t i = 0; i < count; i++)
		counts[table->states.items[states[i]].key.subject] =
			*op_self(&table->states, states[i]);
	for (size_t i = 0; i < ARRAY_SIZE(shown_states); i++) {
		if (has_column(table, shown_states[i]))
			op_percent_cell(&table->row, state_width(shown_states[i]),
					counts[shown_states[i]], *op_self(&table->tasks, task));
	}
}

static char *describe_function(const struct op_profile *profile, uint32_t function)
{
	if (profile->functions[function].symbol)
		return op_strdup(op_function_name(profile, function));
	return op_format("[%s]", op_object_name(profile, profile->functions[function].object));
}

static char *describe_wait(const struct table *table, const struct op_key *key)
{
	uint32_t detail = key->detail >> STATE_BITS;
	char *own, *innermost, *text;

	if (table->described) {
		char **texts = table->described->texts.items;

		return op_format("%s%s%s", texts[key->subject], detail ? ": " : "",
				 detail ? texts[detail - 1] : "");
	}
	own = describe_function(table->profile, key->subject);
	innermost = describe_function(table->profile, detail);
	text = detail == key->subject ? op_format("in %s", own) :
					op_format("in %s, at %s", own, innermost);
	free(innermost);
	free(own);
	return text;
}

static void print_waits(struct table *table, uint32_t task)
{
	size_t count, most = table->described ? DESCRIBED_WAITS_SHOWN : WAITS_SHOWN;
	const uint32_t *waits = op_family(&table->waits_of, task, &count);

	for (size_t i = 0; i < count && i < most; i++) {
		const struct op_key *key = &table->waits.items[waits[i]].key;
		double share = op_percent(*op_self(&table->waits, waits[i]),
					  *op_self(&table->tasks, task));
		char *text;

		if (share < (table->described ? SMALLEST_DESCRIBED_WAIT : SMALLEST_WAIT))
			break;
		text = describe_wait(table, key);
		op_print_line(table->row.out, "    - ",
			      op_format("%4.1f%% %s %s", share,
					op_state_names[key->detail & ((1 << STATE_BITS) - 1)],
					text));
		free(text);
	}
}

static void print_task(struct table *table, uint32_t task, int depth)
{
	uint64_t inclusive = *op_inclusive(&table->tasks, task);
	bool is_wall = op_is_elapsed_time(table->event);
	char *name = op_format("%*s%s", 2 * depth, "",
			       table->names.items[table->tasks.items[task].key.subject]);

	op_count_cell(&table->row, OP_WIDTH_NUMBER, inclusive);
	op_percent_cell(&table->row, OP_WIDTH_NUMBER, inclusive, table->total);
	if (table->event->period_ns)
		seconds_cell(table, table->ns[task]);
	if (is_wall)
		state_cells(table, task);
	else if (table->profile->options->by == OP_BY_PROCESS_TREE)
		op_percent_cell(&table->row, OP_WIDTH_NUMBER, *op_self(&table->tasks, task),
				table->total);
	op_cell(&table->row, 0, name);
	op_end_row(&table->row);
	free(name);
	if (is_wall && table->profile->options->by != OP_BY_PROCESS_TREE)
		print_waits(table, task);
}

static void print_family(struct table *table, size_t parent, int depth)
{
	size_t count, nr_children;
	const uint32_t *tasks = op_family(&table->children, parent, &count);

	for (size_t i = 0; i < count; i++) {
		if (op_percent(*op_inclusive(&table->tasks, tasks[i]), table->total) <
		    table->profile->options->threshold)
			continue;
		op_family(&table->children, tasks[i], &nr_children);
		/* Such as the login shell: it only leads to what ran. */
		if (!depth && nr_children == 1 && !*op_self(&table->tasks, tasks[i])) {
			print_family(table, tasks[i], depth);
			continue;
		}
		print_task(table, tasks[i], depth);
		print_family(table, tasks[i], depth + 1);
	}
}

void op_print_event_tasks(const struct op_columns *events, size_t column,
			  const struct op_waits *described, bool is_first, FILE *out)
{
	const struct op_profile *profile = events->profile;
	struct table table = { profile, events->events[column], described, events->totals[column],
			       .row.out = out };

	op_single_column(&table.columns, profile);
	table.tasks.columns = table.states.columns = table.waits.columns = &table.columns;
	if (described) {
		table.tasks.subjects = &table.names;
		table.waits.subjects = &described->texts;
	}
	op_for_each_trace(trace, profile) {
		if (events->of_group[trace->group] == column)
			add_trace(&table, trace);
	}
	op_list_families(&table.children, &table.tasks, table.tasks.count, false);
	op_list_families(&table.states_of, &table.states, table.tasks.count, false);
	op_list_families(&table.waits_of, &table.waits, table.tasks.count, false);
	if (!is_first)
		putc('\n', out);
	if (!profile->options->no_header) {
		op_print_event_header(out, profile, table.event, is_first);
		print_titles(&table);
	}
	print_family(&table, table.tasks.count, 0);

	op_families_free(&table.waits_of);
	op_families_free(&table.states_of);
	op_families_free(&table.children);
	op_aggregate_free(&table.waits);
	op_aggregate_free(&table.states);
	op_aggregate_free(&table.tasks);
	free(table.ns);
	op_strings_free(&table.names);
	free(table.columns.of_group);
}

void op_print_tasks(const struct op_profile *profile, FILE *out)
{
	struct op_columns events;

	op_columns_by_event(&events, profile);
	for (size_t i = 0; i < events.count; i++)
		op_print_event_tasks(&events, i, NULL, !i, out);
	op_columns_free(&events);
}
