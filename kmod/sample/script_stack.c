// SPDX-License-Identifier: GPL-2.0
/*
 * Follows an interpreter's list of frames. The thread stands still, and its frames keep their
 * code alive, so names are copied now. It may stand half way through a call, though, or be
 * hostile. Every step is bounded, and a chain that fails a check is dropped whole.
 */
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "images/cookie.h"
#include "images/requests.h"
#include "sample/scratch.h"
#include "sample/script_cpu.h"
#include "sample/script_stack.h"
#include "sample/task.h"
#include "state/config.h"
#include "user.h"

#define CODE_BYTES_A_SAMPLE SZ_16K
#define CO_COROUTINE 0x80

/* Functions of the standard library, whose frames lead to more. */
enum landmark {
	NO_LANDMARK,
	THREAD_START,
	LOOP_ITSELF,
	/* It also runs loops that are not written in Python, such as uvloop. */
	LOOP_RUNNER,
	NR_LANDMARKS
};

/* How their files and names end. */
static const struct {
	const char *file;
	const char *name;
} landmarks[NR_LANDMARKS] = {
	[THREAD_START] = { "/threading.py", "_bootstrap" },
	[LOOP_ITSELF] = { "asyncio/base_events.py", "run_forever" },
	[LOOP_RUNNER] = { "asyncio/runners.py", "Runner.run" },
};

int op_scripts_add_interpreter(u64 cookie, const struct op_interpreter *interpreter)
{
	int error = op_active.script_frames ? op_interpreters_add(cookie, interpreter) : -EINVAL;
	struct op_script_cpu *scripts;
	struct op_sampler *sampler;

	if (error)
		return error;
	op_for_each_sampler(sampler) {
		if (sampler->scripts || !sampler->ring.data)
			continue;
		scripts = kvzalloc(sizeof(*scripts), GFP_KERNEL | __GFP_NOWARN);
		if (!scripts)
			return -ENOMEM;
		/* Pairs with write_sample(). */
		smp_store_release(&sampler->scripts, scripts);
	}
	/* Or the fast path would go on taking the samples of a process that is running it. */
	op_for_each_sampler(sampler)
		op_forget_tasks(sampler);
	return 0;
}

void op_script_forget_code(struct op_script_cpu *scripts)
{
	memset(&scripts->explained, 0, sizeof(scripts->explained));
}

void op_scripts_forget(void)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler) {
		if (sampler->scripts)
			op_script_forget_code(sampler->scripts);
	}
}

void op_scripts_close(void)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler) {
		kvfree(sampler->scripts);
		sampler->scripts = NULL;
	}
	op_interpreters_clear();
}

static bool ends_with(const u8 *text, size_t size, const char *end)
{
	size_t length = strlen(end);

	return size >= length && !memcmp(text + size - length, end, length);
}

static enum landmark landmark_of(const struct op_code_record *record)
{
	enum landmark landmark = NR_LANDMARKS - 1;

	while (landmark &&
	       !(ends_with(record->bytes, record->name_size, landmarks[landmark].name) &&
		 ends_with(record->bytes + record->name_size, record->file_size,
			   landmarks[landmark].file)))
		landmark--;
	return landmark;
}

/* A landmark is in the set of explained code under another cookie, so other frames pay nothing. */
static u64 tagged(u64 cookie, enum landmark landmark)
{
	return cookie ^ (u64)landmark << 32;
}

/* NR_LANDMARKS if it fails. */
static enum landmark explain_code(struct op_script_cpu *scripts, u64 cookie, unsigned long code)
{
	const struct op_interpreter *interpreter = scripts->process->interpreter;
	const struct op_script_layout *layout = &interpreter->layout;
	struct op_code_record *record = op_script_reserve(scripts);
	struct op_script_memory *memory = &scripts->memory;
	enum landmark landmark;
	u8 *at;

