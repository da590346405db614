/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between kernel versions, from 5.10 on. Other files are written
 * for the newest kernel, or against a helper here, and never test a version.
 */
#ifndef OPROFILE_COMPAT_H
#define OPROFILE_COMPAT_H

#include <linux/dcache.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/mm.h>
#include <linux/timer.h>
#include <linux/uaccess.h>
#include <linux/version.h>

#define OP_BEFORE(major, minor) (LINUX_VERSION_CODE < KERNEL_VERSION(major, minor, 0))

#if OP_BEFORE(5, 10)
#error "oprofile needs Linux 5.10 or later"
#endif

/* Whether a pointer to a function may point to data. The option came in 5.18. */
#define OP_MAY_HAVE_FUNCTION_DESCRIPTORS                 \
	(IS_ENABLED(CONFIG_HAVE_FUNCTION_DESCRIPTORS) || \
	 (OP_BEFORE(5, 18) && IS_ENABLED(CONFIG_PPC64)))

/* Stable series took some of the newer names, so these go by names of our own. */
static inline void op_timer_delete_sync(struct timer_list *timer)
{
#if OP_BEFORE(6, 2)
	del_timer_sync(timer);
#else
	timer_delete_sync(timer);
#endif
}

static inline void op_hrtimer_setup(struct hrtimer *timer,
				    enum hrtimer_restart (*function)(struct hrtimer *),
				    enum hrtimer_mode mode)
{
#if OP_BEFORE(6, 13)
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = function;
#else
	hrtimer_setup(timer, function, CLOCK_MONOTONIC, mode);
#endif
}

static inline struct timespec64 op_inode_ctime(const struct inode *inode)
{
#if OP_BEFORE(6, 6)
	return inode->i_ctime;
#else
	return inode_get_ctime(inode);
#endif
}

static inline struct timespec64 op_inode_mtime(const struct inode *inode)
{
#if OP_BEFORE(6, 7)
	return inode->i_mtime;
#else
	return inode_get_mtime(inode);
#endif
}

static inline void op_inode_init_times(struct inode *inode)
{
#if OP_BEFORE(6, 7)
	struct timespec64 now = current_time(inode);

	inode->i_atime = now;
	inode->i_mtime = now;
#if OP_BEFORE(6, 6)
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
#if OP_BEFORE(6, 19)
	d_add(dentry, inode);
#else
	d_make_persistent(dentry, inode);
	dput(dentry);
#endif
}

#if OP_BEFORE(6, 19)
#define op_kill_super kill_litter_super
#else
#define op_kill_super kill_anon_super
#endif

/* The path that the user opened, where overlayfs maps another file. */
static inline const struct path *op_file_path(struct file *file)
{
#if OP_BEFORE(6, 7)
	return &file->f_path;
#else
	return file_user_path(file);
#endif
}

/* Within an RCU read-side section. */
static inline struct file *op_get_exe_file(struct mm_struct *mm)
{
#if OP_BEFORE(6, 7)
	struct file *file = rcu_dereference_raw(mm->exe_file);

	return file && get_file_rcu(file) ? file : NULL;
#else
	return get_file_rcu(&mm->exe_file);
#endif
}

/*
 * find_vma() for an interrupt, under the mmap lock. Before 6.1 that goes through a cache
 * in the task, which the interrupted code may be half way through emptying.
 */
static inline struct vm_area_struct *op_find_vma(struct mm_struct *mm, unsigned long address)
{
#if OP_BEFORE(6, 1)
	struct rb_node *node = mm->mm_rb.rb_node;
	struct vm_area_struct *lowest = NULL;

	while (node) {
		struct vm_area_struct *vma = rb_entry(node, struct vm_area_struct, vm_rb);

		if (vma->vm_end <= address) {
			node = node->rb_right;
			continue;
		}
		lowest = vma;
		node = vma->vm_start <= address ? NULL : node->rb_left;
	}
	return lowest;
#else
	return find_vma(mm, address);
#endif
}

