/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples name their images by cookie. A cookie is a hash of facts that can be read
 * with no lock, so CPUs agree on it without sharing anything. Each CPU asks once
 * for a cookie to be explained, and a worker does that in process context.
 */
#ifndef OPROFILE_NAMING_H
#define OPROFILE_NAMING_H

#include <linux/irq_work.h>
#include <linux/sched.h>

#include "../oprofilefs/stream.h"
#include "compat.h"

#define OP_COOKIE_VDSO OP_COOKIE_FIRST_DYNAMIC
#define OP_COOKIE_COMPAT_VDSO (OP_COOKIE_VDSO + 1)
#define OP_COOKIE_FIRST_MODULE (OP_COOKIE_VDSO + 2)
#define OP_COOKIE_HASHED BIT_ULL(63)
#define OP_COOKIE_ANONYMOUS BIT_ULL(62)

/* An anonymous image is one process's code within one aligned window. */
#define OP_ANON_WINDOW_MASK 0xffffffffUL

#define OP_MIXER 0x9e3779b97f4a7c15ULL
#define OP_COOKIE_SET_SIZE 1024
#define OP_NAME_REQUESTS 64

/* A cache: a cookie sits in one of two neighbouring slots, until another pushes it out. */
struct op_cookie_set {
	u64 slots[OP_COOKIE_SET_SIZE];
};

/* Names a file, or whatever mm has at the address, or else a process's anonymous code. */
struct op_name_request {
	u64 cookie;
	struct file *file;
	struct mm_struct *mm;
	unsigned long address;
	/* For a file: its modification time when it was sampled. Else the process's start. */
	u64 time_ns;
	pid_t tgid;
	pid_t inner_tgid;
	uid_t uid;
};

struct op_cpu_naming {
	struct op_cookie_set asked;
	unsigned int head;
	unsigned int tail;
	unsigned int flush_to;
	struct irq_work wake_worker;
	struct op_name_request requests[OP_NAME_REQUESTS];
};

static inline u64 op_mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * OP_MIXER;
	return hash ^ hash >> 32;
}

/*
 * Inodes are not pinned, so an address alone may come to mean another file. The
 * change time moves on any rewrite, even one that puts the modification time back.
 * i_size_read() is not used because it can spin on 32-bit machines.
 */
static __always_inline u64 op_file_cookie(const struct inode *inode)
{
	struct timespec64 changed = op_inode_ctime(inode);
	u64 hash = (unsigned long)inode;

	/* A polynomial, as each term then costs one multiply-add. */
	hash = hash * OP_MIXER + inode->i_ino;
	hash = hash * OP_MIXER + inode->i_generation;
	hash = hash * OP_MIXER + changed.tv_sec;
	hash = hash * OP_MIXER + changed.tv_nsec;
	hash = hash * OP_MIXER + READ_ONCE(inode->i_size);
	hash *= OP_MIXER;
	return ((hash ^ hash >> 32) | OP_COOKIE_HASHED) & ~OP_COOKIE_ANONYMOUS;
}

/* @mm is the current task's, or NULL. Files and inodes are freed through RCU. */
static inline struct inode *op_program_inode(struct mm_struct *mm)
{
	struct file *program = mm ? rcu_dereference_raw(mm->exe_file) : NULL;

	return program ? READ_ONCE(program->f_inode) : NULL;
}

static inline u64 op_anonymous_cookie(unsigned long address)
{
	u64 hash = op_mix(op_mix(0, current->tgid), current->group_leader->start_boottime);

	return op_mix(hash, address & ~OP_ANON_WINDOW_MASK) | OP_COOKIE_HASHED |
	       OP_COOKIE_ANONYMOUS;
}

/* A slot torn by a concurrent writer only reads as a miss. */
static inline bool op_cookie_set_has(const struct op_cookie_set *set, u64 cookie)
{
	unsigned int slot = cookie % OP_COOKIE_SET_SIZE;

	return READ_ONCE(set->slots[slot]) == cookie || READ_ONCE(set->slots[slot ^ 1]) == cookie;
}

void op_cookie_set_add(struct op_cookie_set *set, u64 cookie);
void op_cookie_set_remove(struct op_cookie_set *set, u64 cookie);

/* From the sample path. When the queue is full these count a loss, and a later sample asks again. */
void op_ask_file(struct op_cpu_naming *naming, u64 cookie, struct file *file);
void op_ask_program(struct op_cpu_naming *naming, u64 cookie, struct mm_struct *mm);
void op_ask_address(struct op_cpu_naming *naming, u64 cookie, unsigned long address);
void op_ask_anonymous(struct op_cpu_naming *naming, u64 cookie, unsigned long address);

void op_naming_wake_work(struct irq_work *work);
int op_naming_open(void);
void op_naming_close(void);
/* Waits for the names asked for so far, but not for long: a filesystem may hang. */
void op_naming_flush(void);
void op_naming_forget(void);

/* Both post an image record. They return -ESTALE if the image is out of reach. */
int op_name_file(const struct op_name_request *request);
int op_name_anonymous(const struct op_name_request *request);
int op_post_image(u64 cookie, const struct op_image_facts *facts, const char *name);

/* Fills in the base, and the build ID or, failing that, the text hash. */
int op_elf_identify(struct file *file, struct op_image_facts *facts);
bool op_find_build_id(const void *memory, size_t size, struct op_image_facts *facts);

/*
 * The sample path leaves kernel frames as bare addresses, in the cookie field.
 * They become offsets in images here, in the rings, before they are read and
 * before any module's text is freed.
 */
extern struct mutex op_kernel_names_lock;
int op_kernel_names_open(void);
void op_kernel_names_close(void);
/* Under op_kernel_names_lock. */
void op_kernel_names_resolve(void);
void op_kernel_names_forget(struct op_span text);

/* Narrows a module function's @span to the part at @address. True if that part is veneers. */
bool op_split_at_veneers(struct op_span *span, unsigned long address);

#ifdef CONFIG_MODULES
int op_modules_init(void);
void op_modules_exit(void);
/* Under op_kernel_names_lock. @base is what to subtract from @address for its offset. */
bool op_modules_find(unsigned long address, u64 *cookie, unsigned long *base);
void op_modules_reset(void);
#else
static inline int op_modules_init(void)
{
	return 0;
}

static inline void op_modules_exit(void)
{
}

static inline bool op_modules_find(unsigned long address, u64 *cookie, unsigned long *base)
{
	return false;
}

static inline void op_modules_reset(void)
{
}
#endif

#endif
