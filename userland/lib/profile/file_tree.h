/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the one-file profiles under a directory. */
#ifndef OP_FILE_TREE_H
#define OP_FILE_TREE_H

#include "base/words.h"

/* @failure is an errno if @path is a directory that cannot be read. Any result but 0 ends the walk. */
typedef int op_visit_fn(void *data, const char *path, int failure);

/*
 * Visits @path if it is a file, or else each NAME.op below it, in order of name. It passes over
 * names that begin with a dot, and those in @skipped unless that is NULL. Returns the last result.
 */
int op_walk_profiles(const char *path, const struct op_words *skipped, op_visit_fn *visit,
		     void *data);

#endif
