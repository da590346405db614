/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file mapped into memory, which another process may rewrite at any moment: cp does
 * so to a program that is being replaced. Pages that the file loses read as zeros,
 * where they would raise SIGBUS. Whoever reads them asks whether the file has changed.
 */
#ifndef OP_MAPPING_H
#define OP_MAPPING_H

#include <sys/stat.h>

#include "base/base.h"

struct op_mapping {
	uint8_t *bytes;
	size_t size;
	struct stat status;
	/* The file, which is closed with the mapping; or -1, to go by its path. */
	int fd;
	/* The rest is private. */
	volatile bool lost_pages;
	struct op_mapping *next;
};

/* Private and writable, because libdw relocates and unpacks in place. The error is a clause. */
struct op_mapping *op_map(int fd, struct op_error *error);
void op_unmap(struct op_mapping *mapping);

/* Whether the file, opened as @path, was written to since. Replacing it by a rename is harmless. */
bool op_mapping_has_changed(const struct op_mapping *mapping, const char *path);

#endif
