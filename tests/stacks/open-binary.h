/* SPDX-License-Identifier: GPL-2.0 */
/* For the tools in this folder, which look into a file that no recording names. */
#ifndef OPEN_BINARY_H
#define OPEN_BINARY_H

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>

#include "symbols/binary.h"

/* @path begins with @search's root, if that has one. */
static inline struct op_binary *open_binary(const char *path, const struct op_search *search)
{
	struct op_image image = { .name = op_strdup(path + strlen(search->root ?: "")) };
	const void *id;

	elf_version(EV_CURRENT);
	image.facts.build_id_size =
		dwelf_elf_gnu_build_id(elf_begin(open(path, O_RDONLY), ELF_C_READ, NULL), &id);
	if (image.facts.build_id_size > OP_MAX_BUILD_ID)
		op_die("%s has no build ID", path);
	memcpy(image.facts.build_id, id, image.facts.build_id_size);
	return op_binary_new(&image, search);
}

#endif
