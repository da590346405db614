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

#include "buffer/ring.h"
#include "images/cookie.h"
#include "images/requests.h"
#include "sample/interpreters.h"
#include "sample/script_memory.h"
#include "sample/script_stack.h"
#include "state/config.h"
#include "user.h"

#define NR_THREAD_SLOTS 64
#define MAX_THREAD_STATES 1024
/* After a failed search, skip one sample for each this many thread states scanned. */
#define STATES_A_SAMPLE 32
#define THREAD_ID_REACH SZ_4K
#define CODE_BYTES_A_SAMPLE SZ_16K

struct op_script_cpu {
	struct op_script_thread threads[NR_THREAD_SLOTS];
	struct op_cookie_set explained;

	/* For the sample in hand. */
	struct op_script_memory memory;
	const struct op_script_thread *thread;
	unsigned long stack_pointer;
	bool record_is_lowest;
	unsigned long last_file;
	u64 last_file_identity;
	size_t code_bytes;
	enum op_stack_end end;
	unsigned int nr_frames;
	/* Those before this one have their places. */
	unsigned int nr_placed;
	struct op_script_frame frames[OP_MAX_SCRIPT_FRAMES];
	unsigned long records[OP_MAX_FRAMES];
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

/* A thread that is in the evaluator has a frame, or a link that is no part of its state. */
static bool is_evaluating(struct op_script_memory *memory, unsigned long state)
{
	const struct op_script_layout *layout = memory->layout;

	if (layout->thread_link)
		return op_script_word(memory, state + layout->thread_link) - state > SZ_4K;
	return op_script_word(memory, state + layout->top_frame);
}

/* Other threads change these lists, so a miss is normal. */
static noinline void search_states(struct op_script_memory *memory, struct op_script_thread *thread)
{
	unsigned long pointer = op_thread_pointer(memory->space->task), interpreter, state;
	const struct op_script_layout *layout = memory->layout;
	unsigned int steps = 0;

	interpreter = op_script_word(memory, thread->base + thread->interpreter->root);
	while (interpreter && steps++ < MAX_THREAD_STATES) {
		state = op_script_word(memory, interpreter + layout->interpreter_threads);
		while (state && steps++ < MAX_THREAD_STATES) {
			thread->id = op_script_word(memory, state + layout->thread_id);
			if (thread->id && pointer - thread->id < THREAD_ID_REACH &&
			    is_evaluating(memory, state)) {
				thread->state = state;
				return;
			}
			state = op_script_word(memory, state + layout->thread_next);
		}
		interpreter = op_script_word(memory, interpreter + layout->interpreter_next);
	}
	thread->rest = steps / STATES_A_SAMPLE;
}

static bool find_state(struct op_script_memory *memory, struct op_script_thread *thread)
{
	if (thread->state &&
	    op_script_word(memory, thread->state + memory->layout->thread_id) == thread->id &&
	    is_evaluating(memory, thread->state))
		return true;
	thread->state = 0;
	if (thread->rest)
		thread->rest--;
	else
		search_states(memory, thread);
	memory->failed = false;
	return thread->state;
}

static noinline bool explain_code(struct op_script_cpu *scripts, u64 cookie, unsigned long code)
{
	const struct op_interpreter *interpreter = scripts->thread->interpreter;
	const struct op_script_layout *layout = &interpreter->layout;
	struct op_script_memory *memory = &scripts->memory;
	struct op_ring *ring = &memory->space->sampler->ring;
	struct op_code_record *record = op_ring_reserve(ring);
	u8 *at;

	/* The sample itself must still fit. */
	if (!record || op_ring_fill(ring) + 2 * ring->largest_record > ring->size ||
	    scripts->code_bytes > CODE_BYTES_A_SAMPLE)
		return false;
	*record = (struct op_code_record){
		.cookie = cookie,
		.image = scripts->thread->image,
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
		return false;
	/* A table that is paged out costs the lines alone. */
	record->lines_size =
		op_script_copy_bytes(memory, at, (u8 *)record + OP_MAX_CODE_RECORD - at,
				     op_script_word(memory, code + layout->code_lines));
	memory->failed = false;
	at += record->lines_size;
	record->head = (struct op_record){ round_up(at - (u8 *)record, 8), OP_RECORD_CODE };
	memset(at, 0, (u8 *)record + record->head.size - at);
	op_ring_commit(ring, record->head.size);
	scripts->code_bytes += record->head.size;
	op_cookie_set_add(&scripts->explained, cookie);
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
				      struct op_script_object *frame, unsigned long code_type)
{
	struct op_script_memory *memory = &scripts->memory;
	unsigned long address =
		op_field_word(frame, layout->frame_code) & ~(unsigned long)layout->frame_code_tags;
	unsigned long length = 0, position;
	struct op_script_object code;
	u64 cookie;

	if (!op_script_open(&code, memory, address, memory->code_size) ||
	    op_field_word(&code, layout->code_type) != code_type)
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
			       !explain_code(scripts, cookie, address)))
		return false;
	scripts->frames[scripts->nr_frames++] = (struct op_script_frame){ cookie, position };
	return true;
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

static enum op_stack_end follow_frames(struct op_script_cpu *scripts)
{
	const struct op_script_thread *thread = scripts->thread;
	const unsigned long code_type = thread->base + thread->interpreter->code_type;
	struct op_script_memory *memory = &scripts->memory;
	const struct op_script_layout *layout = memory->layout;
	unsigned long link = thread->state, last_mark = 0, frame;
	unsigned int steps;

