/* SPDX-License-Identifier: GPL-2.0 */
/* What the python_*.c files share: one sampler's knowledge of Python, and its sample in hand. */
#ifndef OPROFILE_SAMPLE_PYTHON_SAMPLER_H
#define OPROFILE_SAMPLE_PYTHON_SAMPLER_H

#include "buffer/ring.h"
#include "sample/interpreters.h"
#include "sample/python_objects.h"

#define OP_PYTHON_SLOTS 64
/* How many interpreters one thread is followed through, each called from the next. */
#define OP_MAX_NESTED_STATES 4

struct op_python_thread {
	unsigned long key;
	/* Its state in the only interpreter, or 0; and the ID that was in it. */
	unsigned long state;
	unsigned long id;
	/* Samples to let pass before the interpreter's list of threads is read again. */
	unsigned int rest;
	/* Where its Thread object keeps its name; that text; and its identity, or 0 for none. */
	unsigned long name_cell;
	unsigned long name;
	u64 name_identity;
};

#define OP_RECENT_CODES 32

/* What a frame needs of its code object. */
struct op_python_code {
	unsigned long address;
	/* In instructions, where positions are pointers. */
	unsigned long length;
	u64 cookie;
	bool is_coroutine;
};

struct op_python_sampler {
	struct op_python_process processes[OP_PYTHON_SLOTS];
	struct op_python_thread threads[OP_PYTHON_SLOTS];
	struct op_cookie_set explained;

	/* For the sample in hand. */
	struct op_python_memory memory;
	struct op_python_process *process;
	struct op_python_thread *thread;
	/* The thread's states that are running code, from the innermost, and the first's interpreter. */
	unsigned long states[OP_MAX_NESTED_STATES];
	unsigned int nr_states;
	unsigned long interpreter;
	/* The frames of Thread._bootstrap(), and of the call that runs an event loop; or 0. */
	unsigned long thread_frame;
	unsigned long loop_frame;
	struct op_event_loop loop;
	unsigned long stack_pointer;
	bool record_is_lowest;
	unsigned long last_file;
	u64 last_file_identity;
	/* A deep stack goes through the same few functions. A bit says that a slot is this sample's. */
	struct op_python_code recent_codes[OP_RECENT_CODES];
	u32 recent_mask;
	size_t code_bytes;
	enum op_stack_end end;
	enum op_python_gap gap;
	u8 flags;
	unsigned int nr_frames;
	/* Those before this one have their places. */
	unsigned int nr_placed;
	/* Up to the outermost coroutine so far, and up to the outermost within the event loop. */
	unsigned int nr_to_coroutine;
	unsigned int nr_task_frames;
	struct op_python_frame frames[OP_MAX_PYTHON_FRAMES];
	unsigned long records[OP_MAX_FRAMES];
};

/* Room in the ring for a record that explains the sample, or NULL. The sample must still fit. */
static inline void *op_python_reserve(struct op_python_sampler *python)
{
	struct op_ring *ring = &python->memory.space->sampler->ring;

	return op_ring_fill(ring) + 2 * ring->largest_record > ring->size ? NULL :
									    op_ring_reserve(ring);
}

static inline void op_python_commit(struct op_python_sampler *python, struct op_record *record,
				    u32 type, u8 *end)
{
	*record = (struct op_record){ round_up(end - (u8 *)record, 8), type };
	memset(end, 0, (u8 *)record + record->size - end);
	op_ring_commit(&python->memory.space->sampler->ring, record->size);
}

/* The "self" of a method's frame. */
static inline unsigned long op_first_local(struct op_python_memory *memory, unsigned long frame)
{
	return op_python_word(memory, frame + memory->layout->frame_locals) &
	       ~(unsigned long)memory->layout->frame_code_tags;
}

/* python_threads.c. All need page faults disabled. */

/* Sets python->states. If there is none, gives the reason. */
enum op_python_gap op_find_thread_states(struct op_python_sampler *python);
/* After that, for a task that is off its CPU. */
bool op_thread_awaits_gil(struct op_python_sampler *python);
/* After the frames: gives the cookie of the task @who under Python's name for it, if it has one. */
u64 op_name_python_thread(struct op_python_sampler *python, u64 who);

/* python_code.c. For a @cookie that is not in python->explained. False if @frame must be dropped. */
bool op_meet_python_code(struct op_python_sampler *python, u64 cookie, unsigned long code,
			 unsigned long frame);

/* python_stack.c, for python_tasks.c. */

/* The entry for @space's process, with a step taken towards finding its interpreter. */
struct op_python_process *op_python_process(struct op_python_sampler *python,
					    struct op_address_space *space);
/* Starts a sample with no frames, of a @process that has an interpreter. */
void op_begin_python(struct op_python_sampler *python, struct op_address_space *space,
		     struct op_python_process *process);
/* Adds @frame outside the others. There must be room. */
bool op_add_python_frame(struct op_python_sampler *python, unsigned long frame);

#endif
