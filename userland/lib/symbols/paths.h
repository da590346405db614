/* SPDX-License-Identifier: GPL-2.0 */
/* File names, and finding files in another machine's tree. */
#ifndef OP_PATHS_H
#define OP_PATHS_H

#include "base/base.h"

const char *op_base_name(const char *path);

/* These give new strings. This one drops ".", repeated slashes and every ".." that it can. */
char *op_clean_path(const char *path);
/* @path as seen with @root as "/", absolute links included. @root may be NULL. */
char *op_path_under(const char *root, const char *path);

/* Creates the directories that lead to @path, refusing links past its first @trusted bytes. */
int op_make_parents(const char *path, size_t trusted, struct op_error *error);

/*
 * The paths of the files called @name at any depth under @directory, in a fixed
 * order, one for each @nth; then NULL. A directory is read once in a run.
 */
const char *op_find_by_name(const char *directory, const char *name, size_t nth);

#endif