/* The same for each mapping in turn. */
#if OP_BEFORE(6, 1)
#define OP_VMA_ITERATOR(name, mm) struct mm_struct *name = (mm)
#define op_for_each_vma(iterator, vma) for (vma = (iterator)->mmap; vma; vma = vma->vm_next)
#else
#define OP_VMA_ITERATOR(name, mm) VMA_ITERATOR(name, mm, 0)
#define op_for_each_vma for_each_vma
#endif

/* The last user unmaps everything, which can wait on a filesystem. Exported from 6.1. */
#if OP_BEFORE(6, 1)
#define op_mmput_async mmput
#else
#define op_mmput_async mmput_async
#endif

/* A thread of a process that never runs user code: io_uring's, and from 6.4 vhost's too. */
static inline bool op_is_user_worker(const struct task_struct *task)
{
#ifdef PF_USER_WORKER
	return task->flags & PF_USER_WORKER;
#else
	return task->flags & PF_IO_WORKER;
#endif
}

/* Renamed in 5.17, and then in the stable series. */
#ifndef module_put_and_kthread_exit
#define module_put_and_kthread_exit module_put_and_exit
#endif

/* Android's trees, and vendors' that derive from them, keep kernel_read() in a namespace. */
#if OP_BEFORE(6, 13)
#define OP_IMPORT_ANDROID_VFS \
	MODULE_IMPORT_NS(VFS_internal_I_am_really_a_filesystem_and_am_NOT_a_driver)
#else
#define OP_IMPORT_ANDROID_VFS \
	MODULE_IMPORT_NS("VFS_internal_I_am_really_a_filesystem_and_am_NOT_a_driver")
#endif

/* The raw mapping field of a page that the caller holds no reference to. */
static inline unsigned long op_page_mapping(struct page *page, pgoff_t *index)
{
#if OP_BEFORE(5, 16)
	struct page *head = compound_head(page);

	*index = READ_ONCE(head->index) + (page - head);
	return (unsigned long)READ_ONCE(head->mapping);
#else
	struct folio *folio = page_folio(page);

	*index = READ_ONCE(folio->index) + (page - &folio->page);
	return (unsigned long)READ_ONCE(folio->mapping);
#endif
}

/* Set in that field unless it points to an address_space. */
#if OP_BEFORE(6, 17)
#define OP_MAPPING_FLAGS PAGE_MAPPING_FLAGS
#else
#define OP_MAPPING_FLAGS FOLIO_MAPPING_FLAGS
#endif

/* Added in 5.11. */
#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) })
#endif

/* irq_set_affinity() is exported from 5.14. */
static inline int op_move_irq(unsigned int irq, unsigned int cpu)
{
#if OP_BEFORE(5, 14)
	int error = irq_set_affinity_hint(irq, cpumask_of(cpu));

	irq_set_affinity_hint(irq, NULL);
	return error;
#else
	return irq_set_affinity(irq, cpumask_of(cpu));
#endif
}

/* Until 6.19, a private interrupt split between core types has a number for each. */
static inline bool op_percpu_irq_serves(unsigned int irq, unsigned int cpu)
{
#if OP_BEFORE(6, 19)
	cpumask_var_t cpus;
	bool serves;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return false;
	serves = !irq_get_percpu_devid_partition(irq, cpus) && cpumask_test_cpu(cpu, cpus);
	free_cpumask_var(cpus);
	return serves;
#else
	return true;
#endif
}

#ifdef CONFIG_ARM64
/* Before 6.11, unsafe_get_user() there checks its address again for every word. */
static __always_inline bool op_unsafe_get_pair(unsigned long pair[2],
					       const unsigned long __user *from)
{
#if OP_BEFORE(6, 11)
	int error = 0;

	__raw_get_user(pair[0], from, error);
	__raw_get_user(pair[1], from + 1, error);
	return !error;
#else
	if (!user_access_begin(from, 2 * sizeof(*from)))
		return false;
	unsafe_get_user(pair[0], from, failed);
	unsafe_get_user(pair[1], from + 1, failed);
	user_access_end();
	return true;
failed:
	user_access_end();
	return false;
#endif
}
#endif

