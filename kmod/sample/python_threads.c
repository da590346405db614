// SPDX-License-Identifier: GPL-2.0
/* What Python knows of the sampled thread: its states, its name, and its wait for the GIL. */
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>

#include "sample/python_sampler.h"
#include "user.h"

#define MAX_THREAD_STATES 1024
/* After a failed search, skip one sample for each this many thread states scanned. */
#define STATES_A_SAMPLE 32
#define THREAD_ID_REACH SZ_4K
/* A GIL is a few numbers, two mutexes and two condition variables. Those take less than this. */
#define GIL_BYTES 224

static bool is_evaluating(struct op_python_memory *memory, unsigned long state)
{
	const struct op_python_layout *layout = memory->layout;
	unsigned long frame;

	/* Outside the evaluator, a thread's link is one within its state. */
	if (layout->thread_link)
		return op_python_word(memory, state + layout->thread_link) - state > SZ_4K;
	frame = op_python_word(memory, state + layout->top_frame);
	return frame && frame != state + layout->thread_base_frame;
}

/*
 * Other threads change these lists, so a miss is normal. Interpreters are listed from the newest,
 * and one that is called into is newer than its caller.
 */
static noinline void search_states(struct op_python_sampler *python)
{
	struct op_python_memory *memory = &python->memory;
	unsigned long pointer = op_thread_pointer(memory->space->task), state, id;
	const struct op_python_layout *layout = memory->layout;
	unsigned long interpreter = python->interpreter;
	unsigned int steps = 0;

	while (interpreter && steps++ < MAX_THREAD_STATES &&
	       python->nr_states < OP_MAX_NESTED_STATES) {
		state = op_python_word(memory, interpreter + layout->interpreter_threads);
		while (state && steps++ < MAX_THREAD_STATES) {
			id = op_python_word(memory, state + layout->thread_id);
			if (id && pointer - id < THREAD_ID_REACH && is_evaluating(memory, state)) {
				if (!python->nr_states)
					python->interpreter = interpreter;
				python->states[python->nr_states++] = state;
				python->thread->id = id;
				break;
			}
			state = op_python_word(memory, state + layout->thread_next);
		}
		interpreter = op_python_word(memory, interpreter + layout->interpreter_next);
	}
	python->thread->rest = python->nr_states ? 0 : steps / STATES_A_SAMPLE;
}

/* With several interpreters, a thread may have entered another since its last sample. */
static bool has_same_state(struct op_python_sampler *python)
{
	const struct op_python_thread *thread = python->thread;
	struct op_python_memory *memory = &python->memory;
	const struct op_python_layout *layout = memory->layout;

	return thread->state &&
	       !op_python_word(memory, python->interpreter + layout->interpreter_next) &&
	       op_python_word(memory, thread->state + layout->thread_id) == thread->id &&
	       is_evaluating(memory, thread->state);
}

static bool is_in_evaluator(const struct op_python_sampler *python)
{
	const struct op_python_process *process = python->process;
	unsigned long pc = instruction_pointer(task_pt_regs(python->memory.space->task));

	return pc - process->base - process->interpreter->evaluator <
	       process->interpreter->evaluator_size;
}

enum op_python_gap op_find_thread_states(struct op_python_sampler *python)
{
	const struct op_python_process *process = python->process;
	struct op_python_memory *memory = &python->memory;
	struct op_python_thread *thread = python->thread;
	bool is_running = memory->space->task == current, was_absent;

	python->nr_states = 0;
	python->interpreter = op_python_word(memory, process->base + process->interpreter->root);
	/* Whatever runs Python uses that page, so a running task that lacks it has yet to begin. */
	memory->was_absent &= !is_running;
	if (python->interpreter && has_same_state(python))
		python->states[python->nr_states++] = thread->state;
	/* One look at a waiting thread stands for the whole of its wait. */
	else if (thread->rest && is_running && !is_in_evaluator(python))
		thread->rest--;
	else
		search_states(python);
	thread->state = python->nr_states == 1 ? python->states[0] : 0;
	was_absent = memory->was_absent;
	op_python_forget_failure(memory);
	if (python->nr_states)
		return OP_GAP_NONE;
	if (was_absent)
		return OP_GAP_UNREADABLE;
	return is_in_evaluator(python) ? OP_GAP_NO_THREAD : OP_GAP_NO_CODE;
}

