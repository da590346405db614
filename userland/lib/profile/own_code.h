/* SPDX-License-Identifier: GPL-2.0 */
/* Where in a stack the program's own code is, as against the kernel and the libraries that it calls. */
#ifndef OP_OWN_CODE_H
#define OP_OWN_CODE_H

#include "profile/inlines.h"

/* The innermost function of the program itself, or failing that of user space. */
uint32_t op_own_function(const struct op_profile *profile, const struct op_trace *trace);

/* A line that a stack passes through. Zeroed, it stands before the innermost. */
struct op_own_line {
	uint32_t function;
	/* Its name is that of a function which was inlined there, or NULL. */
	const struct op_inlined *link;
	size_t frame;
};

/* Moves @own outwards to the next line of the program's own. False if there is none. */
bool op_next_own_line(struct op_inlines *inlines, const struct op_trace *trace,
		      struct op_own_line *own);

/* The line that makes the call at @location: the innermost that is not in a system header. */
struct op_line op_call_line(struct op_inlines *inlines, uint32_t location);

#endif
