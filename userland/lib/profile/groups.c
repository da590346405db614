// SPDX-License-Identifier: GPL-2.0
/* What counts are kept apart by: a group of columns for each event, task or CPU, and rows by task. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"

#define MAX_GROUPS 1024

struct member {
	struct op_group group;
	/* With the event's extra bits above it. */
	uint64_t unit_mask;
	uint32_t context;
};

static int compare_events(const struct member *a, const struct member *b)
{
	const struct op_event *x = a->group.event, *y = b->group.event;

	/* The timer has no count: its period stands in. */
	return op_compare(x->is_for_metrics, y->is_for_metrics) ?:
		       strcmp(x->name, y->name)			?:
		       op_compare(x->count, y->count)		?:
		       op_compare(x->count ? 0 : x->period_ns, y->count ? 0 : y->period_ns) ?:
		       op_compare(a->unit_mask, b->unit_mask);
}

static int compare_groups(const struct member *a, const struct member *b)
{
	return compare_events(a, b)					?:
		       op_compare(a->group.tgid, b->group.tgid)		?:
		       op_compare(a->group.tid, b->group.tid)		?:
		       op_compare(a->group.cpu, b->group.cpu)		?:
		       op_compare(a->group.counters, b->group.counters) ?:
		       op_compare(a->group.thinning, b->group.thinning);
}

static int compare_members(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return compare_groups(a, b) ?: op_compare(a->context, b->context);
}

/* The contexts that have samples, in column order. */
static struct member *list_members(const struct op_profile *profile, size_t *count)
{
	const struct op_session *session = &profile->recording.session;
	uint64_t *totals = op_calloc(session->nr_contexts, sizeof(*totals));
	struct member *members = op_calloc(session->nr_contexts, sizeof(*members));
	unsigned int merge = profile->options->merge;

	op_for_each_trace(trace, profile)
		totals[op_trace_stack(profile, trace)->context] += trace->count;
	*count = 0;
	for (size_t i = 0; i < session->nr_contexts; i++) {
		const struct op_context *context = &session->contexts[i];
		const struct op_event *event = &session->events[context->event];
		bool has_metrics = profile->options->metrics && context->counters;

		if (!totals[i])
			continue;
		members[(*count)++] = (struct member){
			.group = { .event = event,
				   .tgid = merge & OP_MERGE_TGID ? OP_ALL : context->tgid,
				   .tid = merge & OP_MERGE_TID ? OP_ALL : context->tid,
				   .cpu = merge & OP_MERGE_CPU ? OP_ALL : context->cpu,
				   .counters = has_metrics ? context->counters : 0,
				   .thinning = has_metrics ? context->thinning : 0,
				   .total = totals[i] },
			.unit_mask = merge & OP_MERGE_UNIT_MASK ?
					     0 :
					     (uint64_t)event->extra << 32 | event->unit_mask,
			.context = i,
		};
	}
	free(totals);
	qsort(members, *count, sizeof(*members), compare_members);
	return members;
}

/* A bit for each op_axis that varies. A thread implies its process, so those two count as one. */
static unsigned int varying_axes(const struct member *members, size_t count)
{
	unsigned int axes = 0;

	for (size_t i = 1; i < count; i++) {
		const struct op_group *a = &members[i - 1].group, *b = &members[i].group;

		axes |= !!compare_events(&members[i - 1], &members[i]) << OP_AXIS_EVENT;
		axes |= (a->tgid != b->tgid) << OP_AXIS_TGID;
		axes |= (a->tgid == b->tgid && a->tid != b->tid) << OP_AXIS_TID;
		axes |= (a->cpu != b->cpu) << OP_AXIS_CPU;
	}
	return axes & 1 << OP_AXIS_TID ? axes & ~(1U << OP_AXIS_TGID) : axes;
}

static char *title_of(const struct op_group *group, enum op_axis axis)
{
	const char *tag = axis == OP_AXIS_CPU ? "cpu" : axis == OP_AXIS_TID ? "tid" : "tgid";
	uint32_t number = op_group_number(group, axis);

	if (axis == OP_AXIS_NONE || axis == OP_AXIS_EVENT)
		return op_format("%s:%" PRIu32, group->event->name, group->event->count);
	return number == OP_ALL ? op_format("%s:all", tag) : op_format("%s:%" PRIu32, tag, number);
}

int op_check_groups(const struct op_profile *profile, struct op_error *error)
{
	static const char *const names[] = { "", "event", "tgid", "tid", "cpu" };
	enum op_axis second = profile->second_axis;

	if (second)
		return op_fail(
			error,
			"Already displaying results for parameter %s, and %s varies too. Only one may: choose with %s:VALUE, or add up with --merge=%s.",
			names[profile->axis], names[second], names[profile->axis],
			second == OP_AXIS_TID ? "tgid" : names[second]);
	if (profile->nr_groups > MAX_GROUPS)
		return op_fail(
			error,
			"%zu columns are too many to show (the limit is %d): choose with %s:LIST, or add up with --merge=all.",
			profile->nr_groups, MAX_GROUPS, names[profile->axis]);
	return 0;
}

void op_make_groups(struct op_profile *profile)
{
	uint32_t *group_of = op_calloc(profile->recording.session.nr_contexts, sizeof(*group_of));
	size_t count;
	struct member *members = list_members(profile, &count);
	unsigned int axes = varying_axes(members, count), others = axes & (axes - 1);

	profile->axis = axes ? __builtin_ctz(axes) : OP_AXIS_NONE;
	profile->second_axis = others ? __builtin_ctz(others) : OP_AXIS_NONE;
	for (size_t i = 0; i < count; i++) {
		if (i && !compare_groups(&members[i - 1], &members[i])) {
			profile->groups[profile->nr_groups - 1].total += members[i].group.total;
		} else {
			members[i].group.title = title_of(&members[i].group, profile->axis);
			*op_append(profile->groups, profile->nr_groups) = members[i].group;
		}
		group_of[members[i].context] = profile->nr_groups - 1;
	}
	op_for_each_trace(trace, profile)
		trace->group = group_of[op_trace_stack(profile, trace)->context];
	free(members);
	free(group_of);
}

bool op_is_hot(const struct op_profile *profile, const uint64_t *counts, const uint64_t *totals)
{
	for (size_t i = 0; i < profile->nr_groups; i++) {
		if (op_percent(counts[i], totals ? totals[i] : profile->groups[i].total) >=
		    profile->options->threshold)
			return true;
	}
	return false;
}

void op_list_by_task(struct op_profile *profile, enum op_grouping by)
{
	size_t first_object = profile->images.nr_objects;
	struct op_strings names = { 0 };

	op_for_each_trace(trace, profile) {
		const struct op_context *context = op_trace_context(profile, trace);
		char *name = by == OP_BY_THREAD ? op_thread_label(profile, context) :
						  op_strdup(op_process_name(profile, context));

		trace->application = first_object + op_strings_add(&names, name);
		if (trace->application < profile->images.nr_objects)
			free(name);
		else
			op_add_object(&profile->images, name, name, OP_IMAGE_UNKNOWN);
	}
	op_strings_free(&names);
}
