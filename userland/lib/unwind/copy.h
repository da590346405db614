/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinding of the registers and the piece of stack that the module copied. */
#ifndef OP_COPY_H
#define OP_COPY_H

#include "unwind/code.h"

/* Stands on one frame, and steps outwards. */
struct op_cursor {
	const struct op_setup_record *setup;
	const struct op_stack_copy *copy;
	const struct op_isa *isa;
	uint64_t registers[OP_BASE_CFA + 1];
	/* A bit for each register whose value is known. The CFA is, once it is needed. */
	uint32_t known;
	/* The size of the copy, if its words are like our own; or else 0. */
	uint32_t own_size;
	bool sp_is_lower_bound;
	bool innermost;
	/* For the caller to set: anonymous code here is one of CPython's trampolines. */
	bool in_python;
	/* After a step: where the new frame is, and its OP_SITE flags. */
	const struct op_copy_mapping *mapping;
	uint64_t offset;
	unsigned int flags;
	/* After a step that failed. */
	enum op_stack_end end;
};

/* Stands on the task's own registers. False if its kind of machine is not known. */
bool op_cursor_start(struct op_cursor *cursor, const struct op_setup_record *setup,
		     const struct op_stack_copy *copy);

/* Steps from the frame at @site to its caller's. */
bool op_cursor_step(struct op_cursor *cursor, const struct op_site *site);

/* The first step in an OP_COPY_CONTINUES copy, from the frame whose record it starts at. */
bool op_cursor_resume(struct op_cursor *cursor, const struct op_site *site);

#endif
