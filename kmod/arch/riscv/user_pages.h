/* SPDX-License-Identifier: GPL-2.0 */
/* User page tables on 64-bit RISC-V. See arch/page_tables.h. */
#ifndef OPROFILE_ARCH_RISCV_USER_PAGES_H
#define OPROFILE_ARCH_RISCV_USER_PAGES_H

#include "arch/arch.h"

/* The firmware flushes other CPUs' TLBs, even with their interrupts off. Only RCU waits for those. */
#if defined(CONFIG_MMU_GATHER_RCU_TABLE_FREE) || !defined(CONFIG_SMP)

#define OP_IS_TABLE(entry) \
	(((entry) & (_PAGE_PRESENT | _PAGE_READ | _PAGE_WRITE | _PAGE_EXEC)) == _PAGE_PRESENT)

#define op_pud_is_table(pud) OP_IS_TABLE(pud_val(pud))
#define op_pmd_is_table(pmd) OP_IS_TABLE(pmd_val(pmd))
#define op_pte_is_accessible(pte) (pte_val(pte) & _PAGE_PRESENT)
#define op_pte_is_code(pte) pte_exec(pte)

/* The kernel's own forms of these are not exported. A level that the core lacks is folded. */
#if CONFIG_PGTABLE_LEVELS > 4
#undef p4d_offset_lockless
#define p4d_offset_lockless(pgdp, pgd, address)                                            \
	(pgtable_l5_enabled ? pgd_pgtable(pgd) + ((address) >> P4D_SHIFT) % PTRS_PER_P4D : \
			      (p4d_t *)(pgdp))
#undef pud_offset_lockless
#define pud_offset_lockless(p4dp, p4d, address)                                            \
	(pgtable_l4_enabled ? p4d_pgtable(p4d) + ((address) >> PUD_SHIFT) % PTRS_PER_PUD : \
			      (pud_t *)(p4dp))
#endif

#include "arch/stable_tables.h"
#else
#include "arch/generic/user_pages.h"
#endif

#endif
