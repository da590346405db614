/* SPDX-License-Identifier: GPL-2.0 */
/* Address spaces, pages and user memory. See compat.h. */
#ifndef OPROFILE_COMPAT_MEMORY_H
#define OPROFILE_COMPAT_MEMORY_H

#include <linux/highmem.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/mmap_lock.h>
#include <linux/mmu_context.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#if !OP_HAS_TOTALRAM_FUNCTION
#define totalram_pages() totalram_pages
#endif

#if !OP_HAS_SHORT_VMALLOC
#define __vmalloc(size, flags) __vmalloc(size, flags, PAGE_KERNEL)
#endif

#if !OP_HAS_MMAP_LOCK
#define mmap_lock mmap_sem
#endif

#if !OP_HAS_SHORT_RWSEM_RELEASE
#undef rwsem_release
#define rwsem_release(map, ip) lock_release(map, 1, ip)
#endif

/*
 * find_vma() for an interrupt, under the mmap lock. Before 6.1 that goes through a cache
 * in the task, which the interrupted code may be half way through emptying.
 */
static inline struct vm_area_struct *op_find_vma(struct mm_struct *mm, unsigned long address)
{
#if !OP_HAS_MAPLE_TREE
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
#if !OP_HAS_MAPLE_TREE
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

#if !OP_HAS_KTHREAD_USE_MM
/* A kernel thread runs under KERNEL_DS, where arm64's accessors fault on user memory. */
static inline void kthread_use_mm(struct mm_struct *mm)
{
	use_mm(mm);
	set_fs(USER_DS);
}

static inline void kthread_unuse_mm(struct mm_struct *mm)
{
	set_fs(KERNEL_DS);
	unuse_mm(mm);
}
#endif

/* The raw mapping field of a page that the caller holds no reference to. */
static inline unsigned long op_page_mapping(struct page *page, pgoff_t *index)
{
#if !OP_HAS_FOLIOS
	struct page *head = compound_head(page);

	*index = READ_ONCE(head->index) + (page - head);
	return (unsigned long)READ_ONCE(head->mapping);
#else
	struct folio *folio = page_folio(page);

	*index = READ_ONCE(folio->index) + (page - &folio->page);
	return (unsigned long)READ_ONCE(folio->mapping);
#endif
}

/* Set in that field unless it points to an address_space. Renamed in 6.17. */
#ifndef FOLIO_MAPPING_FLAGS
#define OP_MAPPING_FLAGS PAGE_MAPPING_FLAGS
#else
#define OP_MAPPING_FLAGS FOLIO_MAPPING_FLAGS
#endif

/* Only architectures with tags had it before 5.2. */
#ifndef untagged_addr
#define untagged_addr(address) (address)
#endif

/* Added in 5.9. */
#ifndef p4d_offset_lockless
#define p4d_offset_lockless(pgdp, pgd, address) ((void)(pgdp), p4d_offset(&(pgd), address))
#define pud_offset_lockless(p4dp, p4d, address) ((void)(p4dp), pud_offset(&(p4d), address))
#define pmd_offset_lockless(pudp, pud, address) ((void)(pudp), pmd_offset(&(pud), address))
#endif

#if !OP_HAS_PMD_OFF
#define pmd_off(mm, address) \
	pmd_offset(pud_offset(p4d_offset(pgd_offset(mm, address), address), address), address)
#endif

/* By frame number where possible: the other forms may take a lock that sleeps on PREEMPT_RT. */
#if !OP_HAS_KMAP_LOCAL
#define op_map_high_page kmap_atomic
#define op_unmap_high_page kunmap_atomic
#else
#define op_map_high_page(page) kmap_local_pfn(page_to_pfn(page))
#define op_unmap_high_page kunmap_local
#endif

#if !OP_HAS_MEMCPY_FROM_PAGE

static inline void memcpy_from_page(char *to, struct page *page, size_t offset, size_t size)
{
	char *from = op_map_high_page(page);

	memcpy(to, from + offset, size);
	op_unmap_high_page(from);
}
#endif

#if !OP_HAS_COPY_NOFAULT
#define copy_from_kernel_nofault probe_kernel_read
#endif

#if !OP_HAS_COPY_STRUCT_FROM_USER
static inline int copy_struct_from_user(void *to, size_t known, const void __user *from,
					size_t size)
{
	size_t at;
	u8 byte;

	for (at = known; at < size; at++) {
		if (get_user(byte, (const u8 __user *)from + at))
			return -EFAULT;
		if (byte)
			return -E2BIG;
	}
	memset(to, 0, known);
	return copy_from_user(to, from, min(known, size)) ? -EFAULT : 0;
}
#endif

#endif
