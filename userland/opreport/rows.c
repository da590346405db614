// SPDX-License-Identifier: GPL-2.0
/* Adding traces up into rows, and putting those in order. */
#include <stdlib.h>
#include <string.h>

#include "opreport.h"

static uint64_t hash_row(const struct row *row)
{
	return op_hash_word(op_hash_word(0, (uint64_t)row->owner << 32 | row->object),
			    row->function);
}

static uint64_t hash_item(const void *rows, uint32_t item)
{
	return hash_row(&((const struct rows *)rows)->items[item]);
}

static bool is_row(const void *rows, uint32_t item, const void *key)
{
	const struct row *a = &((const struct rows *)rows)->items[item], *b = key;

	return a->function == b->function && a->owner == b->owner && a->object == b->object;
}

static struct row key_of(const struct op_profile *profile, const struct op_trace *trace,
			 size_t frame, enum row_kind kind)
{
	struct row key = { .profile = profile,
			   .function = op_trace_function(profile, trace, frame) };

	key.object = profile->functions[key.function].object;
	key.owner = op_owner(profile, trace, key.object);
	if (kind == ROWS_OF_APPLICATIONS)
		key.object = key.owner;
	if (kind == ROWS_OF_APPLICATIONS || kind == ROWS_OF_IMAGES)
		key.function = OP_NOT_FOUND;
	return key;
}

static struct row *find_row(const struct rows *rows, const struct row *key)
{
	uint32_t item = op_index_find(&rows->index, hash_row(key), is_row, rows, key);

	return item == OP_NOT_FOUND ? NULL : &rows->items[item];
}

static struct row *add_row(struct rows *rows, const struct row *key)
{
	struct row *row = op_append(rows->items, rows->count);

	*row = *key;
	row->counts = op_calloc(key->profile->nr_groups, 2 * sizeof(*row->counts));
	row->inclusive = row->counts + key->profile->nr_groups;
	op_index_add(&rows->index, rows->count - 1, hash_item, rows);
	return row;
}

void collect_rows(struct rows *rows, const struct op_profile *profile, enum row_kind kind)
{
	*rows = (struct rows){ 0 };
	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_trace *trace = &profile->traces[i];
		size_t nr_frames = kind == ROWS_OF_STACKS ? trace->nr_frames : 1;

		for (size_t frame = 0; frame < nr_frames; frame++) {
			struct row key = key_of(profile, trace, frame, kind);
			struct row *row = find_row(rows, &key) ?: add_row(rows, &key);

			if (!frame)
				row->counts[trace->group] += trace->count;
			/* Recursion counts once. */
			if (row->last_trace != i + 1)
				row->inclusive[trace->group] += trace->count;
			row->last_trace = i + 1;
		}
	}
}

struct row *row_of(const struct rows *rows, const struct op_profile *profile,
		   const struct op_trace *trace)
{
	struct row key = key_of(profile, trace, 0, ROWS_OF_FUNCTIONS);

	return find_row(rows, &key);
}

void free_rows(struct rows *rows)
{
	for (size_t i = 0; i < rows->count; i++)
		free(rows->items[i].counts);
	free(rows->items);
	op_index_free(&rows->index);
	*rows = (struct rows){ 0 };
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
		       strcmp(a->profile->objects[first].name, b->profile->objects[second].name);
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
