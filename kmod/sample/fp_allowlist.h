/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The images in which the unwinder found that frame pointers can be followed. Under
 * OP_UNWIND_AUTO, a walk that meets any other image copies the rest of the stack.
 */
#ifndef OPROFILE_SAMPLE_FP_ALLOWLIST_H
#define OPROFILE_SAMPLE_FP_ALLOWLIST_H

#include "images/cookie.h"

extern struct op_cookie_set op_fp_allowlist;

/* Process context. */
void op_fp_allowlist_set(u64 cookie, bool allowed);
void op_fp_allowlist_reset(void);

static inline bool op_fp_allowlist_has(u64 cookie)
{
	return op_cookie_set_has(&op_fp_allowlist, cookie);
}

#endif
