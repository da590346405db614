/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which file of one profile is which file of another. A tree may have moved between
 * the two, but one tree may also hold many files of one name, such as utils.py.
 */
#ifndef OP_PATH_PAIRS_H
#define OP_PATH_PAIRS_H

#include "base/strings.h"

enum op_side {
	OP_OLD,
	OP_NEW,
	OP_NR_SIDES
};

struct op_paired_path {
	enum op_side side;
	const char *path;
	/* The end of the path that is shown. It grows until it tells namesakes apart. */
	const char *name;
	/* Its name alone does not identify it, as packages reuse names. */
	bool is_script;
	/* Only paths of one group can be one file. */
	uint32_t group;
	/* The same file in the other profile, or OP_NOT_FOUND. */
	uint32_t twin;
};

/* A zeroed one is empty. */
struct op_path_pairs {
	struct op_paired_path *items;
	size_t count;
	struct op_strings keys;
	struct op_strings groups;
};

/* Returns its number, the same each time. @path's texts must outlive @pairs and their names. */
uint32_t op_add_path(struct op_path_pairs *pairs, struct op_paired_path path, const char *group);
/* Sets each twin and name. */
void op_pair_paths(struct op_path_pairs *pairs);
void op_path_pairs_free(struct op_path_pairs *pairs);

/* The number that stands for both twins: that of the newer. */
static inline uint32_t op_path_pair(const struct op_path_pairs *pairs, uint32_t number)
{
	const struct op_paired_path *path = &pairs->items[number];

	return path->side == OP_OLD && path->twin != OP_NOT_FOUND ? path->twin : number;
}

#endif
