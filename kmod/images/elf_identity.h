/* SPDX-License-Identifier: GPL-2.0 */
/* What tells one build of an ELF file from another. Process context. */
#ifndef OPROFILE_IMAGES_ELF_IDENTITY_H
#define OPROFILE_IMAGES_ELF_IDENTITY_H

#include <linux/fs.h>

#include "oprofilefs/stream.h"

/* Fills in the base, and the build ID or, failing that, the text hash. */
int op_elf_identify(struct file *file, struct op_image_facts *facts);
bool op_find_build_id(const void *memory, size_t size, struct op_image_facts *facts);

#endif
