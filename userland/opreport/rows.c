// SPDX-License-Identifier: GPL-2.0
/* Adding traces up into rows, pairing those of two profiles, and putting them in order. */
#include <stdlib.h>
#include <string.h>

#include "opreport.h"

/* The parent is the owner, the subject the function, and the detail the object. */
static struct op_key key_of(const struct op_profile *profile, const struct op_trace *trace,
			    size_t frame, enum row_kind kind)
{
	uint32_t function = op_trace_function(profile, trace, frame);
	uint32_t object = profile->functions[function].object;
	struct op_key key = { op_owner(profile, trace, object), function, object };

	if (kind == ROWS_OF_APPLICATIONS)
		key.detail = key.parent;
	if (kind == ROWS_OF_APPLICATIONS || kind == ROWS_OF_IMAGES)
		key.subject = OP_NOT_FOUND;
	return key;
}

void collect_rows(struct rows *rows, const struct op_profile *profile, enum row_kind kind)
{
	*rows = (struct rows){ .sums.columns = &rows->columns };
	op_columns_by_group(&rows->columns, profile);
	op_for_each_trace(trace, profile) {
		size_t nr_frames = kind == ROWS_OF_STACKS ? trace->nr_frames : 1;

		for (size_t frame = 0; frame < nr_frames; frame++)
			op_aggregate_add(&rows->sums, key_of(profile, trace, frame, kind), trace,
					 !frame);
	}
	for (size_t i = 0; i < rows->sums.count; i++) {
		const struct op_key *key = &rows->sums.items[i].key;

		*op_append(rows->items, rows->count) = (struct row){ profile,
								     key->parent,
								     key->detail,
								     key->subject,
								     op_self(&rows->sums, i),
								     op_inclusive(&rows->sums, i),
								     NULL };
	}
}

struct row *row_of(const struct rows *rows, const struct op_profile *profile,
		   const struct op_trace *trace)
{
	return &rows->items[op_aggregate_find(&rows->sums,
					      key_of(profile, trace, 0, ROWS_OF_FUNCTIONS))];
}

void free_rows(struct rows *rows)
{
	free(rows->items);
	op_aggregate_free(&rows->sums);
	op_columns_free(&rows->columns);
	*rows = (struct rows){ 0 };
}

void pair_rows(struct rows *new, struct rows *old)
{
	struct op_pairing pairing;
	struct op_families by_function;
	uint32_t *old_function;

	op_pair(&pairing, old->columns.profile, new->columns.profile);
	old_function = op_find_old_functions(&pairing);
	op_list_families(&by_function, &old->sums, old->columns.profile->nr_functions, true);
	for (size_t i = 0; i < old->count; i++)
		old->items[i].old = &old->items[i];
	for (struct row *row = new->items; row < new->items + new->count; row++) {
		const uint32_t *twins = NULL;
		size_t count = 0;

		row->old = NULL;
		if (old_function[row->function] != OP_NOT_FOUND)
			twins = op_family(&by_function, old_function[row->function], &count);
		for (size_t i = 0; i < count && !row->old; i++) {
			struct row *twin = &old->items[twins[i]];

			if (twin->old && pairing.image_of[OP_OLD][twin->owner] ==
						 pairing.image_of[OP_NEW][row->owner]) {
				row->old = twin;
				twin->old = NULL;
			}
		}
	}
	op_families_free(&by_function);
	free(old_function);
	op_pairing_free(&pairing);
}

bool has_one_owner(const struct rows *rows)
{
	for (size_t i = 1; i < rows->count; i++) {
		if (rows->items[i].owner != rows->items[0].owner)
			return false;
	}
	return true;
}

uint64_t row_address(const struct row *row)
{
	return op_function_address(row->profile, row->function);
}

struct row **list_rows(const struct rows *rows)
{
	struct row **list = op_calloc(rows->count, sizeof(struct row *));

	for (size_t i = 0; i < rows->count; i++)
		list[i] = &rows->items[i];
	return list;
}

static int compare_objects(const struct row *a, uint32_t first, const struct row *b,
			   uint32_t second)
{
	if (a->profile == b->profile && first == second)
		return 0;
	return strcmp(op_object_name(a->profile, first), op_object_name(b->profile, second)) ?:
		       strcmp(a->profile->images.objects[first].name,
			      b->profile->images.objects[second].name);
}

static int compare_lines(const struct row *a, const struct row *b)
{
	struct op_line first = op_function_line(a->profile, a->function);
	struct op_line second = op_function_line(b->profile, b->function);

	return strcmp(first.file ?: "", second.file ?: "") ?:
		       op_compare(first.number, second.number);
}

static int compare_by(enum op_graph_order order, const struct row *a, const struct row *b)
{
	bool functions = a->function != OP_NOT_FOUND;

	switch (order) {
	case OP_ORDER_SELF:
		return op_compare(b->counts[0], a->counts[0]);
	case OP_ORDER_INCLUSIVE:
		return op_compare(b->inclusive[0], a->inclusive[0]);
	case OP_ORDER_IMAGE:
		return compare_objects(a, a->object, b, b->object);
	case OP_ORDER_APPLICATION:
		return compare_objects(a, a->owner, b, b->owner);
	case OP_ORDER_SYMBOL:
		return functions ? strcmp(op_function_name(a->profile, a->function),
					  op_function_name(b->profile, b->function)) :
				   0;
	case OP_ORDER_LINE:
		return functions ? compare_lines(a, b) : 0;
	case OP_ORDER_ADDRESS:
		return functions ? op_compare(row_address(a), row_address(b)) : 0;
	}
	return 0;
}

/* musl gained qsort_r() only in 2022. */
static const struct settings *sorting;

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = *(const struct row *const *)left,
			 *b = *(const struct row *const *)right;
	int result = 0;

	for (size_t i = 0; !result && i < sorting->nr_orders; i++) {
		/* A tie is not worth reading debug information that will not be shown. */
		if (sorting->orders[i] != OP_ORDER_LINE || sorting->sorts_by_line)
			result = compare_by(sorting->orders[i], a, b);
	}
	return sorting->graph.reverse ? -result : result;
}

void sort_rows(struct row **list, size_t count, const struct settings *settings)
{
	sorting = settings;
	qsort(list, count, sizeof(struct row *), compare_rows);
	sorting = NULL;
}
