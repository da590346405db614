// SPDX-License-Identifier: GPL-2.0
/*
 * Reads user page tables on 32-bit ARM. Another CPU may free one at any time, as neither RCU nor
 * an interrupt holds that up. A freed table is still RAM, so it is read anyway, and the entry is
 * believed only if the table is still in its place afterwards.
 */
#include <linux/highmem.h>
#include <asm/cachetype.h>

#include "arch/arm/user_pages.h"

unsigned long op_valid_frames[OP_VALID_FRAMES];

static __always_inline void read_page(void *to, struct page *page, size_t offset, size_t size)
{
	void *bytes = PageHighMem(page) ? op_map_high_page(page) : lowmem_page_address(page);

	memcpy(to, bytes + offset, size);
	if (PageHighMem(page))
		op_unmap_high_page(bytes);
}

bool op_copy_from_frame(void *to, unsigned long frame, size_t offset, size_t size)
{
	/* In the caches of older cores, the kernel's address may hold other bytes than the task's. */
	if (!cache_is_vipt_nonaliasing())
		return false;
	read_page(to, pfn_to_page(frame), offset, size);
	return true;
}

bool op_find_pmd(struct mm_struct *mm, unsigned long address, pmd_t *pmd)
{
#ifdef CONFIG_ARM_LPAE
	/* This level's tables are freed through RCU. */
	pud_t pud = READ_ONCE(*pud_offset(p4d_offset(pgd_offset(mm, address), address), address));

	if (pud_none(pud))
		return false;
	*pmd = READ_ONCE(*pmd_offset(&pud, address));
#else
	*pmd = READ_ONCE(*pmd_off(mm, address));
#endif
	return pmd_present(*pmd);
}

pte_t op_read_pte(struct mm_struct *mm, pmd_t pmd, unsigned long address)
{
	pmd_t afterwards;
	pte_t pte;

	read_page(&pte, pmd_page(pmd), pte_index(address) * sizeof(pte), sizeof(pte));
	/* The kernel clears the pmd before it frees the table. */
	smp_rmb();
	if (!op_find_pmd(mm, address, &afterwards) || pmd_val(afterwards) != pmd_val(pmd))
		return __pte(0);
	return pte;
}
