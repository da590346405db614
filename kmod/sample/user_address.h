/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what lies at a user address: code and its image, ordinary memory, or neither. */
#ifndef OPROFILE_SAMPLE_USER_ADDRESS_H
#define OPROFILE_SAMPLE_USER_ADDRESS_H

#include "images/cookie.h"
#include "state/sampler.h"
#include "user.h"

enum op_region_kind {
	OP_REGION_CODE,
	/* Ordinary memory, which is safe to read. */
	OP_REGION_DATA,
	/* Unmapped, PROT_NONE, or a device. */
	OP_REGION_NONE,
	/* The address space is locked by another, and the page tables have no answer. */
	OP_REGION_BUSY,
};

/* A range of user addresses that are all alike. For code, offset goes with start. */
struct op_region {
	unsigned long start;
	unsigned long size;
	u64 cookie;
	u64 offset;
	enum op_region_kind kind;
};

/* The sampled task's address space, for the length of one sample. */
struct op_address_space {
	struct op_sampler *sampler;
	struct task_struct *task;
	struct mm_struct *mm;
	bool tried_lock;
	bool locked;
	/* The last address of a page, or 0. See sample/user_memory.h. */
	unsigned long faulting_page;
	/* The latest answers. A stack tends to go back to the code that it came from. */
	struct op_region code;
	struct op_region earlier_code;
	struct op_region other;
};

static inline void op_address_space_begin(struct op_address_space *space,
					  struct op_sampler *sampler, struct task_struct *task,
					  struct mm_struct *mm)
{
	space->sampler = sampler;
	space->task = task;
	space->mm = mm;
	/* Unlocking may wake a writer. */
	space->tried_lock = sampler->in_scheduler;
	space->locked = false;
	space->faulting_page = 0;
	space->code.size = 0;
	space->earlier_code.size = 0;
	space->other.size = 0;
}

void op_user_address_init(void);
/* Waits out any unlocking that an NMI on @cpu left for later. */
void op_user_address_sync(unsigned int cpu);

void op_address_space_unlock(struct op_address_space *space);
const struct op_region *op_address_space_look_up(struct op_address_space *space,
						 unsigned long address);

/* The answer holds until the next call. */
static inline const struct op_region *op_find_region(struct op_address_space *space,
						     unsigned long address)
{
	if (address - space->code.start < space->code.size)
		return &space->code;
	if (address - space->other.start < space->other.size)
		return &space->other;
	if (address - space->earlier_code.start < space->earlier_code.size)
		return &space->earlier_code;
	return op_address_space_look_up(space, address);
}

static inline u64 op_region_offset(const struct op_region *region, unsigned long address)
{
	return region->offset + (address - region->start);
}

static inline bool op_trace_add_user(struct op_trace *trace, const struct op_region *region,
				     unsigned long address, unsigned int flags)
{
	return op_trace_add(trace, region->cookie, op_region_offset(region, address), flags);
}

/*
 * The first mapping that ends after @from, as a file's code or as OP_REGION_NONE. Its size is 0
 * if there is none. False if the address space is busy. No name is requested.
 */
bool op_next_mapping(struct op_address_space *space, unsigned long from, struct op_region *region);

/* That leaves a stack copy room for what two registers point into. */
#define OP_MAX_LISTED (OP_MAX_COPY_MAPPINGS - 2)

/* Where a process's code was when it was last listed, which spares passing its other mappings. */
struct op_code_list {
	int map_count;
	unsigned int count;
	unsigned long starts[OP_MAX_LISTED];
};

/*
 * Lists all the code that a return address can lie in, and gives the number of mappings. That
 * is 0 if the address space is busy, or has too many, or has code that no file holds.
 * The caller empties @list for another address space, or a change in its amount of code.
 */
unsigned int op_list_code(struct op_address_space *space, struct op_copy_mapping *mappings,
			  struct op_code_list *list);

#endif
