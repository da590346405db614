/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parts of user_pages.h that are alike on 64-bit machines. There, as fast GUP assumes,
 * no page table is freed while interrupts are off, and the kernel maps all of RAM.
 * The includer defines op_pud_is_table(), besides what arch/page_tables.h asks for.
 */
#ifndef OPROFILE_ARCH_STABLE_TABLES_H
#define OPROFILE_ARCH_STABLE_TABLES_H

#define OP_TABLES_BEFORE_VMA true

static __always_inline bool op_find_pmd(struct mm_struct *mm, unsigned long address, pmd_t *pmd)
{
	pgd_t *pgdp = pgd_offset(mm, address), pgd = READ_ONCE(*pgdp);
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;

	if (pgd_none(pgd))
		return false;
	p4dp = p4d_offset_lockless(pgdp, pgd, address);
	p4d = READ_ONCE(*p4dp);
	if (!p4d_present(p4d))
		return false;
	pudp = pud_offset_lockless(p4dp, p4d, address);
	pud = READ_ONCE(*pudp);
	if (!pud_present(pud) || !op_pud_is_table(pud))
		return false;
	*pmd = READ_ONCE(*pmd_offset_lockless(pudp, pud, address));
	return pmd_present(*pmd);
}

static __always_inline pte_t op_read_pte(struct mm_struct *mm, pmd_t pmd, unsigned long address)
{
	return READ_ONCE(*pte_offset_kernel(&pmd, address));
}

/* Memory that a driver maps by frame number is marked special. */
static __always_inline bool op_pte_maps_ram(pte_t pte)
{
	return !pte_special(pte);
}

static __always_inline bool op_has_mapping(struct page *page)
{
	return true;
}

/* A page that is secret, or has just been freed, may be missing from the kernel's mapping. */
static inline bool op_copy_from_frame(void *to, unsigned long frame, size_t offset, size_t size)
{
	return !copy_from_kernel_nofault(to, page_address(pfn_to_page(frame)) + offset, size);
}

#include "arch/page_tables.h"

static __always_inline struct inode *op_look_up_own_code(struct mm_struct *mm, unsigned long pc,
							 pgoff_t *index)
{
	struct inode *inode;

	return op_look_up_page(mm, pc, &inode, index) == OP_PAGE_FILE_CODE ? inode : NULL;
}

#endif
