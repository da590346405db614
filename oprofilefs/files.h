/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of oprofilefs share. */
#ifndef OPROFILEFS_FILES_H
#define OPROFILEFS_FILES_H

#include <linux/module.h>

#include "oprofile.h"

/* The classic limit on one write. */
#define OP_MAX_WRITE 49

/* A directory being filled. After the first failure, additions do nothing. */
struct op_directory {
	struct dentry *dentry;
	int *error;
};

struct op_directory op_add_directory(struct op_directory parent, const char *name);
/* @data becomes the inode's, and the seq_file's, private pointer. */
void op_add_file(struct op_directory parent, const char *name, umode_t mode,
		 const struct file_operations *operations, void *data);

/* Copies in one write, and returns it without the blanks around it, or an ERR_PTR(). */
char *op_written_text(char text[OP_MAX_WRITE + 1], const char __user *from, size_t size,
		      loff_t position);

/* Defines NAME_operations around NAME_show() and @write_function, which may be NULL. */
#define OP_DEFINE_FILE(name, write_function)                             \
	static int name##_open(struct inode *inode, struct file *file)   \
	{                                                                \
		return single_open(file, name##_show, inode->i_private); \
	}                                                                \
	static const struct file_operations name##_operations = {        \
		.owner = THIS_MODULE,                                    \
		.open = name##_open,                                     \
		.read = seq_read,                                        \
		.write = write_function,                                 \
		.llseek = seq_lseek,                                     \
		.release = single_release,                               \
	}

void op_add_control_files(struct op_directory root);
void op_add_counts_file(struct op_directory root);
void op_add_setting_files(struct op_directory root);
void op_add_status_files(struct op_directory root);

#endif