	if (layout->thread_link)
		link = op_script_word(memory, link + layout->thread_link);
	frame = op_script_word(memory, link + layout->top_frame);
	for (steps = 0; frame; steps++) {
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
		} else if (!add_frame(scripts, layout, &fields, code_type)) {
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

static noinline enum op_script_answer read_frames(struct op_script_cpu *scripts,
						  struct op_address_space *space,
						  struct op_script_thread *thread)
{
	struct op_user_frame registers;

	op_script_memory_begin(&scripts->memory, space, &thread->interpreter->layout,
			       thread->image);
	if (!find_state(&scripts->memory, thread))
		return OP_SCRIPT_NOT_NOW;
	scripts->thread = thread;
	op_user_frame(task_pt_regs(space->task), &registers);
	scripts->stack_pointer = registers.sp;
	scripts->record_is_lowest = registers.abi && registers.abi->record_is_lowest;
	scripts->last_file = 0;
	scripts->code_bytes = 0;
	scripts->nr_frames = 0;
	scripts->nr_placed = 0;
	scripts->end = follow_frames(scripts);
	if (scripts->end == OP_END_INTERPRETER)
		scripts->nr_frames = 0;
	else if (!scripts->nr_frames)
		return OP_SCRIPT_NOT_NOW;
	return OP_SCRIPT_FOUND;
}

enum op_script_answer op_read_script(struct op_script_cpu *scripts, struct op_address_space *space,
				     unsigned long key)
{
	struct task_struct *task = space->task;
	struct op_script_thread *thread =
		&scripts->threads[(unsigned int)task->pid % NR_THREAD_SLOTS];
	enum op_script_answer answer;

	if (!space->mm || op_is_user_worker(task))
		return OP_SCRIPT_NEVER;
	if (unlikely(task->in_execve || !op_user_memory_is_current(space->mm)))
		return OP_SCRIPT_NOT_NOW;
	if (unlikely(thread->key != key))
		*thread = (struct op_script_thread){ .key = key };
	if (!thread->interpreter)
		op_find_interpreter(thread, space);
	if (!thread->interpreter)
		return op_may_be_interpreted(thread) ? OP_SCRIPT_NOT_NOW : OP_SCRIPT_NEVER;
	pagefault_disable();
	answer = read_frames(scripts, space, thread);
	pagefault_enable();
	return answer;
}

unsigned long *op_script_records(struct op_script_cpu *scripts)
{
	return memset(scripts->records, 0, sizeof(scripts->records));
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
						 scripts->end };
	if (op_active.depth) {
		place_among_records(scripts, sample);
	} else if (op_active.script_frames == OP_SCRIPT_FRAMES_ONLY && size) {
		/* Samples that differ only in the native address would burden the reader. */
		if (sample->nr_kernel || !(sample->frames[0].cookie & OP_COOKIE_ANONYMOUS))
			sample->frames[0].cookie = OP_COOKIE_NONE;
		sample->frames[0].offset = 0;
		sample->nr_kernel = 0;
		script->flags = OP_SCRIPT_ALONE;
	}
	memcpy(script->frames, scripts->frames, size);
	sample->head.size += script->head.size;
}
