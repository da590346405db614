// SPDX-License-Identifier: GPL-2.0
/*
 * Follows an interpreter's list of frames. The thread stands still, but it may be half way
 * through a call, or hostile. Every step is bounded, and a chain that fails a check is dropped.
 */
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include "images/cookie.h"
#include "images/requests.h"
#include "sample/scratch.h"
#include "sample/python_sampler.h"
#include "sample/python_stack.h"
#include "sample/task.h"
#include "state/config.h"
#include "user.h"

#define CO_COROUTINE 0x80

int op_python_add_interpreter(u64 cookie, const struct op_interpreter *interpreter)
{
	int error = op_active.python_frames ? op_interpreters_add(cookie, interpreter) : -EINVAL;
	struct op_python_sampler *python;
	struct op_sampler *sampler;

	if (error)
		return error;
	op_for_each_sampler(sampler) {
		if (sampler->python || !sampler->ring.data)
			continue;
		python = kvzalloc(sizeof(*python), GFP_KERNEL | __GFP_NOWARN);
		if (!python)
			return -ENOMEM;
		/* Pairs with write_sample(). */
		smp_store_release(&sampler->python, python);
	}
	/* The fast path reads no Python frames, so drop the tasks that it has cached. */
	op_for_each_sampler(sampler)
		op_forget_tasks(sampler);
	return 0;
}

void op_python_close(void)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler) {
		kvfree(sampler->python);
		sampler->python = NULL;
	}
	op_interpreters_clear();
}

static noinline bool learn_code_type(struct op_python_sampler *python, unsigned long type)
{
	struct op_python_process *process = python->process;

	if (!op_is_python_type(&python->memory, type,
			       process->base + process->interpreter->code_type))
		return false;
	process->code_type = type;
	return true;
}

/* CPython reuses a freed address at once, so the cookie covers the name and file themselves too. */
static __always_inline u64 code_cookie(struct op_python_sampler *python,
				       const struct op_python_layout *layout,
				       struct op_python_object *code, unsigned long length)
{
	struct op_python_memory *memory = &python->memory;
	unsigned long name = op_field_word(code, layout->code_name);
	unsigned long file = op_field_word(code, layout->code_file);
	u64 hash = memory->space->task->tgid, mixer = OP_MIXER;

	/* Keeps the constant in a register, where the compiler would build it for each term. */
	OPTIMIZER_HIDE_VAR(mixer);
	hash = hash * mixer + code->address;
	hash = hash * mixer + length;
	hash = hash * mixer + op_field_u32(code, layout->code_first_line);
	hash = hash * mixer + op_field_word(code, layout->code_lines);
	if (file != python->last_file) {
		python->last_file = file;
		python->last_file_identity = op_python_text_identity(memory, file);
	}
	hash = hash * mixer + python->last_file_identity;
	hash = (hash * mixer + op_python_text_identity(memory, name)) * mixer;
	return (hash ^ hash >> 32) | OP_COOKIE_HASHED;
}

static __always_inline bool parse_code(struct op_python_sampler *python,
				       const struct op_python_layout *layout,
				       struct op_python_object *fields, struct op_python_code *code)
{
	unsigned long type = op_field_word(fields, layout->object_type);

	if (unlikely(type != python->process->code_type) && !learn_code_type(python, type))
		return false;
	code->address = fields->address;
	code->length = layout->code_instructions ? op_field_word(fields, layout->code_length) : 0;
	code->cookie = code_cookie(python, layout, fields, code->length);
	code->is_coroutine = op_field_u32(fields, layout->code_flags) & CO_COROUTINE;
	return true;
}

/* Apart, so that the usual path need not ask of each field where it is. */
static noinline bool read_untouched_code(struct op_python_sampler *python, unsigned long address,
					 struct op_python_code *code)
{
	struct op_python_memory *memory = &python->memory;
	unsigned long copy[OP_MAX_PYTHON_FIELD / sizeof(long) + 1];
	struct op_python_object fields;

	return op_python_open(&fields, memory, address, memory->code_size) &&
	       op_python_copy_object(&fields, copy, memory->code_size) &&
	       parse_code(python, memory->layout, &fields, code);
}

static __always_inline bool read_code(struct op_python_sampler *python,
				      const struct op_python_layout *layout, unsigned long address,
				      struct op_python_code *code)
{
	struct op_python_object fields;

