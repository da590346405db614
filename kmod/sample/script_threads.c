// SPDX-License-Identifier: GPL-2.0
/* What Python knows of the sampled thread: its states, its name, and its wait for the GIL. */
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>

#include "sample/script_cpu.h"
#include "user.h"

#define MAX_THREAD_STATES 1024
/* After a failed search, skip one sample for each this many thread states scanned. */
#define STATES_A_SAMPLE 32
#define THREAD_ID_REACH SZ_4K
/* A GIL is a few numbers, two mutexes and two condition variables. Those take less than this. */
#define GIL_BYTES 224

static bool is_evaluating(struct op_script_memory *memory, unsigned long state)
{
	const struct op_script_layout *layout = memory->layout;
	unsigned long frame;

	/* Outside the evaluator, a thread's link is one within its state. */
	if (layout->thread_link)
		return op_script_word(memory, state + layout->thread_link) - state > SZ_4K;
	frame = op_script_word(memory, state + layout->top_frame);
	return frame && frame != state + layout->thread_base_frame;
}

/*
 * Other threads change these lists, so a miss is normal. Interpreters are listed from the newest,
 * and one that is called into is newer than its caller.
 */
static noinline void search_states(struct op_script_cpu *scripts)
{
	struct op_script_memory *memory = &scripts->memory;
	unsigned long pointer = op_thread_pointer(memory->space->task), state, id;
	const struct op_script_layout *layout = memory->layout;
	unsigned long interpreter = scripts->interpreter;
	unsigned int steps = 0;

	while (interpreter && steps++ < MAX_THREAD_STATES &&
	       scripts->nr_states < OP_MAX_NESTED_STATES) {
		state = op_script_word(memory, interpreter + layout->interpreter_threads);
		while (state && steps++ < MAX_THREAD_STATES) {
			id = op_script_word(memory, state + layout->thread_id);
			if (id && pointer - id < THREAD_ID_REACH && is_evaluating(memory, state)) {
				if (!scripts->nr_states)
					scripts->interpreter = interpreter;
				scripts->states[scripts->nr_states++] = state;
				scripts->thread->id = id;
				break;
			}
			state = op_script_word(memory, state + layout->thread_next);
		}
		interpreter = op_script_word(memory, interpreter + layout->interpreter_next);
	}
	scripts->thread->rest = scripts->nr_states ? 0 : steps / STATES_A_SAMPLE;
}

/* With several interpreters, a thread may have entered another since its last sample. */
static bool has_same_state(struct op_script_cpu *scripts)
{
	const struct op_script_thread *thread = scripts->thread;
	struct op_script_memory *memory = &scripts->memory;
	const struct op_script_layout *layout = memory->layout;

	return thread->state &&
	       !op_script_word(memory, scripts->interpreter + layout->interpreter_next) &&
	       op_script_word(memory, thread->state + layout->thread_id) == thread->id &&
	       is_evaluating(memory, thread->state);
}

static bool is_in_evaluator(const struct op_script_cpu *scripts)
{
	const struct op_script_process *process = scripts->process;
	unsigned long pc = instruction_pointer(task_pt_regs(scripts->memory.space->task));

	return pc - process->base - process->interpreter->evaluator <
	       process->interpreter->evaluator_size;
}

enum op_python_gap op_find_thread_states(struct op_script_cpu *scripts)
{
	const struct op_script_process *process = scripts->process;
	struct op_script_memory *memory = &scripts->memory;
	struct op_script_thread *thread = scripts->thread;
	bool is_running = memory->space->task == current, was_absent;

	scripts->nr_states = 0;
	scripts->interpreter = op_script_word(memory, process->base + process->interpreter->root);
	/* Whatever runs Python uses that page, so a running task that lacks it has yet to begin. */
	memory->was_absent &= !is_running;
	if (scripts->interpreter && has_same_state(scripts))
		scripts->states[scripts->nr_states++] = thread->state;
	/* One look at a waiting thread stands for the whole of its wait. */
	else if (thread->rest && is_running && !is_in_evaluator(scripts))
		thread->rest--;
	else
		search_states(scripts);
	thread->state = scripts->nr_states == 1 ? scripts->states[0] : 0;
	was_absent = memory->was_absent;
	op_script_forget_failure(memory);
	if (scripts->nr_states)
		return OP_GAP_NONE;
	if (was_absent)
		return OP_GAP_UNREADABLE;
	return is_in_evaluator(scripts) ? OP_GAP_NO_THREAD : OP_GAP_NO_CODE;
}

