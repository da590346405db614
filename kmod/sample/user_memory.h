/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the sampled task's memory, for stack walks, stack copies and interpreters' frames.
 *
 * A page is read only once it is known to be RAM. It is tried through the task's own address,
 * with page faults disabled, and if that faults, through the kernel's mapping of its frame. Fork
 * and reclaim mark pages as not yet accessed, and before Armv8.1 the next access to one faults.
 */
#ifndef OPROFILE_SAMPLE_USER_MEMORY_H
#define OPROFILE_SAMPLE_USER_MEMORY_H

#include "sample/user_address.h"

/* Whether it is ordinary memory that the task may read. */
static inline bool op_region_is_readable(const struct op_region *region)
{
	/* An executable stack looks like anonymous code. */
	return region->kind == OP_REGION_DATA ||
	       (region->kind == OP_REGION_CODE && (region->cookie & OP_COOKIE_ANONYMOUS));
}

static inline bool op_is_readable(struct op_address_space *space, unsigned long address)
{
	return op_region_is_readable(op_find_region(space, address));
}

static inline void op_note_fault(struct op_address_space *space, unsigned long address)
{
	space->faulting_page = address | ~PAGE_MASK;
}

/* Whether a read of @address through the task's own address has just been seen to fault. */
static inline bool op_would_fault(const struct op_address_space *space, unsigned long address)
{
	return (address | ~PAGE_MASK) == space->faulting_page;
}

/* False unless the bytes are ordinary memory, and present. */
bool op_read_user(struct op_address_space *space, void *to, unsigned long address, size_t size);

/* For bytes within one page, which the caller has found to be readable. */
bool op_read_user_page(struct op_address_space *space, void *to, unsigned long address,
		       size_t size);
/* The same, after the caller's own inline read has faulted. */
bool op_read_after_fault(struct op_address_space *space, void *to, unsigned long address,
			 size_t size);

#endif