	if (!record || scripts->code_bytes > CODE_BYTES_A_SAMPLE) {
		scripts->gap = OP_GAP_NO_ROOM;
		return NR_LANDMARKS;
	}
	*record = (struct op_code_record){
		.cookie = cookie,
		.image = scripts->process->image,
		.evaluator = interpreter->evaluator,
		.evaluator_size = interpreter->evaluator_size,
		.first_line = op_script_u32(memory, code + layout->code_first_line),
		.dialect = layout->dialect,
	};
	at = record->bytes;
	record->name_size = op_script_copy_text(memory, at, OP_MAX_CODE_TEXT,
						op_script_word(memory, code + layout->code_name),
						&record->name_width);
	at += record->name_size;
	record->file_size = op_script_copy_text(memory, at, OP_MAX_CODE_TEXT,
						op_script_word(memory, code + layout->code_file),
						&record->file_width);
	at += record->file_size;
	if (memory->failed)
		return NR_LANDMARKS;
	/* A table that is paged out costs the lines alone. */
	record->lines_size =
		op_script_copy_bytes(memory, at, (u8 *)record + OP_MAX_CODE_RECORD - at,
				     op_script_word(memory, code + layout->code_lines));
	op_script_forget_failure(memory);
	at += record->lines_size;
	landmark = landmark_of(record);
	scripts->code_bytes += at - (u8 *)record;
	op_script_commit(scripts, &record->head, OP_RECORD_CODE, at);
	op_cookie_set_add(&scripts->explained, tagged(cookie, landmark));
	return landmark;
}

/* For code that is new to this sampler, or is a landmark. */
static noinline bool meet_code(struct op_script_cpu *scripts, u64 cookie, unsigned long code,
			       unsigned long frame)
{
	enum landmark landmark = NR_LANDMARKS - 1;

	while (landmark && !op_cookie_set_has(&scripts->explained, tagged(cookie, landmark)))
		landmark--;
	if (!landmark)
		landmark = explain_code(scripts, cookie, code);
	if (landmark == THREAD_START) {
		scripts->thread_frame = frame;
	} else if ((landmark == LOOP_ITSELF || landmark == LOOP_RUNNER) && !scripts->loop_frame) {
		scripts->loop_frame = frame;
		scripts->loop.is_runner = landmark == LOOP_RUNNER;
		scripts->nr_task_frames = scripts->nr_to_coroutine;
	}
	return landmark != NR_LANDMARKS;
}

static noinline bool learn_code_type(struct op_script_cpu *scripts, unsigned long type)
{
	struct op_script_process *process = scripts->process;

	if (!op_is_python_type(&scripts->memory, type,
			       process->base + process->interpreter->code_type))
		return false;
	process->code_type = type;
	return true;
}

/* Freed objects are replaced at once, at the same addresses. So the texts themselves count too. */
static __always_inline u64 code_cookie(struct op_script_cpu *scripts,
				       const struct op_script_layout *layout,
				       struct op_script_object *code, unsigned long length)
{
	struct op_script_memory *memory = &scripts->memory;
	unsigned long name = op_field_word(code, layout->code_name);
	unsigned long file = op_field_word(code, layout->code_file);
	u64 hash = memory->space->task->tgid, mixer = OP_MIXER;

	/* As in op_task_key(). */
	OPTIMIZER_HIDE_VAR(mixer);
	hash = hash * mixer + code->address;
	hash = hash * mixer + length;
	hash = hash * mixer + op_field_u32(code, layout->code_first_line);
	hash = hash * mixer + op_field_word(code, layout->code_lines);
	if (file != scripts->last_file) {
		scripts->last_file = file;
		scripts->last_file_identity = op_script_text_identity(memory, file);
	}
	hash = hash * mixer + scripts->last_file_identity;
	hash = (hash * mixer + op_script_text_identity(memory, name)) * mixer;
	return (hash ^ hash >> 32) | OP_COOKIE_HASHED;
}

static __always_inline bool add_frame(struct op_script_cpu *scripts,
				      const struct op_script_layout *layout,
				      struct op_script_object *frame)
{
	struct op_script_memory *memory = &scripts->memory;
	unsigned long address =
		op_field_word(frame, layout->frame_code) & ~(unsigned long)layout->frame_code_tags;
	unsigned long length = 0, position, type;
	struct op_script_object code;
	u64 cookie;

