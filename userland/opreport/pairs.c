// SPDX-License-Identifier: GPL-2.0
/* Finding the same function in two profiles: by name, image and application. */
#include <stdlib.h>
#include <string.h>

#include "opreport.h"

struct key {
	const char *function;
	const char *image;
	const char *application;
	struct row *row;
};

static int compare_names(const struct key *a, const struct key *b)
{
	return strcmp(a->function, b->function)	  ?:
		       strcmp(a->image, b->image) ?:
						    strcmp(a->application, b->application);
}

/* Static functions of one name pair up in the order of their addresses. */
static int compare_keys(const void *left, const void *right)
{
	const struct key *a = left, *b = right;

	return compare_names(a, b) ?: op_compare(row_address(a->row), row_address(b->row));
}

static struct key *sorted_keys(const struct rows *rows, bool ignore_program)
{
	struct key *keys = op_calloc(rows->count, sizeof(*keys));

	for (size_t i = 0; i < rows->count; i++) {
		struct row *row = &rows->items[i];
		const struct op_object *objects = row->profile->objects;

		row->old = NULL;
		keys[i] = (struct key){
			.function = op_function_name(row->profile, row->function),
			.image = row->object == row->owner ? "" : objects[row->object].name,
			.application = ignore_program ? "" : objects[row->owner].name,
			.row = row,
		};
	}
	qsort(keys, rows->count, sizeof(*keys), compare_keys);
	return keys;
}

void pair_rows(struct rows *new, struct rows *old, bool across_programs)
{
	struct key *new_keys = sorted_keys(new, across_programs);
	struct key *old_keys = sorted_keys(old, across_programs);
	size_t at = 0;

	for (size_t i = 0; i < old->count; i++) {
		while (at < new->count && compare_names(&new_keys[at], &old_keys[i]) < 0)
			at++;
		if (at < new->count && !compare_names(&new_keys[at], &old_keys[i]))
			new_keys[at++].row->old = old_keys[i].row;
		else
			old_keys[i].row->old = old_keys[i].row;
	}
	free(new_keys);
	free(old_keys);
}
