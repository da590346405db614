/* SPDX-License-Identifier: GPL-2.0 */
/* The source files that debug information names. */
#ifndef OP_SOURCE_FILE_H
#define OP_SOURCE_FILE_H

#include <sys/stat.h>

#include "profile/profile.h"

#define OP_MAX_SOURCE_BYTES (64 << 20)

struct op_source_file {
	/* Where it was found. */
	char *path;
	char *bytes;
	size_t size;
	/* Of the file that was read. */
	struct stat status;
};

/* One line, as it is in the file. Its ending follows its text. */
struct op_source_line {
	const char *text;
	size_t length;
	size_t ending_length;
};

/*
 * Looks for @name in the archive, in --search-dirs (with --base-dirs taken off),
 * under --root and at its own path. Free @source whatever the result.
 */
int op_source_file_read(struct op_source_file *source, const struct op_profile *profile,
			const char *name, struct op_error *error);
/* The same, for exactly the file at @path. The bytes are followed by a NUL. */
int op_source_file_read_path(struct op_source_file *source, const char *path,
			     struct op_error *error);
void op_source_file_free(struct op_source_file *source);

/* Whether @source, which was read for the script @name, is not what was run. */
bool op_script_has_changed(const struct op_profile *profile, const char *name,
			   const struct op_source_file *source);

/* Steps @line, zeroed at first, through @source as a compiler counts lines. */
bool op_source_file_next_line(const struct op_source_file *source, struct op_source_line *line);

/* Where an archive keeps the source @name. A new string. */
char *op_archived_source(const char *archive, const char *name);

#endif