/* __get_user() for an address that is known to be the user's, which arm64's checks again. */
#if defined(CONFIG_ARM64) && OP_BEFORE(6, 11)
#define op_get_checked_user(value, from)            \
	({                                          \
		int error = 0;                      \
		__raw_get_user(value, from, error); \
		error;                              \
	})
#else
#define op_get_checked_user __get_user
#endif

struct op_span {
	unsigned long start;
	unsigned long size;
};

#ifdef CONFIG_MODULES
#if OP_BEFORE(6, 4)
static inline struct op_span op_layout_span(const struct module_layout *layout, unsigned int from,
					    unsigned int to)
{
	return (struct op_span){ (unsigned long)layout->base + from, to - from };
}

#define op_module_text(mod) op_layout_span(&(mod)->core_layout, 0, (mod)->core_layout.text_size)
#define op_module_init_text(mod) \
	op_layout_span(&(mod)->init_layout, 0, (mod)->init_layout.text_size)
#ifdef CONFIG_ARCH_WANTS_MODULES_DATA_IN_VMALLOC
#define op_module_rodata(mod) op_layout_span(&(mod)->data_layout, 0, (mod)->data_layout.ro_size)
#else
#define op_module_rodata(mod)                                             \
	op_layout_span(&(mod)->core_layout, (mod)->core_layout.text_size, \
		       (mod)->core_layout.ro_size)
#endif
#else
static inline struct op_span op_memory_span(const struct module *mod, enum mod_mem_type type)
{
	return (struct op_span){ (unsigned long)mod->mem[type].base, mod->mem[type].size };
}

#define op_module_text(mod) op_memory_span(mod, MOD_TEXT)
#define op_module_init_text(mod) op_memory_span(mod, MOD_INIT_TEXT)
#define op_module_rodata(mod) op_memory_span(mod, MOD_RODATA)
#endif
#endif

#ifdef CONFIG_ARM
/* Older kernels have it only with LPAE. */
#ifndef pmd_pfn
#define pmd_pfn(pmd) __phys_to_pfn(pmd_val(pmd) & PHYS_MASK)
#endif

/* By frame number where possible: the other forms may take a lock that sleeps on PREEMPT_RT. */
#if OP_BEFORE(5, 11)
#define op_map_high_page kmap_atomic
#define op_unmap_high_page kunmap_atomic
#else
#define op_map_high_page(page) kmap_local_pfn(page_to_pfn(page))
#define op_unmap_high_page kunmap_local
#endif

/* From 5.16, the unwinder looks up the return addresses that a task's kretprobes replaced. */
#if defined(CONFIG_KRETPROBES) && !OP_BEFORE(5, 16)
#define op_set_stackframe_task(frame, task) ((frame)->tsk = (task))
#else
#define op_set_stackframe_task(frame, task) ((void)(task))
#endif

/* Defines walk_stackframe()'s callback around "bool step(void *data)"; true goes on. */
#if OP_BEFORE(6, 2)
#define OP_ARM_WALK_CALLBACK(name, step)                      \
	static int name(struct stackframe *frame, void *data) \
	{                                                     \
		return !step(data);                           \
	}
#else
#define OP_ARM_WALK_CALLBACK(name, step)               \
	static bool name(void *data, unsigned long pc) \
	{                                              \
		return step(data);                     \
	}
#endif
#endif

#ifdef CONFIG_X86
/* Split from asm/processor.h, which later stopped including it. */
#if !OP_BEFORE(6, 16)
#include <asm/cpuid/api.h>
#endif

#if OP_BEFORE(6, 16)
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#endif
#endif

#endif
