// SPDX-License-Identifier: GPL-2.0
/* The transformations of a profile that is the sum of many. */
#include <stdlib.h>
#include <string.h>

#include "profile/aggregate.h"
#include "profile/internal.h"

void op_join_builds(struct op_profile *profile)
{
	size_t count = profile->nr_functions;
	/* By function: its name's number; then its new number. By name: the function that stays. */
	uint32_t *name_of = op_calloc(count, sizeof(*name_of));
	uint32_t *new_number = op_calloc(count, sizeof(*new_number));
	uint32_t *kept = op_calloc(count, sizeof(*kept));
	/* One build has two functions of that name, as static ones may be. */
	bool *is_ambiguous = op_calloc(count, sizeof(*is_ambiguous));
	struct op_strings names = { 0 }, in_builds = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct op_function *function = &profile->functions[i];
		size_t known = in_builds.count;

		if (!function->symbol)
			continue;
		name_of[i] = op_strings_take(
			&names, op_format("%u %s", function->object, function->symbol->name));
		is_ambiguous[name_of[i]] |=
			op_strings_take(&in_builds, op_format("%u %p", name_of[i],
							      (void *)function->binary)) < known;
	}
	memset(kept, 0xff, count * sizeof(*kept));
	profile->nr_functions = 0;
	for (size_t i = 0; i < count; i++) {
		bool joins = profile->functions[i].symbol && !is_ambiguous[name_of[i]];

		new_number[i] = joins ? kept[name_of[i]] : OP_NOT_FOUND;
		if (new_number[i] != OP_NOT_FOUND)
			continue;
		new_number[i] = profile->nr_functions++;
		profile->functions[new_number[i]] = profile->functions[i];
		if (joins)
			kept[name_of[i]] = new_number[i];
	}
	for (size_t i = 0; i < profile->nr_locations; i++)
		profile->locations[i].function = new_number[profile->locations[i].function];
	op_strings_free(&in_builds);
	op_strings_free(&names);
	free(is_ambiguous);
	free(kept);
	free(new_number);
	free(name_of);
}

struct divider {
	struct op_profile *profile;
	uint32_t *trace_of;
	/* By old trace: the new one that was last made of it, plus 1. */
	uint32_t *latest;
	struct op_trace *traces;
	size_t count;
};

/* Parts come in order of @object. */
static void divide_part(struct divider *divider, size_t part, uint32_t object)
{
	const struct op_profile *profile = divider->profile;
	size_t count;
	struct op_share *shares = op_read_shares(&profile->recording.parts,
						 &profile->recording.session, part, &count);

	for (const struct op_share *share = shares; share < shares + count; share++) {
		uint32_t old = divider->trace_of[op_stack_id(share->stack)];
		struct op_trace *trace;

		if (old == OP_NOT_FOUND)
			continue;
		trace = divider->latest[old] ? &divider->traces[divider->latest[old] - 1] : NULL;
		if (!trace || trace->application != object) {
			trace = op_append(divider->traces, divider->count);
			*trace = profile->traces[old];
			trace->count = trace->ns = 0;
			trace->application = object;
			divider->latest[old] = divider->count;
		}
		trace->count += share->count;
		trace->ns += share->ns;
	}
	free(shares);
}

static int by_number(const void *numbers, uint32_t a, uint32_t b)
{
	return op_compare(((const uint32_t *)numbers)[a], ((const uint32_t *)numbers)[b]);
}

static int by_stack(const void *left, const void *right)
{
	const struct op_trace *a = left, *b = right;

	return op_compare(a->stored, b->stored) ?: op_compare(a->application, b->application);
}

void op_list_by_label(struct op_profile *profile, const char *key)
{
	const struct op_parts *parts = &profile->recording.parts;
	uint32_t *order = op_calloc(parts->count, sizeof(*order));
	uint32_t *object_of = op_calloc(parts->count, sizeof(*object_of));
	struct divider divider = { profile, op_index_traces(profile),
				   op_calloc(profile->nr_traces, sizeof(uint32_t)), NULL, 0 };
	size_t first_object = profile->images.nr_objects;
	struct op_strings values = { 0 };

	for (size_t i = 0; i < parts->count; i++) {
		char *name = op_name_value(parts->labels.items[parts->items[i].labels], key);

		order[i] = i;
		object_of[i] = first_object + op_strings_add(&values, name);
		if (object_of[i] < profile->images.nr_objects)
			free(name);
		else
			op_add_object(&profile->images, name, name, OP_IMAGE_UNKNOWN);
	}
	op_sort_numbers(order, parts->count, by_number, object_of);
	for (size_t i = 0; i < parts->count; i++)
		divide_part(&divider, order[i], object_of[order[i]]);
	qsort(divider.traces, divider.count, sizeof(*divider.traces), by_stack);
	free(profile->traces);
	profile->traces = divider.traces;
	profile->nr_traces = divider.count;
	op_strings_free(&values);
	free(divider.latest);
	free(divider.trace_of);
	free(object_of);
	free(order);
}