	if (!op_script_open(&code, memory, address, memory->code_size))
		return false;
	type = op_field_word(&code, layout->object_type);
	if (unlikely(type != scripts->process->code_type) && !learn_code_type(scripts, type))
		return false;
	if (layout->code_instructions) {
		length = op_field_word(&code, layout->code_length);
		position = op_field_word(frame, layout->frame_position) - address -
			   layout->code_instructions;
		/* A frame that has yet to start is one instruction before its first. */
		if (position / sizeof(u16) > length && position != -sizeof(u16))
			return false;
	} else {
		position = op_field_u32(frame, layout->frame_position);
	}
	cookie = code_cookie(scripts, layout, &code, length);
	if (memory->failed || (!op_cookie_set_has(&scripts->explained, cookie) &&
			       !meet_code(scripts, cookie, address, frame->address)))
		return false;
	scripts->frames[scripts->nr_frames++] = (struct op_script_frame){ cookie, position };
	if (op_field_u32(&code, layout->code_flags) & CO_COROUTINE)
		scripts->nr_to_coroutine = scripts->nr_frames;
	return true;
}

bool op_add_script_frame(struct op_script_cpu *scripts, unsigned long frame)
{
	struct op_script_memory *memory = &scripts->memory;
	struct op_script_object fields;

	return op_script_open(&fields, memory, frame, memory->frame_size) &&
	       add_frame(scripts, memory->layout, &fields);
}

/* The frames so far are run by the evaluator whose native frame holds @mark. */
static inline bool end_group(struct op_script_cpu *scripts, unsigned long mark,
			     unsigned long *last_mark)
{
	unsigned long distance = mark - scripts->stack_pointer;

	if (mark <= *last_mark)
		return false;
	*last_mark = mark;
	/* A signal handler or a coroutine may be on a stack of its own. */
	while (scripts->nr_placed < scripts->nr_frames)
		scripts->frames[scripts->nr_placed++].place =
			distance < OP_PLACE_KNOWN ? distance : 0;
	return true;
}

static enum op_stack_end follow_frames(struct op_script_cpu *scripts, unsigned long state)
{
	struct op_script_memory *memory = &scripts->memory;
	const struct op_script_layout *layout = memory->layout;
	unsigned long link = state, last_mark = 0, frame;
	unsigned int steps;

	if (layout->thread_link)
		link = op_script_word(memory, link + layout->thread_link);
	frame = op_script_word(memory, link + layout->top_frame);
	for (steps = 0; frame && frame != state + layout->thread_base_frame; steps++) {
		struct op_script_object fields;
		unsigned long caller;
		u8 kind;

		if (scripts->nr_frames == OP_MAX_SCRIPT_FRAMES || steps == 2 * OP_MAX_SCRIPT_FRAMES)
			return OP_END_DEPTH;
		if (!op_script_open(&fields, memory, frame, memory->frame_size))
			return OP_END_INTERPRETER;
		caller = op_field_word(&fields, layout->frame_caller);
		kind = layout->grouping ? op_field_u8(&fields, layout->frame_kind) : 0;
		if (memory->failed)
			return OP_END_INTERPRETER;
		if (layout->grouping == OP_GROUP_BY_SHIMS && kind >= layout->shim_kind) {
			if (!end_group(scripts, frame, &last_mark))
				return OP_END_INTERPRETER;
		} else if (!add_frame(scripts, layout, &fields)) {
			return OP_END_INTERPRETER;
		} else if (layout->grouping == OP_GROUP_BY_LINKS && kind) {
			if (!end_group(scripts, link, &last_mark))
				return OP_END_INTERPRETER;
			link = op_script_word(memory, link + layout->link_previous);
			if (op_script_word(memory, link + layout->top_frame) != caller)
				return OP_END_INTERPRETER;
		}
		frame = caller;
	}
	/* A whole chain ends where the evaluator was entered. */
	if (memory->failed || !steps ||
	    (layout->grouping && scripts->nr_placed < scripts->nr_frames))
		return OP_END_INTERPRETER;
	return OP_END_WHOLE;
}

