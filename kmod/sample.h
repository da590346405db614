/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The making of one sample. Everything here runs in the overflow handler, which may
 * be an NMI: it never waits, allocates or logs, and writes only this CPU's data.
 */
#ifndef OPROFILE_SAMPLE_H
#define OPROFILE_SAMPLE_H

#include "arch.h"
#include "core.h"

enum op_place_kind {
	OP_PLACE_CODE,
	/* Ordinary memory, which is safe to read. */
	OP_PLACE_DATA,
	/* Unmapped, or a device. */
	OP_PLACE_NONE,
	OP_PLACE_BUSY,
};

/* A range of user addresses that are all alike. For code, offset goes with start. */
struct op_place {
	unsigned long start;
	unsigned long size;
	u64 cookie;
	u64 offset;
	enum op_place_kind kind;
};

/* The current task's address space, for the length of one sample. */
struct op_space {
	struct op_cpu *cpu;
	struct mm_struct *mm;
	bool tried_lock;
	bool locked;
	/* The latest answers. A stack tends to go back to the code that it came from. */
	struct op_place code;
	struct op_place earlier_code;
	struct op_place other;
};

static inline void op_space_begin(struct op_space *space, struct op_cpu *cpu, struct mm_struct *mm)
{
	space->cpu = cpu;
	space->mm = mm;
	space->tried_lock = false;
	space->locked = false;
	space->code.size = 0;
	space->earlier_code.size = 0;
	space->other.size = 0;
}

void op_space_unlock(struct op_space *space);
void op_space_unlock_work(struct irq_work *work);
const struct op_place *op_space_look_up(struct op_space *space, unsigned long address);

/* The answer holds until the next call. */
static inline const struct op_place *op_locate(struct op_space *space, unsigned long address)
{
	if (address - space->code.start < space->code.size)
		return &space->code;
	if (address - space->other.start < space->other.size)
		return &space->other;
	if (address - space->earlier_code.start < space->earlier_code.size)
		return &space->earlier_code;
	return op_space_look_up(space, address);
}

/* A sample record being built in its ring. */
struct op_trace {
	struct op_sample_record *sample;
	unsigned int nr_frames;
	/* Frames that may still be added; candidates have room of their own. */
	unsigned int room;
	unsigned int candidate_room;
	size_t copy_size;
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

static inline bool op_trace_add_user(struct op_trace *trace, const struct op_place *place,
				     unsigned long address, unsigned int flags)
{
	return op_trace_add(trace, place->cookie, place->offset + (address - place->start), flags);
}

/* Each adds the callers of a pc that is already in @trace. */
enum op_stack_end op_walk_kernel(struct op_trace *trace, struct pt_regs *regs);
enum op_stack_end op_walk_user(struct op_trace *trace, struct op_space *space,
			       struct pt_regs *regs);

/* False unless the bytes are ordinary memory, and present. */
bool op_read_stack(struct op_space *space, void *to, unsigned long address, size_t size);

/* @resume is NULL to copy from the task's own registers; see OP_COPY_CONTINUES. */
void op_copy_stack(struct op_trace *trace, struct op_space *space, struct pt_regs *regs,
		   const struct op_user_frame *resume);

/* The images through which the unwinder found frame pointers to be sound. */
void op_trust(u64 cookie, bool trusted);
void op_trust_reset(void);

#endif
