/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sampler's working space for the general path. It is not on the stack, which is small in an
 * interrupt, and which a hardened kernel would clear for every sample.
 */
#ifndef OPROFILE_SAMPLE_SCRATCH_H
#define OPROFILE_SAMPLE_SCRATCH_H

#include "sample/stack_copy.h"
#include "sample/user_stack.h"

struct op_scratch {
	struct op_address_space space;
	struct op_trace trace;
	bool has_python;
	/* For op_trace.records. */
	unsigned long *records;
	struct op_user_walk walk;
	struct op_not_code not_code;
};

/* At load and unload, for every sampler. */
int op_scratch_init(void);
void op_scratch_exit(void);

#endif
