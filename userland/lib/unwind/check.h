/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module follows frame pointers blindly. With the binaries at hand, the
 * checker makes each such stack either right or marked as cut.
 */
#ifndef OP_CHECK_H
#define OP_CHECK_H

#include "symbols/binary.h"

struct op_checker;

/* The binary of one of the session's images. */
typedef struct op_binary *op_binary_fn(void *owner, uint32_t image);

struct op_checker *op_checker_new(const struct op_session *session, op_binary_fn *binary_of,
				  void *owner);
void op_checker_free(struct op_checker *checker);

/* @checked gets the frames that are proven, with no flags, and the true end. */
void op_check_stack(struct op_checker *checker, const struct op_stack *stored,
		    union op_stack_buffer *checked);

#endif
