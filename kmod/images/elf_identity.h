/* SPDX-License-Identifier: GPL-2.0 */
/* What tells one build of an ELF file from another. Process context. */
#ifndef OPROFILE_IMAGES_ELF_IDENTITY_H
#define OPROFILE_IMAGES_ELF_IDENTITY_H

#include <linux/fs.h>

#include "oprofilefs/stream.h"

/*
 * Fills in the base, and the build ID or, failing that, the text hash. If @progress is
 * NULL this reads the page cache alone, and gives -EAGAIN if that is not enough. Otherwise
 * it waits for the filesystem, perhaps for ever, and counts its reads in @progress.
 */
int op_elf_identify(struct file *file, struct op_image_facts *facts, atomic_t *progress);

/* The inode that holds the file's bytes: on overlayfs, that of a layer. */
struct inode *op_data_inode(struct file *file);

bool op_find_build_id(const void *memory, size_t size, struct op_image_facts *facts);

#endif