	if (!op_python_open(&fields, &python->memory, address, python->memory.code_size))
		return false;
	if (unlikely(op_python_is_untouched(&fields)))
		return read_untouched_code(python, address, code);
	return parse_code(python, layout, &fields, code);
}

static __always_inline bool add_frame(struct op_python_sampler *python,
				      const struct op_python_layout *layout,
				      struct op_python_object *frame)
{
	unsigned long address =
		op_field_word(frame, layout->frame_code) & ~(unsigned long)layout->frame_code_tags;
	unsigned int slot = hash_32(address, ilog2(OP_RECENT_CODES));
	struct op_python_code *code = &python->recent_codes[slot];
	bool is_recent = python->recent_mask & BIT(slot) && code->address == address;
	unsigned long position;

	if (!is_recent) {
		python->recent_mask &= ~BIT(slot);
		if (!read_code(python, layout, address, code))
			return false;
	}
	if (layout->code_instructions) {
		position = op_field_word(frame, layout->frame_position) - address -
			   layout->code_instructions;
		/* A frame that has yet to start is one instruction before its first. */
		if (position / sizeof(u16) > code->length && position != -sizeof(u16))
			return false;
	} else {
		position = op_field_u32(frame, layout->frame_position);
	}
	if (python->memory.failed)
		return false;
	/* A landmark is never in that set, and so is met at each of its frames. */
	if (is_recent || op_cookie_set_has(&python->explained, code->cookie))
		python->recent_mask |= BIT(slot);
	else if (!op_meet_python_code(python, code->cookie, address, frame->address))
		return false;
	python->frames[python->nr_frames++] = (struct op_python_frame){ code->cookie, position };
	if (code->is_coroutine)
		python->nr_to_coroutine = python->nr_frames;
	return true;
}

bool op_add_python_frame(struct op_python_sampler *python, unsigned long frame)
{
	struct op_python_memory *memory = &python->memory;
	struct op_python_object fields;

	return op_python_open(&fields, memory, frame, memory->frame_size) &&
	       add_frame(python, memory->layout, &fields);
}

/* The frames so far are run by the evaluator whose native frame holds @mark. */
static inline bool end_group(struct op_python_sampler *python, unsigned long mark,
			     unsigned long *last_mark)
{
	unsigned long distance = mark - python->stack_pointer;

	if (mark <= *last_mark)
		return false;
	*last_mark = mark;
	/* A signal handler or a coroutine may be on a stack of its own. */
	while (python->nr_placed < python->nr_frames)
		python->frames[python->nr_placed++].place =
			distance < OP_PLACE_KNOWN ? distance : 0;
	return true;
}

/*
 * A compiler may link the innermost shim before it fills that in, and until then the shim names
 * the caller of the last one in its place. That one ran on to its exit, whereas all shims in use
 * wait at one position. Each argument is a position, or 0 if the chain has no such shim.
 */
static inline bool is_shim_stale(struct op_python_process *process, unsigned long innermost,
				 unsigned long outermost)
{
	if (outermost)
		process->shim_position = outermost;
	return innermost && process->shim_position && innermost != process->shim_position;
}

static enum op_stack_end follow_frames(struct op_python_sampler *python, unsigned long state)
{
	struct op_python_memory *memory = &python->memory;
	const struct op_python_layout *layout = memory->layout;
	unsigned long link = state, last_mark = 0, frame;
	unsigned long innermost = 0, outermost = 0;
	unsigned int steps;

