/* SPDX-License-Identifier: GPL-2.0 */
/* Adds frames to a sample record that is being built in its ring. Any context up to NMI. */
#ifndef OPROFILE_BUFFER_FRAMES_H
#define OPROFILE_BUFFER_FRAMES_H

#include "oprofilefs/stream.h"

struct op_trace {
	struct op_sample_record *sample;
	unsigned int nr_frames;
	/* Frames that may still be added; candidates have room of their own. */
	unsigned int room;
	unsigned int candidate_room;
	size_t copy_size;
	/* Unless NULL: by frame, the address of the user's frame record that gave it. */
	unsigned long *records;
};

/* False when the stack is as deep as was asked for. */
static inline bool op_trace_add(struct op_trace *trace, u64 cookie, u64 offset, unsigned int flags)
{
	unsigned int *room = flags ? &trace->candidate_room : &trace->room;

	if (!*room)
		return false;
	(*room)--;
	trace->sample->frames[trace->nr_frames++] =
		(struct op_stream_frame){ cookie, (u64)flags << OP_OFFSET_BITS | offset };
	return true;
}

static inline bool op_trace_add_kernel(struct op_trace *trace, unsigned long address,
				       unsigned int flags)
{
	return trace->nr_frames < OP_MAX_KERNEL_FRAMES && op_trace_add(trace, address, 0, flags);
}

#endif
