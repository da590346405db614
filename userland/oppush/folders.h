/* SPDX-License-Identifier: GPL-2.0 */
/* All that oppush remembers is where a file lies: waiting, or in one of two folders beside that. */
#ifndef OPPUSH_FOLDERS_H
#define OPPUSH_FOLDERS_H

#include "base/base.h"

#define SENT_FOLDER "sent"
#define REFUSED_FOLDER "refused"

/*
 * Moves @path into @folder, where it replaces only a copy of itself. Unless @reason is NULL, that
 * is written beside it first. Returns 0, or -1.
 */
int file_away(const char *path, const char *folder, const char *reason, struct op_error *error);
/* Whether @folder has a file of the same name and bytes, as when a spool is copied again. */
bool has_copy_in(const char *path, const char *folder);

#endif
