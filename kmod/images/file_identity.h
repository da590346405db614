/* SPDX-License-Identifier: GPL-2.0 */
/* Identifies a file without ever hanging on its filesystem. For the naming worker alone. */
#ifndef OPROFILE_IMAGES_FILE_IDENTITY_H
#define OPROFILE_IMAGES_FILE_IDENTITY_H

#include <linux/fs.h>

#include "oprofilefs/stream.h"

/* As op_elf_identify(), but gives -ETIMEDOUT if the filesystem does not answer. */
int op_identify_file(struct file *file, struct op_image_facts *facts);

#endif
