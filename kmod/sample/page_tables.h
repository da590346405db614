/* SPDX-License-Identifier: GPL-2.0 */
/* What the page tables say of a user address. Takes no lock, and writes nothing shared. */
#ifndef OPROFILE_SAMPLE_PAGE_TABLES_H
#define OPROFILE_SAMPLE_PAGE_TABLES_H

#include <linux/mm.h>

#include "images/cookie.h"
#include "user.h"

enum op_page_answer {
	OP_PAGE_UNKNOWN,
	OP_PAGE_DATA,
	OP_PAGE_FILE_CODE,
	OP_PAGE_ANONYMOUS_CODE,
};

#if defined(OP_HAVE_LOCKLESS_PAGE_TABLES) && defined(OP_PTE_IS_CODE)
/* As in fast GUP, tables cannot be freed while interrupts are off. */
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
	if (!pud_present(pud) || pud_leaf(pud))
		return false;
	*pmd = READ_ONCE(*pmd_offset_lockless(pudp, pud, address));
	return pmd_present(*pmd);
}

static __always_inline pte_t *op_find_pte(struct mm_struct *mm, unsigned long address)
{
	pmd_t pmd;

	if (!op_find_pmd(mm, address, &pmd) || pmd_leaf(pmd))
		return NULL;
	return pte_offset_kernel(&pmd, address);
}

static __always_inline bool op_maps_ram(pte_t pte)
{
	return pte_present(pte) && !pte_special(pte) && !pte_protnone(pte);
}

/* A driver can map a device in huge pages too, but none of those is anonymous. */
static inline bool op_is_anonymous_huge_page(pmd_t pmd)
{
	struct page *page;

	if (!pfn_valid(pmd_pfn(pmd)))
		return false;
	page = pfn_to_page(pmd_pfn(pmd));
	return PageHead(page) && !is_zone_device_page(page) && PageAnon(page);
}

/* True only for ordinary memory. If it is false, the address may still be that. */
static __always_inline bool op_is_data_page(struct mm_struct *mm, unsigned long address)
{
	pmd_t pmd;
	pte_t pte;

	if (address >= op_user_limit() || !op_find_pmd(mm, address, &pmd))
		return false;
	if (pmd_leaf(pmd))
		return op_is_anonymous_huge_page(pmd);
	pte = READ_ONCE(*pte_offset_kernel(&pmd, address));
	return op_maps_ram(pte) && !OP_PTE_IS_CODE(pte);
}

static __always_inline enum op_page_answer
op_look_up_page(struct mm_struct *mm, unsigned long address, struct inode **inode, pgoff_t *index)
{
	pte_t *ptep = op_find_pte(mm, address), pte;
	unsigned long mapping;

	if (!ptep)
		return OP_PAGE_UNKNOWN;
	pte = READ_ONCE(*ptep);
	if (!op_maps_ram(pte))
		return OP_PAGE_UNKNOWN;
	if (!OP_PTE_IS_CODE(pte))
		return OP_PAGE_DATA;

	mapping = op_page_mapping(pte_page(pte), index);
	/* No reference is held: what was read counts only if the page stayed mapped. */
	smp_rmb();
	if (pte_val(READ_ONCE(*ptep)) != pte_val(pte) || !mapping)
		return OP_PAGE_UNKNOWN;
	if (mapping & OP_MAPPING_FLAGS)
		return OP_PAGE_ANONYMOUS_CODE;
	/* The inode was alive just now, and is freed through RCU. */
	*inode = ((struct address_space *)mapping)->host;
	return OP_PAGE_FILE_CODE;
}
#else
static __always_inline bool op_is_data_page(struct mm_struct *mm, unsigned long address)
{
	return false;
}

static __always_inline enum op_page_answer
op_look_up_page(struct mm_struct *mm, unsigned long address, struct inode **inode, pgoff_t *index)
{
	return OP_PAGE_UNKNOWN;
}
#endif

#ifdef op_translate_user
/* pfn_valid() searches the list of memory banks there, and its answer never changes. */
static __always_inline bool op_is_valid_frame(struct op_sampler *sampler, unsigned long frame)
{
	unsigned long *known = &sampler->valid_frames[frame % OP_VALID_FRAMES];

	if (likely(*known == frame))
		return true;
	if (!pfn_valid(frame))
		return false;
	*known = frame;
	return true;
}

/* With access to user memory open. */
static __always_inline unsigned long op_translate_to_mapping(struct op_sampler *sampler,
							     unsigned long pc, pgoff_t *index)
{
	unsigned long frame = op_translate_user(pc), mapping;
	struct page *page;

	if (unlikely(!frame || !op_is_valid_frame(sampler, frame)))
		return 0;
	page = pfn_to_page(frame);
	/* A driver can map any memory, in whose struct page the field may mean something else. */
	if (unlikely(!PageLRU(page)))
		return 0;
	mapping = op_page_mapping(page, index);
	/* No reference is held: what was read counts only if the page stayed mapped. */
	rmb();
	return op_translate_user(pc) == frame ? mapping : 0;
}
#endif

/* The file whose page the current task is running in user mode, at @pc; or NULL. */
static __always_inline struct inode *op_look_up_own_code(struct op_sampler *sampler,
							 struct mm_struct *mm, unsigned long pc,
							 pgoff_t *index)
{
#ifdef op_translate_user
	unsigned int access = uaccess_save_and_enable();
	unsigned long mapping = op_translate_to_mapping(sampler, pc, index);

	uaccess_restore(access);
	if (unlikely(!mapping || mapping & OP_MAPPING_FLAGS))
		return NULL;
	return ((struct address_space *)mapping)->host;
#else
	struct inode *inode;

	return op_look_up_page(mm, pc, &inode, index) == OP_PAGE_FILE_CODE ? inode : NULL;
#endif
}

#endif
