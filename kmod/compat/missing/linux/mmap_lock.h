/* SPDX-License-Identifier: GPL-2.0 */
/* New in 5.8. */
#ifndef OPROFILE_COMPAT_MMAP_LOCK_H
#define OPROFILE_COMPAT_MMAP_LOCK_H

#include <linux/mm_types.h>

#define mmap_read_trylock(mm) down_read_trylock(&(mm)->mmap_sem)
#define mmap_read_unlock(mm) up_read(&(mm)->mmap_sem)

#endif
