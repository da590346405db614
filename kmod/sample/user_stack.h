/* SPDX-License-Identifier: GPL-2.0 */
/* The callers of a user task. */
#ifndef OPROFILE_SAMPLE_USER_STACK_H
#define OPROFILE_SAMPLE_USER_STACK_H

#include "sample/user_address.h"

/* The state of one walk. */
struct op_user_walk {
	struct op_trace *trace;
	struct op_address_space *space;
	struct op_user_frame frame;
	unsigned int word_size;
	enum op_unwind_method method;
	/* What read_record() found, and the flags for its frame. */
	unsigned long record[2];
	unsigned int flags;
};

/* Adds the callers of the user pc that is already in @trace, or else a stack copy. */
enum op_stack_end op_walk_user(struct op_trace *trace, struct op_address_space *space,
			       struct pt_regs *regs);

#endif
