/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of user.h that are alike wherever addresses carry no signature. */
#ifndef OPROFILE_ARCH_USER_DEFAULTS_H
#define OPROFILE_ARCH_USER_DEFAULTS_H

#include "arch/arch.h"

static inline u64 op_user_address_mask(void)
{
	return ULONG_MAX;
}

static inline unsigned long op_user_limit(void)
{
	return TASK_SIZE;
}

static __always_inline bool op_get_user_pair(unsigned long pair[2], unsigned long address)
{
	return op_copy_from_user(pair, address, 2 * sizeof(long));
}

#endif