/* The only system call that is given an address within the GIL is futex(). */
bool op_thread_awaits_gil(struct op_script_cpu *scripts)
{
	const struct op_script_process *process = scripts->process;
	struct op_script_memory *memory = &scripts->memory;
	struct task_struct *task = memory->space->task;
	struct op_user_call call = op_user_call(task_pt_regs(task));
	unsigned long gil = process->base + process->interpreter->gil;

	if (!call.entered || !scripts->interpreter)
		return false;
	if (memory->layout->interpreter_gil)
		gil = op_script_word(memory,
				     scripts->interpreter + memory->layout->interpreter_gil);
	if (!gil || call.first_argument - gil >= GIL_BYTES)
		return false;
	/* A thread that has been woken, to take a GIL that is free, waits only for a CPU. */
	return task_state_to_char(task) != 'R' ||
	       op_script_u32(memory, gil + memory->layout->gil_locked);
}

/* Any object can be put in an attribute. A text has the type of a code object's name. */
static bool is_text(struct op_script_cpu *scripts, unsigned long object)
{
	struct op_script_memory *memory = &scripts->memory;
	const struct op_script_layout *layout = memory->layout;
	unsigned long code = op_script_word(memory, scripts->thread_frame + layout->frame_code) &
			     ~(unsigned long)layout->frame_code_tags;

	return object &&
	       op_object_type(memory, object) ==
		       op_object_type(memory, op_script_word(memory, code + layout->code_name));
}

static void read_name(struct op_script_cpu *scripts)
{
	struct op_script_memory *memory = &scripts->memory;
	struct op_script_thread *thread = scripts->thread;

	if (thread->name_identity && op_script_word(memory, thread->name_cell) == thread->name &&
	    op_script_text_identity(memory, thread->name) == thread->name_identity)
		return;
	op_script_forget_failure(memory);
	thread->name_cell =
		op_attribute_cell(memory, op_first_local(memory, scripts->thread_frame), "_name");
	thread->name = thread->name_cell ? op_script_word(memory, thread->name_cell) : 0;
	thread->name_identity =
		is_text(scripts, thread->name) ? op_script_text_identity(memory, thread->name) : 0;
	if (memory->failed)
		thread->name_identity = 0;
}

static noinline bool explain_name(struct op_script_cpu *scripts, u64 cookie, u64 who)
{
	struct op_thread_name_record *record = op_script_reserve(scripts);
	struct op_script_memory *memory = &scripts->memory;
	u16 width;

	if (!record)
		return false;
	record->cookie = cookie;
	record->task = who;
	record->name_size = op_script_copy_text(memory, record->name, OP_MAX_THREAD_NAME,
						scripts->thread->name, &width);
	record->name_width = width;
	if (memory->failed)
		return false;
	op_script_commit(scripts, &record->head, OP_RECORD_THREAD_NAME,
			 record->name + record->name_size);
	op_cookie_set_add(&memory->space->sampler->requested, cookie);
	return true;
}

/* A sample that does not reach the thread's first frame goes by the name that it last had. */
u64 op_name_python_thread(struct op_script_cpu *scripts, u64 who)
{
	u64 cookie;

	op_script_forget_failure(&scripts->memory);
	if (scripts->thread_frame)
		read_name(scripts);
	if (!scripts->thread->name_identity || !who)
		return who;
	cookie = op_mix(who, scripts->thread->name_identity) | OP_COOKIE_HASHED;
	if (op_cookie_set_has(&scripts->memory.space->sampler->requested, cookie) ||
	    (scripts->thread_frame && explain_name(scripts, cookie, who)))
		return cookie;
	return who;
}
