/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Paths for a daemon that runs as root among other users' files. No symbolic link is
 * followed unless root, or our own user, made it. Failures return -1 and set errno.
 */
#ifndef OPROFILED_DIRECTORY_H
#define OPROFILED_DIRECTORY_H

#include "base/base.h"

/* @path is relative to @at, and is made if it is missing and @create is set. */
int open_directory(int at, const char *path, bool create);
/* The same for SESSION_DIR/@below, always creating. */
int open_session_directory(const char *session_dir, const char *below, struct op_error *error);

/* In words, why a path could not be opened. It reads errno. */
const char *path_fault(void);

/* Opens an existing regular file, or with O_CREAT a new one, that has no other name. */
int open_plain_file(int directory, const char *name, int flags);
/* Makes a new file that all may read, in place of whatever has that name. */
int replace_file(int directory, const char *name, const char *text);
/* Reads the start of a file into @text, terminated. Returns its length. */
int read_text(int directory, const char *path, char *text, size_t size);

#endif