/* The only system call that is given an address within the GIL is futex(). */
bool op_thread_awaits_gil(struct op_python_sampler *python)
{
	const struct op_python_process *process = python->process;
	struct op_python_memory *memory = &python->memory;
	struct task_struct *task = memory->space->task;
	struct op_user_call call = op_user_call(task_pt_regs(task));
	unsigned long gil = process->base + process->interpreter->gil;

	if (!call.entered || !python->interpreter)
		return false;
	if (memory->layout->interpreter_gil)
		gil = op_python_word(memory, python->interpreter + memory->layout->interpreter_gil);
	if (!gil || call.first_argument - gil >= GIL_BYTES)
		return false;
	/* A thread that has been woken, to take a GIL that is free, waits only for a CPU. */
	return task_state_to_char(task) != 'R' ||
	       op_python_u32(memory, gil + memory->layout->gil_locked);
}

/* Any object can be put in an attribute. A text has the type of a code object's name. */
static bool is_text(struct op_python_sampler *python, unsigned long object)
{
	struct op_python_memory *memory = &python->memory;
	const struct op_python_layout *layout = memory->layout;
	unsigned long code = op_python_word(memory, python->thread_frame + layout->frame_code) &
			     ~(unsigned long)layout->frame_code_tags;

	return object &&
	       op_object_type(memory, object) ==
		       op_object_type(memory, op_python_word(memory, code + layout->code_name));
}

static void read_name(struct op_python_sampler *python)
{
	struct op_python_memory *memory = &python->memory;
	struct op_python_thread *thread = python->thread;

	if (thread->name_identity && op_python_word(memory, thread->name_cell) == thread->name &&
	    op_python_text_identity(memory, thread->name) == thread->name_identity)
		return;
	op_python_forget_failure(memory);
	thread->name_cell =
		op_attribute_cell(memory, op_first_local(memory, python->thread_frame), "_name");
	thread->name = thread->name_cell ? op_python_word(memory, thread->name_cell) : 0;
	thread->name_identity =
		is_text(python, thread->name) ? op_python_text_identity(memory, thread->name) : 0;
	if (memory->failed)
		thread->name_identity = 0;
}

static noinline bool explain_name(struct op_python_sampler *python, u64 cookie, u64 who)
{
	struct op_thread_name_record *record = op_python_reserve(python);
	struct op_python_memory *memory = &python->memory;
	u16 width;

	if (!record)
		return false;
	record->cookie = cookie;
	record->task = who;
	record->name_size = op_python_copy_text(memory, record->name, OP_MAX_THREAD_NAME,
						python->thread->name, &width);
	record->name_width = width;
	if (memory->failed)
		return false;
	op_python_commit(python, &record->head, OP_RECORD_THREAD_NAME,
			 record->name + record->name_size);
	op_cookie_set_add(&memory->space->sampler->requested, cookie);
	return true;
}

/* A sample that does not reach the thread's first frame goes by the name that it last had. */
u64 op_name_python_thread(struct op_python_sampler *python, u64 who)
{
	u64 cookie;

	op_python_forget_failure(&python->memory);
	if (python->thread_frame)
		read_name(python);
	if (!python->thread->name_identity || !who)
		return who;
	cookie = op_mix(who, python->thread->name_identity) | OP_COOKIE_HASHED;
	if (op_cookie_set_has(&python->memory.space->sampler->requested, cookie) ||
	    (python->thread_frame && explain_name(python, cookie, who)))
		return cookie;
	return who;
}
