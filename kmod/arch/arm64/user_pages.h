/* SPDX-License-Identifier: GPL-2.0 */
/* User page tables on arm64. See arch/page_tables.h. */
#ifndef OPROFILE_ARCH_ARM64_USER_PAGES_H
#define OPROFILE_ARCH_ARM64_USER_PAGES_H

#include "arch/arch.h"

/*
 * Before 5.18 and 5.10.113, pud_leaf() and pmd_leaf() are false for a huge page that is PROT_NONE
 * or being split. Going by those would take the program's own data for a table.
 */
#define op_pud_is_table(pud) pud_table(pud)
#define op_pmd_is_table(pmd) pmd_table(pmd)
#define op_pte_is_accessible(pte) pte_valid(pte)
#define op_pte_is_code(pte) pte_user_exec(pte)

#include "arch/stable_tables.h"

#endif
