/* SPDX-License-Identifier: GPL-2.0 */
/* Stack copies, which user space unwinds by tables. */
#ifndef OPROFILE_SAMPLE_STACK_COPY_H
#define OPROFILE_SAMPLE_STACK_COPY_H

#include "sample/user_memory.h"

#define OP_NOT_CODE_PAGES 256

/*
 * Most words are numbers, or point at the same data as last time. What is stale here
 * can only cut a stack: code is looked up afresh for every sample.
 */
struct op_not_code {
	unsigned long salt;
	/* Listing its code was tried, and failed. */
	bool must_scan;
	struct op_code_list list;
	/* Nothing is mapped below this. */
	unsigned long lowest;
	/* The largest other range that was seen. */
	unsigned long start;
	unsigned long size;
	/* Page numbers, salted. */
	unsigned long pages[OP_NOT_CODE_PAGES];
};

/*
 * @resume is NULL to copy from the task's own registers; see OP_COPY_CONTINUES.
 * Returns the end that the stack has until it is unwound.
 */
enum op_stack_end op_copy_stack(struct op_trace *trace, struct op_address_space *space,
				struct pt_regs *regs, const struct op_user_frame *resume);

#endif
