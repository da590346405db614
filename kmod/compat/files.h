/* SPDX-License-Identifier: GPL-2.0 */
/* Files and filesystems. See compat.h. */
#ifndef OPROFILE_COMPAT_FILES_H
#define OPROFILE_COMPAT_FILES_H

#include <linux/dcache.h>
#include <linux/fs.h>
#include <linux/fs_context.h>
#include <linux/mm_types.h>

static inline struct timespec64 op_inode_ctime(const struct inode *inode)
{
#if !OP_HAS_INODE_GET_CTIME
	return inode->i_ctime;
#else
	return inode_get_ctime(inode);
#endif
}

static inline struct timespec64 op_inode_mtime(const struct inode *inode)
{
#if !OP_HAS_INODE_GET_MTIME
	return inode->i_mtime;
#else
	return inode_get_mtime(inode);
#endif
}

static inline void op_inode_init_times(struct inode *inode)
{
#if !OP_HAS_INODE_INIT_TS
	struct timespec64 now = current_time(inode);

	inode->i_atime = now;
	inode->i_mtime = now;
#if !OP_HAS_INODE_GET_CTIME
	inode->i_ctime = now;
#else
	inode_set_ctime_to_ts(inode, now);
#endif
#else
	simple_inode_init_ts(inode);
#endif
}

/* Takes over the caller's reference to @dentry, until op_kill_super(). */
static inline void op_add_dentry(struct dentry *dentry, struct inode *inode)
{
#if !OP_HAS_D_MAKE_PERSISTENT
	d_add(dentry, inode);
#else
	d_make_persistent(dentry, inode);
	dput(dentry);
#endif
}

#if !OP_HAS_D_MAKE_PERSISTENT
#define op_kill_super kill_litter_super
#else
#define op_kill_super kill_anon_super
#endif

/*
 * Defines what a file_system_type with one superblock needs, around "int fill(sb)".
 * OP_MOUNT_OPERATION is its initializer.
 */
#if !OP_HAS_GET_TREE
#define OP_SINGLE_SUPERBLOCK(fill)                                               \
	static int op_fill_super(struct super_block *sb, void *data, int silent) \
	{                                                                        \
		return fill(sb);                                                 \
	}                                                                        \
	static struct dentry *op_mount(struct file_system_type *type, int flags, \
				       const char *device, void *data)           \
	{                                                                        \
		return mount_single(type, flags, data, op_fill_super);           \
	}
#define OP_MOUNT_OPERATION .mount = op_mount
#else
#define OP_SINGLE_SUPERBLOCK(fill)                                                              \
	static int op_fill_super(struct super_block *sb, struct fs_context *context)            \
	{                                                                                       \
		return fill(sb);                                                                \
	}                                                                                       \
	static int op_get_tree(struct fs_context *context)                                      \
	{                                                                                       \
		return get_tree_single(context, op_fill_super);                                 \
	}                                                                                       \
	static int op_init_fs_context(struct fs_context *context)                               \
	{                                                                                       \
		static const struct fs_context_operations operations = { .get_tree =            \
										 op_get_tree }; \
		context->ops = &operations;                                                     \
		return 0;                                                                       \
	}
#define OP_MOUNT_OPERATION .init_fs_context = op_init_fs_context
#endif

/* Until 5.12, the classic driver may be built in, and have the usual name. See Kbuild too. */
#ifdef CONFIG_OPROFILE
#define OP_FILESYSTEM "oprofilefs2"
#else
#define OP_FILESYSTEM "oprofilefs"
#endif

/* A pipe's readers and writers once shared a wait queue. */
#if !OP_HAS_TWO_PIPE_QUEUES
#define op_pipe_queue(pipe, member) (&(pipe)->wait)
#else
#define op_pipe_queue(pipe, member) (&(pipe)->member)
#endif

/* The path that the user opened, where overlayfs maps another file. */
static inline const struct path *op_file_path(struct file *file)
{
#if !OP_HAS_FILE_USER_PATH
	return &file->f_path;
#else
	return file_user_path(file);
#endif
}

/* Within an RCU read-side section. */
static inline struct file *op_get_exe_file(struct mm_struct *mm)
{
#if !OP_HAS_FILE_RCU_POINTER
	struct file *file = rcu_dereference_raw(mm->exe_file);

	return file && get_file_rcu(file) ? file : NULL;
#else
	return get_file_rcu(&mm->exe_file);
#endif
}

/* An inode's number is 0 at first, and can be set once. Any context. See images/cookie.h. */
#if !OP_HAS_I_SEQUENCE
/*
 * The word that holds a link's target, a pipe or a device is cleared in each new inode, and a
 * regular file has no use for it. Where it has 32 bits, the inode's address makes up the rest.
 */
static __always_inline u64 op_inode_number(const struct inode *inode)
{
	unsigned long address = (unsigned long)inode;
	u64 number = (unsigned long)READ_ONCE(inode->i_link);

	if (unlikely(!S_ISREG(inode->i_mode)))
		return address;
	return BITS_PER_LONG == 32 && number ? number << 32 | address : number;
}

static inline void op_set_inode_number(struct inode *inode, u64 number)
{
	if (S_ISREG(inode->i_mode))
		cmpxchg(&inode->i_link, NULL, (char *)((unsigned long)number ?: 1));
}
#else
static __always_inline u64 op_inode_number(const struct inode *inode)
{
	return atomic64_read(&inode->i_sequence);
}

static inline void op_set_inode_number(struct inode *inode, u64 number)
{
	atomic64_cmpxchg(&inode->i_sequence, 0, number);
}
#endif

#endif