void op_begin_script(struct op_script_cpu *scripts, struct op_address_space *space,
		     struct op_script_process *process)
{
	op_script_memory_begin(&scripts->memory, space, &process->interpreter->layout,
			       process->image);
	scripts->process = process;
	scripts->thread_frame = 0;
	scripts->loop_frame = 0;
	scripts->loop.owner = 0;
	scripts->last_file = 0;
	scripts->code_bytes = 0;
	scripts->end = OP_END_WHOLE;
	scripts->gap = OP_GAP_NONE;
	scripts->flags = 0;
	scripts->nr_frames = 0;
	scripts->nr_placed = 0;
	scripts->nr_to_coroutine = 0;
	scripts->nr_task_frames = 0;
}

static void read_frames(struct op_script_cpu *scripts)
{
	struct op_user_frame registers;
	unsigned int i;

	op_user_frame(task_pt_regs(scripts->memory.space->task), &registers);
	scripts->stack_pointer = registers.sp;
	scripts->record_is_lowest = registers.abi && registers.abi->record_is_lowest;
	for (i = 0; i < scripts->nr_states && scripts->end == OP_END_WHOLE; i++)
		scripts->end = follow_frames(scripts, scripts->states[i]);
	if (scripts->end == OP_END_INTERPRETER) {
		if (!scripts->gap)
			scripts->gap =
				scripts->memory.was_absent ? OP_GAP_UNREADABLE : OP_GAP_CHANGING;
		scripts->nr_frames = 0;
		scripts->nr_task_frames = 0;
		scripts->thread_frame = 0;
		scripts->loop_frame = 0;
	} else if (!scripts->nr_frames) {
		scripts->gap = OP_GAP_NO_CODE;
	}
}

static void read_event_loop(struct op_script_cpu *scripts, u64 who)
{
	struct op_script_memory *memory = &scripts->memory;
	struct op_event_loop *loop = &scripts->loop;

	loop->owner = op_first_local(memory, scripts->loop_frame);
	loop->globals = op_script_word(memory, scripts->loop_frame + memory->layout->frame_globals);
	loop->thread_state = scripts->states[0];
	loop->task_cookie = who;
}

static noinline void read_thread(struct op_script_cpu *scripts, struct op_address_space *space,
				 struct op_script_process *process, u64 *who)
{
	op_begin_script(scripts, space, process);
	pagefault_disable();
	scripts->gap = op_find_thread_states(scripts);
	if (!scripts->gap)
		read_frames(scripts);
	else if (scripts->gap != OP_GAP_NO_CODE)
		scripts->end = OP_END_INTERPRETER;
	*who = op_name_python_thread(scripts, *who);
	if (scripts->loop_frame)
		read_event_loop(scripts, *who);
	if (space->task != current && op_thread_awaits_gil(scripts))
		scripts->flags = OP_SCRIPT_AWAITS_GIL;
	pagefault_enable();
	if (!scripts->nr_states)
		op_find_interpreter_at_pc(process, space);
}

struct op_script_process *op_script_process(struct op_script_cpu *scripts,
					    struct op_address_space *space)
{
	const struct task_struct *task = space->task;
	struct op_script_process *process =
		&scripts->processes[(unsigned int)task->tgid % OP_SCRIPT_SLOTS];
	unsigned long key = (unsigned long)op_key_leader(task)->start_time + task->self_exec_id +
			    (unsigned long)space->mm;

	if (unlikely(process->key != key))
		*process = (struct op_script_process){ .key = key };
	if (!process->interpreter)
		op_find_interpreter(process, space);
	return process;
}

