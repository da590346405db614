/* SPDX-License-Identifier: GPL-2.0 */
/* For architectures whose page tables are not read, so that only a VMA can answer. */
#ifndef OPROFILE_ARCH_GENERIC_USER_PAGES_H
#define OPROFILE_ARCH_GENERIC_USER_PAGES_H

#include "arch/arch.h"

#define OP_TABLES_BEFORE_VMA false

static inline bool op_is_data_page(struct mm_struct *mm, unsigned long address)
{
	return false;
}

static inline enum op_page_answer op_look_up_page(struct mm_struct *mm, unsigned long address,
						  struct inode **inode, pgoff_t *index)
{
	return OP_PAGE_UNKNOWN;
}

static inline struct inode *op_look_up_own_code(struct mm_struct *mm, unsigned long pc,
						pgoff_t *index)
{
	return NULL;
}

static inline unsigned long op_find_frame(struct mm_struct *mm, unsigned long address)
{
	return 0;
}

static inline bool op_copy_from_frame(void *to, unsigned long frame, size_t offset, size_t size)
{
	return false;
}

#endif
