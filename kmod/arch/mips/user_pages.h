/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User page tables on 32-bit MIPS. See arch/page_tables.h. They are in low memory and, as fast GUP
 * assumes, none is freed while interrupts are off.
 *
 * Most cores have no bit for execution. So a file's pages count as code and anonymous ones as data,
 * and the VMA is asked first unless the address is a pc.
 */
#ifndef OPROFILE_ARCH_MIPS_USER_PAGES_H
#define OPROFILE_ARCH_MIPS_USER_PAGES_H

#include "arch/arch.h"

#define OP_TABLES_BEFORE_VMA false

/* Huge pages are left to the VMA, and older kernels have this only with them. */
#ifndef CONFIG_TRANSPARENT_HUGEPAGE
#undef pmd_pfn
#define pmd_pfn(pmd) 0UL
#endif

#define op_pmd_is_table(pmd) true
#define op_pte_is_accessible(pte) (pte_present(pte) && !(pte_val(pte) & _PAGE_NO_READ))
#define op_pte_is_code(pte) (op_pte_maps_ram(pte) && !PageAnon(pte_page(pte)))
/* A driver can map any RAM. Only a file's pages and anonymous ones are ever up to date. */
#define op_has_mapping(page) PageUptodate(page)

/* There are two levels. The upper holds a table's address, or a huge page's entry with its flags. */
static inline bool op_find_pmd(struct mm_struct *mm, unsigned long address, pmd_t *pmd)
{
	*pmd = READ_ONCE(*(pmd_t *)pgd_offset(mm, address));
	return !pmd_none(*pmd) && !offset_in_page(pmd_val(*pmd));
}

static inline pte_t op_read_pte(struct mm_struct *mm, pmd_t pmd, unsigned long address)
{
	return READ_ONCE(*pte_offset_kernel(&pmd, address));
}

/* Not every kernel marks entries as special, so go by the frame and by how it is cached. */
static inline bool op_pte_maps_ram(pte_t pte)
{
	return !pte_special(pte) && (pte_val(pte) & _CACHE_MASK) == _page_cachable_default &&
	       pfn_valid(pte_pfn(pte));
}

/* A page that is only old is read with no fault, and the kernel's address may alias the task's. */
static inline bool op_copy_from_frame(void *to, unsigned long frame, size_t offset, size_t size)
{
	return false;
}

#include "arch/page_tables.h"

static inline struct inode *op_look_up_own_code(struct mm_struct *mm, unsigned long pc,
						pgoff_t *index)
{
	struct inode *inode;

	return op_look_up_page(mm, pc, &inode, index) == OP_PAGE_FILE_CODE ? inode : NULL;
}

#endif
