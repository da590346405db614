/* SPDX-License-Identifier: GPL-2.0 */
/* Where the text of each loaded module is. Process context. */
#ifndef OPROFILE_IMAGES_MODULE_LIST_H
#define OPROFILE_IMAGES_MODULE_LIST_H

#include <linux/types.h>

#ifdef CONFIG_MODULES
int op_modules_init(void);
void op_modules_exit(void);
/* Under op_kernel_symbols_lock. @base is what to subtract from @address for its offset. */
bool op_modules_find(unsigned long address, u64 *cookie, unsigned long *base);
void op_modules_reset(void);
#else
static inline int op_modules_init(void)
{
	return 0;
}

static inline void op_modules_exit(void)
{
}

static inline bool op_modules_find(unsigned long address, u64 *cookie, unsigned long *base)
{
	return false;
}

static inline void op_modules_reset(void)
{
}
#endif

#endif
