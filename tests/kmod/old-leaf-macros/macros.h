/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the sample path arm64's macros of before 5.10.113, which miss a huge page with PROT_NONE. */
#include <linux/mm.h>

#undef pmd_leaf
#define pmd_leaf(pmd) pmd_sect(pmd)
#undef pud_leaf
#define pud_leaf(pud) pud_sect(pud)