enum op_script_answer op_read_script(struct op_script_cpu *scripts, struct op_address_space *space,
				     unsigned long key, u64 *who)
{
	struct task_struct *task = space->task;
	struct op_script_process *process;

	if (!space->mm || op_is_user_worker(task))
		return OP_SCRIPT_NEVER;
	if (unlikely(task->in_execve || !op_user_memory_is_current(space->mm)))
		return OP_SCRIPT_NOT_NOW;
	process = op_script_process(scripts, space);
	if (!process->interpreter)
		return op_is_searching(process) ? OP_SCRIPT_NOT_NOW : OP_SCRIPT_NEVER;
	scripts->thread = &scripts->threads[(unsigned int)task->pid % OP_SCRIPT_SLOTS];
	if (unlikely(scripts->thread->key != key))
		*scripts->thread = (struct op_script_thread){ .key = key };
	read_thread(scripts, space, process, who);
	return OP_SCRIPT_FOUND;
}

bool op_search_for_python(struct op_sampler *sampler, struct task_struct *task)
{
	struct op_address_space *space = &sampler->scratch->space;
	/* Pairs with op_scripts_add_interpreter(). */
	struct op_script_cpu *scripts = smp_load_acquire(&sampler->scripts);
	const struct op_script_process *process;

	if (!scripts || task->in_execve)
		return false;
	op_address_space_begin(space, sampler, task, task->mm);
	process = op_script_process(scripts, space);
	if (!space->locked)
		return false;
	op_address_space_unlock(space);
	return op_is_searching(process) && process->search_from;
}

bool op_script_may_improve(const struct op_sampler *sampler)
{
	const struct op_address_space *space = &sampler->scratch->space;

	if (!sampler->scripts)
		return false;
	if (sampler->scratch->has_script && sampler->scripts->gap == OP_GAP_NO_ROOM)
		return true;
	return space->tried_lock && !space->locked &&
	       (!sampler->scratch->has_script || sampler->scripts->gap == OP_GAP_UNREADABLE);
}

const struct op_event_loop *op_sampled_event_loop(const struct op_sampler *sampler)
{
	return sampler->scratch->has_script && sampler->scripts->loop.owner ?
		       &sampler->scripts->loop :
		       NULL;
}

unsigned long *op_script_records(struct op_script_cpu *scripts)
{
	return scripts->nr_frames ? memset(scripts->records, 0, sizeof(scripts->records)) : NULL;
}

/*
 * Frame N came from the record at records[N], which is in the function before it. A mark
 * between two records is in one of their functions, by which end of its frame holds the record.
 */
static void place_among_records(struct op_script_cpu *scripts,
				const struct op_sample_record *sample)
{
	struct op_script_frame *frame = scripts->frames, *end = frame + scripts->nr_frames;
	unsigned int native, below = 0;

	for (native = sample->nr_kernel; native < sample->nr_frames; native++) {
		if (!scripts->records[native])
			continue;
		for (; frame < end && frame->place &&
		       scripts->stack_pointer + frame->place < scripts->records[native];
		     frame++)
			frame->place = OP_PLACE_KNOWN |
				       (scripts->record_is_lowest && below ? below : native);
		below = native;
	}
}

void op_attach_script(struct op_script_cpu *scripts, struct op_sample_record *sample)
{
	struct op_script_attachment *script = (void *)sample + sample->head.size;
	size_t size = scripts->nr_frames * sizeof(*script->frames);

	*script = (struct op_script_attachment){ { sizeof(*script) + size, OP_ATTACHMENT_SCRIPT },
						 scripts->stack_pointer,
						 scripts->end,
						 scripts->flags,
						 scripts->gap,
						 scripts->nr_task_frames };
	if (size && op_active.depth) {
		place_among_records(scripts, sample);
	} else if (size && op_active.script_frames == OP_SCRIPT_FRAMES_ONLY) {
		/* Samples that differ only in the native address would burden the reader. */
		if (sample->nr_kernel || !(sample->frames[0].cookie & OP_COOKIE_ANONYMOUS))
			sample->frames[0].cookie = OP_COOKIE_NONE;
		sample->frames[0].offset = 0;
		sample->nr_kernel = 0;
		script->flags |= OP_SCRIPT_ALONE;
	}
	memcpy(script->frames, scripts->frames, size);
	sample->head.size += script->head.size;
}
