/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A profile in one file is a gzip-compressed tar of a session or archive directory.
 *
 * Reading one never creates a file by a name that it holds. Its members go into a
 * single nameless temporary file, and are then reached as PATH/MEMBER through
 * op_input_open(), as if PATH were a directory. Symbolic links and devices are
 * passed over.
 *
 * zlib does the compression. libarchive would do the rest, but as distributions build
 * it, it brings libxml2 and ICU onto boards that have no room for them.
 */
#ifndef OP_TAR_H
#define OP_TAR_H

#include <sys/stat.h>

#include "base/base.h"

/* Unpacked, headers included. */
#define OP_MAX_TAR_BYTES (4ULL << 30)
#define OP_MAX_TAR_MEMBERS 200000
#define OP_MAX_TAR_NAME 4096

/* Whether the regular file at @path starts as a tar does, compressed or not. */
bool op_is_tar(const char *path);

/* Reads and checks the whole file, unless that has been done. It may be a pipe. */
int op_tar_mount(const char *path, struct op_error *error);

/* Members that are open stay readable. */
void op_tar_unmount(const char *path);

/*
 * For reading many files in turn, without mounting them. Checks the whole file, and gives its
 * member @name for the caller to free; or NULL. Sets @has_mark if it has the member @mark too.
 */
uint8_t *op_tar_extract(const char *path, const char *name, size_t limit, size_t *size,
			const char *mark, bool *has_mark, struct op_error *error);
/* Unpacks only the start of @name, which must be the first member. Returns the bytes read, or 0. */
size_t op_tar_peek(const char *path, const char *name, void *bytes, size_t size);

/* A nameless file in $TMPDIR, or -1. */
int op_open_temporary(struct op_error *error);

/* Whether @path leads into a tar that has been mounted. */
bool op_is_in_tar(const char *path);
/* As op_open_regular() and stat(), for paths that may lead into a mounted tar. */
int op_input_open(const char *path, struct op_error *error);
int op_input_stat(const char *path, struct stat *status);

/* A tar that is being written. These return 0, or -1 with errno set: EOVERFLOW past a limit. */
struct op_tar_writer;

/* Takes over @fd. */
struct op_tar_writer *op_tar_create(int fd);
/* Starts a member, whose @size bytes must follow. */
int op_tar_add(struct op_tar_writer *writer, const char *name, uint64_t size, time_t modified);
int op_tar_write(struct op_tar_writer *writer, const void *bytes, size_t size);
/* Frees @writer. */
int op_tar_finish(struct op_tar_writer *writer);

#endif
