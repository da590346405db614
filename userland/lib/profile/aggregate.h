/* SPDX-License-Identifier: GPL-2.0 */
/* Adding traces up under keys: functions, arcs, lines and the nodes of trees are all aggregates. */
#ifndef OP_AGGREGATE_H
#define OP_AGGREGATE_H

#include "profile/profile.h"

/* What counts are kept apart by. */
struct op_columns {
	const struct op_profile *profile;
	size_t count;
	uint32_t *of_group;
	uint64_t *totals;
	const struct op_event **events;
};

void op_columns_by_group(struct op_columns *columns, const struct op_profile *profile);
/* Adds CPUs and threads up. */
void op_columns_by_event(struct op_columns *columns, const struct op_profile *profile);
/* For traces that the caller picks, so it has no total and no event. */
void op_single_column(struct op_columns *columns, const struct op_profile *profile);
void op_columns_free(struct op_columns *columns);

struct op_key {
	/* The item that this one hangs from, such as an arc's caller; or 0 if none do. */
	uint32_t parent;
	uint32_t subject;
	uint32_t detail;
};

struct op_aggregate_item {
	struct op_key key;
	const struct op_trace *last_counted;
};

/* Starts as { .columns = columns }. Items are numbered in order of arrival. */
struct op_aggregate {
	const struct op_columns *columns;
	/* If the subjects are texts, these put equal counts in order. Or else arrival does. */
	const struct op_strings *subjects;
	/* Adds up the squares of the weights that thinning gave, in place of the samples. */
	bool adds_squares;
	struct op_aggregate_item *items;
	size_t count;
	uint64_t *samples;
	struct op_index index;
};

/* Counts @trace for @key, once however often it is given, and returns the item. */
uint32_t op_aggregate_add(struct op_aggregate *aggregate, struct op_key key,
			  const struct op_trace *trace, bool is_leaf);
/* OP_NOT_FOUND if nothing was counted for @key. */
uint32_t op_aggregate_find(const struct op_aggregate *aggregate, struct op_key key);
void op_aggregate_free(struct op_aggregate *aggregate);

/* These have one count for each column. */
static inline uint64_t *op_self(const struct op_aggregate *aggregate, size_t item)
{
	return aggregate->samples + 2 * item * aggregate->columns->count;
}

static inline uint64_t *op_inclusive(const struct op_aggregate *aggregate, size_t item)
{
	return op_self(aggregate, item) + aggregate->columns->count;
}

/* The items of an aggregate by parent or by subject, each family with the most samples first. */
struct op_families {
	uint32_t *members;
	uint32_t *starts;
};

/* Items whose parent, or subject, is not below @nr_families make up family @nr_families. */
void op_list_families(struct op_families *families, const struct op_aggregate *aggregate,
		      size_t nr_families, bool by_subject);
void op_families_free(struct op_families *families);

static inline const uint32_t *op_family(const struct op_families *families, size_t family,
					size_t *count)
{
	*count = families->starts[family + 1] - families->starts[family];
	return families->members + families->starts[family];
}

/* Sorts numbers that stand for something in @context. Ties keep to the numbers' own order. */
typedef int op_compare_fn(const void *context, uint32_t a, uint32_t b);
void op_sort_numbers(uint32_t *numbers, size_t count, op_compare_fn *compare, const void *context);

#endif
