/* SPDX-License-Identifier: GPL-2.0 */
/* User page tables on 32-bit ARM. See arch/page_tables.h. */
#ifndef OPROFILE_ARCH_ARM_USER_PAGES_H
#define OPROFILE_ARCH_ARM_USER_PAGES_H

#include "arch/arch.h"

/* A table may be in high memory, and each walk must check that it was not freed meanwhile. */
#define OP_TABLES_BEFORE_VMA false

#define op_pmd_is_table(pmd) (!pmd_bad(pmd))
#define op_pte_is_accessible(pte) (pte_present(pte) && !(pte_val(pte) & L_PTE_NONE))
#define op_pte_is_code(pte) (!(pte_val(pte) & L_PTE_XN))
/* A driver can map any RAM. Only a file's pages and anonymous ones are ever up to date. */
#define op_has_mapping(page) PageUptodate(page)

bool op_find_pmd(struct mm_struct *mm, unsigned long address, pmd_t *pmd);
pte_t op_read_pte(struct mm_struct *mm, pmd_t pmd, unsigned long address);
bool op_copy_from_frame(void *to, unsigned long frame, size_t offset, size_t size);

#define OP_VALID_FRAMES 1024
extern unsigned long op_valid_frames[OP_VALID_FRAMES];

/* pfn_valid() searches the list of memory banks. Its answer never changes, so CPUs share it. */
static __always_inline bool op_is_valid_frame(unsigned long frame)
{
	unsigned long *known = &op_valid_frames[frame % OP_VALID_FRAMES];

	if (unlikely(!frame))
		return false;
	if (likely(READ_ONCE(*known) == frame))
		return true;
	if (!pfn_valid(frame))
		return false;
	WRITE_ONCE(*known, frame);
	return true;
}

/* Without LPAE no entry is marked special, so go by the frame and by how it is cached. */
static inline bool op_pte_maps_ram(pte_t pte)
{
	return !pte_special(pte) && !((pte_val(pte) ^ pgprot_val(pgprot_user)) & L_PTE_MT_MASK) &&
	       op_is_valid_frame(pte_pfn(pte));
}

#include "arch/page_tables.h"

#if __LINUX_ARM_ARCH__ >= 7
#define PAR_FAULT BIT(0)
#define PAR_SUPERSECTION BIT(1)

/*
 * The MMU walks faster than we can. ATS1CUR translates @address as a read by the current task.
 * 0 if that would fault, as it does unless the caller has opened access to user memory.
 */
static __always_inline unsigned long op_translate_user(unsigned long address)
{
	u32 low, high = 0;

	asm volatile("mcr p15, 0, %0, c7, c8, 2" : : "r"(address) : "memory");
	isb();
	if (IS_ENABLED(CONFIG_ARM_LPAE))
		asm volatile("mrrc p15, 0, %0, %1, c7" : "=r"(low), "=r"(high));
	else
		asm volatile("mrc p15, 0, %0, c7, c4, 0" : "=r"(low));
	if (low & (PAR_FAULT | PAR_SUPERSECTION))
		return 0;
	return (high & 0xff) << (32 - PAGE_SHIFT) | low >> PAGE_SHIFT;
}

static __always_inline unsigned long op_translate_to_mapping(unsigned long pc, pgoff_t *index)
{
	unsigned long frame = op_translate_user(pc), mapping;
	struct page *page;

	if (unlikely(!op_is_valid_frame(frame)))
		return 0;
	page = pfn_to_page(frame);
	/* This rules out a driver's pages as op_has_mapping() does, and needs no barrier. */
	if (unlikely(!PageLRU(page)))
		return 0;
	mapping = op_page_mapping(page, index);
	/* No reference is held: what was read counts only if the page stayed mapped. */
	rmb();
	return op_translate_user(pc) == frame ? mapping : 0;
}

static __always_inline struct inode *op_look_up_own_code(struct mm_struct *mm, unsigned long pc,
							 pgoff_t *index)
{
	unsigned int access = uaccess_save_and_enable();
	unsigned long mapping = op_translate_to_mapping(pc, index);

	uaccess_restore(access);
	if (unlikely(!mapping || mapping & OP_MAPPING_FLAGS))
		return NULL;
	return ((struct address_space *)mapping)->host;
}
#else
static inline struct inode *op_look_up_own_code(struct mm_struct *mm, unsigned long pc,
						pgoff_t *index)
{
	return NULL;
}
#endif

#endif
