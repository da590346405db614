// SPDX-License-Identifier: GPL-2.0
#include "profile/aggregate.h"

#include <stdlib.h>
#include <string.h>

static bool same_event(const struct op_event *a, const struct op_event *b)
{
	return !strcmp(a->name, b->name) && a->count == b->count && a->unit_mask == b->unit_mask &&
	       a->extra == b->extra && (a->count || a->period_ns == b->period_ns);
}

static void make_columns(struct op_columns *columns, const struct op_profile *profile,
			 bool by_event)
{
	*columns = (struct op_columns){
		.profile = profile,
		.of_group = op_calloc(profile->nr_groups, sizeof(uint32_t)),
		.totals = op_calloc(profile->nr_groups, sizeof(uint64_t)),
		.events = op_calloc(profile->nr_groups, sizeof(struct op_event *)),
	};
	/* Groups come in the order of their events. */
	for (size_t i = 0; i < profile->nr_groups; i++) {
		const struct op_group *group = &profile->groups[i];

		if (!i || !by_event || !same_event(group->event, group[-1].event))
			columns->events[columns->count++] = group->event;
		columns->of_group[i] = columns->count - 1;
		columns->totals[columns->count - 1] += group->total;
	}
}

void op_columns_by_group(struct op_columns *columns, const struct op_profile *profile)
{
	make_columns(columns, profile, false);
}

void op_columns_by_event(struct op_columns *columns, const struct op_profile *profile)
{
	make_columns(columns, profile, true);
}

void op_single_column(struct op_columns *columns, const struct op_profile *profile)
{
	*columns = (struct op_columns){ .profile = profile, .count = 1 };
	columns->of_group = op_calloc(profile->nr_groups, sizeof(*columns->of_group));
}

void op_columns_free(struct op_columns *columns)
{
	free(columns->of_group);
	free(columns->totals);
	free(columns->events);
}

static uint64_t hash_key(const struct op_key *key)
{
	return op_hash_word(op_hash_word(0, (uint64_t)key->parent << 32 | key->subject),
			    key->detail);
}

static uint64_t hash_item(const void *aggregate, uint32_t item)
{
	return hash_key(&((const struct op_aggregate *)aggregate)->items[item].key);
}

static bool has_key(const void *aggregate, uint32_t item, const void *key)
{
	return !memcmp(&((const struct op_aggregate *)aggregate)->items[item].key, key,
		       sizeof(struct op_key));
}

uint32_t op_aggregate_find(const struct op_aggregate *aggregate, struct op_key key)
{
	return op_index_find(&aggregate->index, hash_key(&key), has_key, aggregate, &key);
}

uint32_t op_aggregate_add(struct op_aggregate *aggregate, struct op_key key,
			  const struct op_trace *trace, bool is_leaf)
{
	uint32_t item = op_aggregate_find(aggregate, key);
	uint32_t column = aggregate->columns->of_group[trace->group];
	uint64_t count = aggregate->adds_squares ?
				 op_trace_squares(aggregate->columns->profile, trace) :
				 trace->count;

	if (item == OP_NOT_FOUND) {
		item = aggregate->count;
		aggregate->samples = op_grow(aggregate->samples, item,
					     2 * aggregate->columns->count * sizeof(uint64_t));
		op_append(aggregate->items, aggregate->count)->key = key;
		op_index_add(&aggregate->index, item, hash_item, aggregate);
	}
	if (is_leaf)
		op_self(aggregate, item)[column] += count;
	if (aggregate->items[item].last_counted != trace)
		op_inclusive(aggregate, item)[column] += count;
	aggregate->items[item].last_counted = trace;
	return item;
}

void op_aggregate_free(struct op_aggregate *aggregate)
{
	free(aggregate->items);
	free(aggregate->samples);
	op_index_free(&aggregate->index);
}

/* musl gained qsort_r() only in 2022. */
static struct {
	op_compare_fn *compare;
	const void *context;
} sorting;

static int compare_numbers(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return sorting.compare(sorting.context, a, b) ?: op_compare(a, b);
}

void op_sort_numbers(uint32_t *numbers, size_t count, op_compare_fn *compare, const void *context)
{
	sorting.compare = compare;
	sorting.context = context;
	if (count > 1)
		qsort(numbers, count, sizeof(*numbers), compare_numbers);
	sorting.context = NULL;
}

static int most_samples_first(const void *context, uint32_t a, uint32_t b)
{
	const struct op_aggregate *aggregate = context;
	int order = op_compare(op_inclusive(aggregate, b)[0], op_inclusive(aggregate, a)[0]);

	if (order || !aggregate->subjects)
		return order;
	return strcmp(aggregate->subjects->items[aggregate->items[a].key.subject],
		      aggregate->subjects->items[aggregate->items[b].key.subject]);
}

static size_t family_of(const struct op_aggregate_item *item, size_t nr_families, bool by_subject)
{
	uint32_t family = by_subject ? item->key.subject : item->key.parent;

	return family < nr_families ? family : nr_families;
}

void op_list_families(struct op_families *families, const struct op_aggregate *aggregate,
		      size_t nr_families, bool by_subject)
{
	uint32_t *starts = op_calloc(nr_families + 2, sizeof(*starts));
	uint32_t *members = op_calloc(aggregate->count + 1, sizeof(*members));

	for (size_t i = 0; i < aggregate->count; i++)
		starts[family_of(&aggregate->items[i], nr_families, by_subject)]++;
	for (size_t i = 0; i <= nr_families; i++)
		starts[i + 1] += starts[i];
	/* Filling each family from its end leaves its start behind. */
	for (size_t i = aggregate->count; i--;)
		members[--starts[family_of(&aggregate->items[i], nr_families, by_subject)]] = i;
	for (size_t i = 0; i <= nr_families; i++)
		op_sort_numbers(members + starts[i], starts[i + 1] - starts[i], most_samples_first,
				aggregate);
	*families = (struct op_families){ members, starts };
}

void op_families_free(struct op_families *families)
{
	free(families->members);
	free(families->starts);
}
