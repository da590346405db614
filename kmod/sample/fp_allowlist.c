// SPDX-License-Identifier: GPL-2.0
/* Changes to the frame-pointer allowlist, which the reader asks for. */
#include <linux/mutex.h>

#include "sample/fp_allowlist.h"

struct op_cookie_set op_fp_allowlist;
static DEFINE_MUTEX(allowlist_lock);

void op_fp_allowlist_set(u64 cookie, bool allowed)
{
	mutex_lock(&allowlist_lock);
	if (allowed)
		op_cookie_set_add(&op_fp_allowlist, cookie);
	else
		op_cookie_set_remove(&op_fp_allowlist, cookie);
	mutex_unlock(&allowlist_lock);
}

void op_fp_allowlist_reset(void)
{
	memset(&op_fp_allowlist, 0, sizeof(op_fp_allowlist));
}
