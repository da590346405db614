// SPDX-License-Identifier: GPL-2.0
/* Ties a futex to the image whose data holds it, and knows the mutexes of glibc and musl. */
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <uapi/linux/futex.h>

#include "images/cookie.h"
#include "images/requests.h"
#include "wall/futexes.h"
#include "wall/look.h"

/* No library has more between its first code and its data. */
#define MOST_MAPPINGS 8

/* FUTEX_LOCK_PI2, from Linux 5.14. */
#define LOCK_PI_WITH_CLOCK 13
/* What a thread waits on, and the bits of the mutex's kind. */
#define GLIBC_CONTENDED 2
#define GLIBC_KINDS 0x3ff
#define GLIBC_KINDS_THAT_COUNT 0x11
/* A mutex with none of the first bits is of the default type, and does not record its owner. */
#define MUSL_TYPES_WITH_OWNER 0xf
#define MUSL_TYPES 0x8f

static struct vm_area_struct *adjoining_below(struct mm_struct *mm, struct vm_area_struct *vma)
{
	struct vm_area_struct *below = op_find_vma(mm, vma->vm_start - 1);

	return below == vma ? NULL : below;
}

/* The first code of the program or library whose static data holds @address, or NULL. */
static struct vm_area_struct *find_image(struct mm_struct *mm, unsigned long address)
{
	struct vm_area_struct *vma = op_find_vma(mm, address), *code;
	unsigned int left = MOST_MAPPINGS;
	struct file *file;

	if (!vma || address < vma->vm_start || (address >= mm->start_brk && address < mm->brk))
		return NULL;
	/* Data that starts as zeros follows the rest, and has no file. */
	if (!vma->vm_file)
		vma = adjoining_below(mm, vma);
	file = vma ? vma->vm_file : NULL;
	if (!file || vma->vm_flags & VM_SHARED || !S_ISREG(file_inode(file)->i_mode))
		return NULL;
	/* The kernel leaves gaps between a program's segments. A loader fills a library's. */
	code = op_find_vma(mm, mm->start_code);
	if (code && code->vm_file == file)
		return code;
	for (code = NULL; left-- && vma && vma->vm_file == file; vma = adjoining_below(mm, vma)) {
		if (vma->vm_flags & VM_EXEC)
			code = vma;
	}
	return code;
}

bool op_name_futex(struct task_struct *task, unsigned long address, struct op_wait_attachment *wait)
{
	struct mm_struct *mm = op_borrow_memory(task);
	bool is_locked = mm && mmap_read_trylock(mm);
	struct vm_area_struct *code;

	if (is_locked) {
		code = find_image(mm, address);
		if (code) {
			wait->cookie = op_file_cookie(code->vm_file->f_mapping->host);
			if (!op_cookie_set_has(&op_wall_sampler.requested, wait->cookie))
				op_request_file(&op_wall_sampler, wait->cookie, code->vm_file);
			address -= code->vm_start - (code->vm_pgoff << PAGE_SHIFT);
		}
		mmap_read_unlock(mm);
	}
	snprintf(wait->text, OP_MAX_WAIT_TEXT, "futex %#lx", address);
	return is_locked;
}

struct task_struct *op_find_neighbour(struct task_struct *task, pid_t id)
{
	struct pid_namespace *namespace = task_active_pid_ns(task);

	return namespace ? pid_task(find_pid_ns(id, namespace), PIDTYPE_PID) : NULL;
}

struct task_struct *op_get_owner(struct task_struct *task, u32 word)
{
	struct task_struct *owner;

	rcu_read_lock();
	owner = op_find_neighbour(task, word & FUTEX_TID_MASK);
	if (owner && same_thread_group(owner, task))
		get_task_struct(owner);
	else
		owner = NULL;
	rcu_read_unlock();
	return owner;
}

/* The words are the futex, a count of recursion, the owner, and then the users and the kind. */
static bool is_glibc_mutex(const u32 words[5], bool is_narrow)
{
	u32 users = words[3 + is_narrow], kind = words[4 - is_narrow];

	return words[2] && words[2] <= PID_MAX_LIMIT && users && users <= PID_MAX_LIMIT &&
	       !(kind & ~GLIBC_KINDS) && (!words[1] || kind & GLIBC_KINDS_THAT_COUNT);
}

/* The words are the type, the futex with its owner, and a count of waiters. */
static bool is_musl_mutex(const u32 words[3])
{
	return words[0] & MUSL_TYPES_WITH_OWNER && !(words[0] & ~MUSL_TYPES) && words[2] &&
	       words[2] <= PID_MAX_LIMIT;
}

unsigned long op_find_owner_word(struct task_struct *task, const struct op_blocked_call *call)
{
	unsigned long futex = call->arguments[0];
	u32 command = call->arguments[1] & FUTEX_CMD_MASK, value = call->arguments[2], words[5];

	/* For priority inheritance, the kernel itself defines the futex as the owner. */
	if (command == FUTEX_LOCK_PI || command == LOCK_PI_WITH_CLOCK)
		return futex;
	if ((command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) ||
	    (value != GLIBC_CONTENDED && !(value & FUTEX_WAITERS)))
		return 0;
	if (op_peek(task, words, futex, sizeof(words)) && is_glibc_mutex(words, call->is_narrow))
		return futex + 2 * sizeof(u32);
	if (value != GLIBC_CONTENDED &&
	    op_peek(task, words, futex - sizeof(u32), 3 * sizeof(u32)) && is_musl_mutex(words))
		return futex;
	return 0;
}
