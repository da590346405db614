/* SPDX-License-Identifier: GPL-2.0 */
/* User page tables on x86. See arch/page_tables.h. */
#ifndef OPROFILE_ARCH_X86_USER_PAGES_H
#define OPROFILE_ARCH_X86_USER_PAGES_H

#include "arch/arch.h"

#ifdef CONFIG_X86_64
#define op_pud_is_table(pud) (!pud_leaf(pud))
#define op_pmd_is_table(pmd) (!pmd_leaf(pmd))
#define op_pte_is_accessible(pte) (pte_flags(pte) & _PAGE_PRESENT)
#define op_pte_is_code(pte) pte_exec(pte)

#include "arch/stable_tables.h"
#else
#include "arch/generic/user_pages.h"
#endif

#endif
