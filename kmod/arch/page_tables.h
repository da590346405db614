/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the page tables say of a user address below op_user_limit(). Takes no lock.
 *
 * An architecture's user_pages.h includes this once it has defined:
 *
 *   op_find_pmd()            the entry above the last level; false if there is none
 *   op_pmd_is_table()        whether that leads to a table, and is no huge page
 *   op_read_pte()            the entry in that table
 *   op_pte_is_accessible()   present, and not PROT_NONE
 *   op_pte_is_code()         of an entry that is present
 *   op_pte_maps_ram()        likewise: false for anything that may be a device
 *   op_has_mapping()         whether the page's "mapping" field means what it says
 *   op_copy_from_frame()     reads RAM by its frame number; false if it cannot
 *
 * That header also defines OP_TABLES_BEFORE_VMA, true if a walk is cheaper than a look at the
 * VMA; and op_look_up_own_code(), the file whose page the current task is running, or NULL.
 */
#ifndef OPROFILE_ARCH_PAGE_TABLES_H
#define OPROFILE_ARCH_PAGE_TABLES_H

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
	bool is_table;
	pmd_t pmd;
	pte_t pte;

	if (!op_find_pmd(mm, address, &pmd))
		return false;
	is_table = op_pmd_is_table(pmd);
	/* A huge page's entry has its permissions in the same bits. */
	pte = is_table ? op_read_pte(mm, pmd, address) : __pte(pmd_val(pmd));
	return op_pte_is_accessible(pte) && !op_pte_is_code(pte) &&
	       (is_table ? op_pte_maps_ram(pte) : op_is_anonymous_huge_page(pmd));
}

/* Sets @inode and @index for OP_PAGE_FILE_CODE. Huge pages are unknown to it. */
static __always_inline enum op_page_answer
op_look_up_page(struct mm_struct *mm, unsigned long address, struct inode **inode, pgoff_t *index)
{
	unsigned long mapping;
	pmd_t pmd;
	pte_t pte;

	if (!op_find_pmd(mm, address, &pmd) || !op_pmd_is_table(pmd))
		return OP_PAGE_UNKNOWN;
	pte = op_read_pte(mm, pmd, address);
	if (!op_pte_is_accessible(pte) || !op_pte_maps_ram(pte))
		return OP_PAGE_UNKNOWN;
	if (!op_pte_is_code(pte))
		return OP_PAGE_DATA;

	mapping = op_has_mapping(pte_page(pte)) ? op_page_mapping(pte_page(pte), index) : 0;
	/* No reference is held: what was read counts only if the page stayed mapped. */
	smp_rmb();
	if (pte_val(op_read_pte(mm, pmd, address)) != pte_val(pte))
		return OP_PAGE_UNKNOWN;
	if (!mapping)
		return OP_PAGE_SPECIAL_CODE;
	if (mapping & OP_MAPPING_FLAGS)
		return OP_PAGE_ANONYMOUS_CODE;
	/* The inode was alive just now, and is freed through RCU. */
	*inode = ((struct address_space *)mapping)->host;
	return OP_PAGE_FILE_CODE;
}

/* The frame of RAM at @address, whether or not the task could reach it without a fault; or 0. */
static inline unsigned long op_find_frame(struct mm_struct *mm, unsigned long address)
{
	pmd_t pmd;
	pte_t pte;

	if (!op_find_pmd(mm, address, &pmd))
		return 0;
	if (!op_pmd_is_table(pmd))
		return op_is_anonymous_huge_page(pmd) ? pmd_pfn(pmd) + pte_index(address) : 0;
	pte = op_read_pte(mm, pmd, address);
	if (!pte_present(pte) || !op_pte_maps_ram(pte) || is_zone_device_page(pte_page(pte)))
		return 0;
	return pte_pfn(pte);
}

#endif
