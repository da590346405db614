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
/* @name as a path that cannot leave @directory. */
char *op_path_inside(const char *directory, const char *name);

/* Creates the directories that lead to @path, refusing links past its first @given bytes. */
int op_make_parents(const char *path, size_t given, struct op_error *error);

#endif