	if (layout->thread_link)
		link = op_python_word(memory, link + layout->thread_link);
	frame = op_python_word(memory, link + layout->top_frame);
	for (steps = 0; frame && frame != state + layout->thread_base_frame; steps++) {
		struct op_python_object fields;
		unsigned long caller;
		bool is_shim;
		u8 kind;

		if (python->nr_frames == OP_MAX_PYTHON_FRAMES || steps == 2 * OP_MAX_PYTHON_FRAMES)
			return OP_END_DEPTH;
		if (!op_python_open(&fields, memory, frame, memory->frame_size))
			return OP_END_INTERPRETER;
		caller = op_field_word(&fields, layout->frame_caller);
		kind = layout->grouping ? op_field_u8(&fields, layout->frame_kind) : 0;
		if (memory->failed)
			return OP_END_INTERPRETER;
		is_shim = layout->grouping == OP_GROUP_BY_SHIMS && kind >= layout->shim_kind;
		if (!is_shim && !add_frame(python, layout, &fields))
			return OP_END_INTERPRETER;
		frame = caller;
		if (!is_shim && !(layout->grouping == OP_GROUP_BY_LINKS && kind))
			continue;
		/* A shim on top has begun its exit. */
		if (!layout->thread_link && steps) {
			unsigned long position = op_field_word(&fields, layout->frame_position);

			if (last_mark)
				outermost = position;
			else
				innermost = position;
		}
		if (!end_group(python, is_shim ? fields.address : link, &last_mark))
			return OP_END_INTERPRETER;
		if (layout->thread_link) {
			link = op_python_word(memory, link + layout->link_previous);
			if (op_python_word(memory, link + layout->top_frame) != caller)
				return OP_END_INTERPRETER;
		}
	}
	/* A whole chain ends where the evaluator was entered. */
	if (memory->failed || !steps || (layout->grouping && python->nr_placed < python->nr_frames))
		return OP_END_INTERPRETER;
	return is_shim_stale(python->process, innermost, outermost) ? OP_END_INTERPRETER :
								      OP_END_WHOLE;
}

void op_begin_python(struct op_python_sampler *python, struct op_address_space *space,
		     struct op_python_process *process)
{
	op_python_memory_begin(&python->memory, space, &process->interpreter->layout,
			       process->image);
	python->process = process;
	python->thread_frame = 0;
	python->loop_frame = 0;
	python->loop.owner = 0;
	python->last_file = 0;
	python->recent_mask = 0;
	python->code_bytes = 0;
	python->end = OP_END_WHOLE;
	python->gap = OP_GAP_NONE;
	python->flags = 0;
	python->nr_frames = 0;
	python->nr_placed = 0;
	python->nr_to_coroutine = 0;
	python->nr_task_frames = 0;
}

static void read_frames(struct op_python_sampler *python)
{
	struct op_user_frame registers;
	unsigned int i;

	op_user_frame(task_pt_regs(python->memory.space->task), &registers);
	python->stack_pointer = registers.sp;
	python->record_is_lowest = registers.abi && registers.abi->record_is_lowest;
	for (i = 0; i < python->nr_states && python->end == OP_END_WHOLE; i++)
		python->end = follow_frames(python, python->states[i]);
	if (python->end == OP_END_INTERPRETER) {
		if (!python->gap)
			python->gap =
				python->memory.was_absent ? OP_GAP_UNREADABLE : OP_GAP_CHANGING;
		python->nr_frames = 0;
		python->nr_task_frames = 0;
		python->thread_frame = 0;
		python->loop_frame = 0;
	} else if (!python->nr_frames) {
		python->gap = OP_GAP_NO_CODE;
	}
}

static void read_event_loop(struct op_python_sampler *python, u64 who)
{
	struct op_python_memory *memory = &python->memory;
	struct op_event_loop *loop = &python->loop;

	loop->owner = op_first_local(memory, python->loop_frame);
	loop->globals = op_python_word(memory, python->loop_frame + memory->layout->frame_globals);
	loop->thread_state = python->states[0];
	loop->task_cookie = who;
}

static noinline void read_thread(struct op_python_sampler *python, struct op_address_space *space,
				 struct op_python_process *process, u64 *who)
{
	op_begin_python(python, space, process);
	pagefault_disable();
	python->gap = op_find_thread_states(python);
	if (!python->gap)
		read_frames(python);
	else if (python->gap != OP_GAP_NO_CODE)
		python->end = OP_END_INTERPRETER;
	*who = op_name_python_thread(python, *who);
	if (python->loop_frame)
		read_event_loop(python, *who);
	if (space->task != current && op_thread_awaits_gil(python))
		python->flags = OP_PYTHON_AWAITS_GIL;
	pagefault_enable();
	if (!python->nr_states)
		op_find_interpreter_at_pc(process, space);
}

struct op_python_process *op_python_process(struct op_python_sampler *python,
					    struct op_address_space *space)
{
	const struct task_struct *task = space->task;
	struct op_python_process *process =
		&python->processes[(unsigned int)task->tgid % OP_PYTHON_SLOTS];
	unsigned long key = op_memory_key(task, space->mm);

