/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The images folder gives names to the files and kernel code that samples fall in.
 *
 * A sample refers to an image by cookie: a hash of facts that can be read with no lock, so
 * CPUs agree on it without sharing anything. The handler requests each new cookie's name
 * (requests.h), and a worker posts an image record for it (user_images.h). Kernel addresses
 * get their cookies later, in the ring (kernel_symbols.h).
 *
 * Everything in this header may run in an NMI.
 */
#ifndef OPROFILE_IMAGES_COOKIE_H
#define OPROFILE_IMAGES_COOKIE_H

#include <linux/sched.h>

#include "compat/compat.h"
#include "state/sampler.h"

#define OP_COOKIE_VDSO OP_COOKIE_FIRST_DYNAMIC
#define OP_COOKIE_COMPAT_VDSO (OP_COOKIE_VDSO + 1)
#define OP_COOKIE_HELPERS (OP_COOKIE_VDSO + 2)
#define OP_COOKIE_FIRST_MODULE (OP_COOKIE_VDSO + 3)
#define OP_COOKIE_HASHED BIT_ULL(63)
#define OP_COOKIE_ANONYMOUS BIT_ULL(62)

/* An anonymous image is one process's code within one aligned window. */
#define OP_ANON_WINDOW_MASK 0xffffffffUL

#define OP_MIXER 0x9e3779b97f4a7c15ULL

static inline u64 op_mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * OP_MIXER;
	return hash ^ hash >> 32;
}

/*
 * Nothing that an inode holds tells it from one of another mount: two builds of a filesystem
 * image can have the same numbers, times and sizes, and the same address in memory. So it is
 * known by a number that is kept in it: i_sequence, which futexes use in the same way. That is 0
 * until someone gives it a value that no other inode has had, and then never changes.
 */
void op_number_inode(struct inode *inode);
void op_inode_numbers_init(void);

/*
 * For the fast path. No name has been requested for an inode that has no number.
 * The change time moves on any rewrite, even one that puts the modification time back.
 * i_size_read() is not used because it can spin on 32-bit machines.
 */
static __always_inline u64 op_peek_file_cookie(const struct inode *inode)
{
	struct timespec64 changed = op_inode_ctime(inode);
	u64 hash = op_inode_number(inode);

	/* A polynomial, as each term then costs one multiply-add. */
	hash = hash * OP_MIXER + ((u64)changed.tv_sec << 32 | (u32)changed.tv_nsec);
	hash = hash * OP_MIXER + READ_ONCE(inode->i_size);
	hash *= OP_MIXER;
	return ((hash ^ hash >> 32) | OP_COOKIE_HASHED) & ~OP_COOKIE_ANONYMOUS;
}

static inline u64 op_file_cookie(struct inode *inode)
{
	if (unlikely(!op_inode_number(inode)))
		op_number_inode(inode);
	return op_peek_file_cookie(inode);
}

/* Stays the same while the file is written to. */
static inline u64 op_inode_cookie(const struct inode *inode)
{
	return op_mix(0, op_inode_number(inode)) | OP_COOKIE_HASHED;
}

/* For a program's code that was copied to other memory. Offsets are from mm->start_code. */
static inline u64 op_moved_code_cookie(u64 file_cookie)
{
	return file_cookie ^ BIT(4);
}

/* @mm is the sampled task's, or NULL. Files and inodes are freed through RCU. */
static inline struct inode *op_program_inode(struct mm_struct *mm)
{
	struct file *program = mm ? rcu_dereference_raw(mm->exe_file) : NULL;

	return program ? READ_ONCE(program->f_inode) : NULL;
}

static inline u64 op_anonymous_cookie(const struct task_struct *task, unsigned long address)
{
	u64 hash = op_mix(op_mix(0, task->tgid), task->group_leader->start_boottime);

	return op_mix(hash, address & ~OP_ANON_WINDOW_MASK) | OP_COOKIE_HASHED |
	       OP_COOKIE_ANONYMOUS;
}

/*
 * A cookie set is a cache: a cookie sits in one of two neighbouring slots, until another
 * pushes it out. A slot torn by a concurrent writer only reads as a miss.
 */
static inline bool op_cookie_set_has(const struct op_cookie_set *set, u64 cookie)
{
	unsigned int slot = cookie % OP_COOKIE_SET_SIZE;

	return READ_ONCE(set->slots[slot]) == cookie || READ_ONCE(set->slots[slot ^ 1]) == cookie;
}

/* The op_inode_cookie() of each executable file that proved not to be ELF. */
extern struct op_cookie_set op_jit_files;

void op_cookie_set_add(struct op_cookie_set *set, u64 cookie);
void op_cookie_set_remove(struct op_cookie_set *set, u64 cookie);

#endif
