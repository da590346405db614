/* SPDX-License-Identifier: GPL-2.0 */
/* The order in which stacks are written: from the outermost frame in, so neighbours share callers. */
#ifndef OP_SESSION_ORDER_H
#define OP_SESSION_ORDER_H

#include "session/stacks.h"

/* Level 0 is the outermost frame. */
static inline uint64_t key_at_level(const struct op_stack *stack, size_t level)
{
	struct op_frame frame = stack->frames[stack->nr_frames - 1 - level];

	return ((uint64_t)frame.image << 2 | frame.flags) << OP_OFFSET_BITS | frame.offset;
}

static inline uint64_t shape_of(const struct op_stack *stack)
{
	return (uint64_t)stack->nr_frames << 16 | stack->nr_kernel << 8 | stack->unwound << 7 |
	       stack->end;
}

/* Below 0 if @a comes first, and 0 if they differ at most in their counts. */
int op_compare_stacks(const struct op_stack *a, const struct op_stack *b);

/* The first word of each stack, in that order, for the caller to free. */
uint32_t *op_order_stacks(const struct op_stack_table *table);

#endif
