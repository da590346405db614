/* SPDX-License-Identifier: GPL-2.0 */
/*
 * opreport --format=html. The page gets the stacks themselves, and adds them up for whatever its
 * reader selects. files/data.js reads what this folder writes; the two change together.
 */
#ifndef OP_PAGE_H
#define OP_PAGE_H

#include "profile/comparison.h"

/* Load @profile with OP_DETAIL_CALLERS. */
void op_write_page(const struct op_profile *profile, FILE *out);
/* @changes are those of OP_DIFF_STACKS. */
void op_write_changes_page(const struct op_comparison *comparison, const struct op_changes *changes,
			   FILE *out);

#endif
