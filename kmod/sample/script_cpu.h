/* SPDX-License-Identifier: GPL-2.0 */
/* What the script_*.c files share: one sampler's knowledge of Python, and its sample in hand. */
#ifndef OPROFILE_SAMPLE_SCRIPT_CPU_H
#define OPROFILE_SAMPLE_SCRIPT_CPU_H

#include "buffer/ring.h"
#include "sample/interpreters.h"
#include "sample/script_objects.h"
#include "sample/script_tasks.h"

#define OP_SCRIPT_SLOTS 64
/* How many interpreters one thread is followed through, each called from the next. */
#define OP_MAX_NESTED_STATES 4

struct op_script_thread {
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

struct op_script_cpu {
	struct op_script_process processes[OP_SCRIPT_SLOTS];
	struct op_script_thread threads[OP_SCRIPT_SLOTS];
	struct op_cookie_set explained;

	/* For the sample in hand. */
	struct op_script_memory memory;
	struct op_script_process *process;
	struct op_script_thread *thread;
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
	struct op_script_frame frames[OP_MAX_SCRIPT_FRAMES];
	unsigned long records[OP_MAX_FRAMES];
};

/* Room in the ring for a record that explains the sample, or NULL. The sample must still fit. */
static inline void *op_script_reserve(struct op_script_cpu *scripts)
{
	struct op_ring *ring = &scripts->memory.space->sampler->ring;

	return op_ring_fill(ring) + 2 * ring->largest_record > ring->size ? NULL :
									    op_ring_reserve(ring);
}

static inline void op_script_commit(struct op_script_cpu *scripts, struct op_record *record,
				    u32 type, u8 *end)
{
	*record = (struct op_record){ round_up(end - (u8 *)record, 8), type };
	memset(end, 0, (u8 *)record + record->size - end);
	op_ring_commit(&scripts->memory.space->sampler->ring, record->size);
}

/* The "self" of a method's frame. */
static inline unsigned long op_first_local(struct op_script_memory *memory, unsigned long frame)
{
	return op_script_word(memory, frame + memory->layout->frame_locals) &
	       ~(unsigned long)memory->layout->frame_code_tags;
}

/* script_threads.c. All need page faults disabled. */

/* Sets scripts->states. If there is none, gives the reason. */
enum op_python_gap op_find_thread_states(struct op_script_cpu *scripts);
/* After that, for a task that is off its CPU. */
bool op_thread_awaits_gil(struct op_script_cpu *scripts);
/* After the frames: gives the cookie of the task @who under Python's name for it, if it has one. */
u64 op_name_python_thread(struct op_script_cpu *scripts, u64 who);

/* script_stack.c, for script_tasks.c. */

/* The entry for @space's process, with a step taken towards finding its interpreter. */
struct op_script_process *op_script_process(struct op_script_cpu *scripts,
					    struct op_address_space *space);
/* Starts a sample with no frames, of a @process that has an interpreter. */
void op_begin_script(struct op_script_cpu *scripts, struct op_address_space *space,
		     struct op_script_process *process);
/* Adds @frame outside the others. There must be room. */
bool op_add_script_frame(struct op_script_cpu *scripts, unsigned long frame);

#endif