	if (unlikely(process->key != key))
		*process = (struct op_python_process){ .key = key };
	if (!process->interpreter)
		op_find_interpreter(process, space);
	return process;
}

enum op_python_answer op_read_python(struct op_python_sampler *python,
				     struct op_address_space *space, unsigned long key, u64 *who)
{
	struct task_struct *task = space->task;
	struct op_python_process *process;

	if (!space->mm || op_is_user_worker(task))
		return OP_PYTHON_NEVER;
	if (unlikely(task->in_execve || !op_user_memory_is_current(space->mm)))
		return OP_PYTHON_NOT_NOW;
	process = op_python_process(python, space);
	if (!process->interpreter)
		return op_is_searching(process) ? OP_PYTHON_NOT_NOW : OP_PYTHON_NEVER;
	python->thread = &python->threads[(unsigned int)task->pid % OP_PYTHON_SLOTS];
	if (unlikely(python->thread->key != key))
		*python->thread = (struct op_python_thread){ .key = key };
	read_thread(python, space, process, who);
	return OP_PYTHON_FOUND;
}

bool op_search_for_python(struct op_sampler *sampler, struct task_struct *task)
{
	struct op_address_space *space = &sampler->scratch->space;
	/* Pairs with op_python_add_interpreter(). */
	struct op_python_sampler *python = smp_load_acquire(&sampler->python);
	const struct op_python_process *process;

	if (!python || task->in_execve)
		return false;
	op_address_space_begin(space, sampler, task, task->mm);
	process = op_python_process(python, space);
	if (!space->locked)
		return false;
	op_address_space_unlock(space);
	return op_is_searching(process) && process->search_from;
}

bool op_python_may_improve(const struct op_sampler *sampler)
{
	const struct op_address_space *space = &sampler->scratch->space;

	if (!sampler->python)
		return false;
	if (sampler->scratch->has_python && sampler->python->gap == OP_GAP_NO_ROOM)
		return true;
	return space->tried_lock && !space->locked &&
	       (!sampler->scratch->has_python || sampler->python->gap == OP_GAP_UNREADABLE);
}

const struct op_event_loop *op_sampled_event_loop(const struct op_sampler *sampler)
{
	return sampler->scratch->has_python && sampler->python->loop.owner ?
		       &sampler->python->loop :
		       NULL;
}

unsigned long *op_python_records(struct op_python_sampler *python)
{
	return python->nr_frames ? memset(python->records, 0, sizeof(python->records)) : NULL;
}

/*
 * Frame N came from the record at records[N], which is in the function before it. A mark
 * between two records is in one of their functions, by which end of its frame holds the record.
 */
static void place_among_records(struct op_python_sampler *python,
				const struct op_sample_record *sample)
{
	struct op_python_frame *frame = python->frames, *end = frame + python->nr_frames;
	unsigned int native, below = 0;

	for (native = sample->nr_kernel; native < sample->nr_frames; native++) {
		if (!python->records[native])
			continue;
		for (; frame < end && frame->place &&
		       python->stack_pointer + frame->place < python->records[native];
		     frame++)
			frame->place = OP_PLACE_KNOWN |
				       (python->record_is_lowest && below ? below : native);
		below = native;
	}
}

void op_attach_python(struct op_python_sampler *python, struct op_sample_record *sample)
{
	struct op_python_attachment *attachment = (void *)sample + sample->head.size;
	size_t size = python->nr_frames * sizeof(*attachment->frames);

	*attachment =
		(struct op_python_attachment){ { sizeof(*attachment) + size, OP_ATTACHMENT_PYTHON },
					       python->stack_pointer,
					       python->end,
					       python->flags,
					       python->gap,
					       python->nr_task_frames };
	if (size && op_active.depth) {
		place_among_records(python, sample);
	} else if (size && op_active.python_frames == OP_PYTHON_FRAMES_ONLY) {
		/* Samples that differ only in the native address would burden the reader. */
		if (sample->nr_kernel || !(sample->frames[0].cookie & OP_COOKIE_ANONYMOUS))
			sample->frames[0].cookie = OP_COOKIE_NONE;
		sample->frames[0].offset = 0;
		sample->nr_kernel = 0;
		attachment->flags |= OP_PYTHON_ALONE;
	}
	memcpy(attachment->frames, python->frames, size);
	sample->head.size += attachment->head.size;
}
