// SPDX-License-Identifier: GPL-2.0
/* The filesystem: one superblock, filled when it is first mounted. */
#include <linux/uaccess.h>

#include "compat/compat.h"
#include "files.h"

#define OPROFILEFS_MAGIC 0x6f70726f

static struct inode *add_entry(struct op_directory parent, const char *name, umode_t mode,
			       struct dentry **dentry)
{
	struct inode *inode;

	if (*parent.error)
		return NULL;
	*dentry = d_alloc_name(parent.dentry, name);
	inode = *dentry ? new_inode(parent.dentry->d_sb) : NULL;
	if (!inode) {
		dput(*dentry);
		*parent.error = -ENOMEM;
		return NULL;
	}
	inode->i_ino = get_next_ino();
	inode->i_mode = mode;
	op_inode_init_times(inode);
	return inode;
}

struct op_directory op_add_directory(struct op_directory parent, const char *name)
{
	struct op_directory child = { .error = parent.error };
	struct inode *inode = add_entry(parent, name, S_IFDIR | 0755, &child.dentry);

	if (inode) {
		inode->i_op = &simple_dir_inode_operations;
		inode->i_fop = &simple_dir_operations;
		inc_nlink(inode);
		inc_nlink(d_inode(parent.dentry));
		op_add_dentry(child.dentry, inode);
	}
	return child;
}

void op_add_file(struct op_directory parent, const char *name, umode_t mode,
		 const struct file_operations *operations, void *data)
{
	struct dentry *dentry;
	struct inode *inode = add_entry(parent, name, S_IFREG | mode, &dentry);

	if (inode) {
		inode->i_fop = operations;
		inode->i_private = data;
		op_add_dentry(dentry, inode);
	}
}

char *op_written_text(char text[OP_MAX_WRITE + 1], const char __user *from, size_t size,
		      loff_t position)
{
	if (position || size > OP_MAX_WRITE)
		return ERR_PTR(-EINVAL);
	if (copy_from_user(text, from, size))
		return ERR_PTR(-EFAULT);
	text[size] = '\0';
	return strim(text);
}

static int fill_super(struct super_block *sb)
{
	static const struct tree_descr no_files[] = { { "" } };
	int error = simple_fill_super(sb, OPROFILEFS_MAGIC, no_files);
	struct op_directory root = { sb->s_root, &error };

	op_add_control_files(root);
	op_add_counts_file(root);
	op_add_setting_files(root);
	op_add_status_files(root);
	return error;
}

OP_SINGLE_SUPERBLOCK(fill_super)

static struct file_system_type oprofilefs = {
	.owner = THIS_MODULE,
	.name = OP_FILESYSTEM,
	OP_MOUNT_OPERATION,
	.kill_sb = op_kill_super,
};

int oprofilefs_register(void)
{
	return register_filesystem(&oprofilefs);
}

void oprofilefs_unregister(void)
{
	unregister_filesystem(&oprofilefs);
}
