/* SPDX-License-Identifier: GPL-2.0 */
/* The judgement of a frame-pointer walk, for the reports' checker and opunwind alike. */
#ifndef OP_WALK_H
#define OP_WALK_H

#include "unwind/code.h"

struct op_walk_frame {
	struct op_code *code;
	uint64_t offset;
	/* OP_FRAME_CANDIDATE and OP_FRAME_SECOND_WORD. */
	uint8_t flags;
	/* The caller's own number for it. */
	uint16_t number;
};

/* Leaf first, and either all kernel or all user frames. */
struct op_walk {
	struct op_walk_frame frames[OP_MAX_FRAMES];
	size_t nr_frames;
	enum op_stack_end end;
};

/* Each takes out the frames that are not proven. */
void op_check_kernel_walk(struct op_walk *walk);
/* OP_END_NO_FRAME_POINTER then blames the last frame. */
void op_check_user_walk(struct op_walk *walk);

#endif
