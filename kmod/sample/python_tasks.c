// SPDX-License-Identifier: GPL-2.0
/*
 * A suspended coroutine has what it awaits on top of its frame's stack, so a task's coroutines
 * form a chain. The loop may be running on another CPU meanwhile. Each object's type is checked,
 * and a chain counts only if its task is still suspended afterwards.
 */
#include "sample/record.h"
#include "sample/scratch.h"
#include "sample/python_sampler.h"
#include "sample/python_tasks.h"

#define SLOTS_A_STEP 32
#define MAX_STEPS 16384
/* A task has its coroutine within so many words of its start, or before its link. */
#define TASK_WORDS 32
#define WORDS_BEFORE_LINK 6

enum generator_kind {
	NO_GENERATOR,
	PLAIN_GENERATOR,
	ASYNC_GENERATOR,
	COROUTINE,
};

static enum generator_kind kind_of(struct op_python_sampler *python, unsigned long object)
{
	const struct op_interpreter *interpreter = python->process->interpreter;
	const u32 types[] = { [PLAIN_GENERATOR] = interpreter->generator_type,
			      [ASYNC_GENERATOR] = interpreter->async_generator_type,
			      [COROUTINE] = interpreter->coroutine_type };
	unsigned long type = object < PAGE_SIZE ? 0 : op_object_type(&python->memory, object);
	enum generator_kind kind = type ? COROUTINE : NO_GENERATOR;

	while (kind &&
	       !op_is_python_type(&python->memory, type, python->process->base + types[kind]))
		kind--;
	op_python_forget_failure(&python->memory);
	return kind;
}

/* 0 if it is running, has ended, or has yet to start. */
static unsigned long suspended_frame(struct op_python_memory *memory, unsigned long generator)
{
	const struct op_python_layout *layout = memory->layout;
	unsigned long frame = generator + layout->generator_frame;

	if (layout->generator_state) {
		s8 state = op_python_u8(memory, generator + layout->generator_state);

		if (state < layout->first_suspended_state || state > layout->last_suspended_state)
			return 0;
	} else {
		frame = op_python_word(memory, frame);
		if (!frame || op_python_word(memory, frame + layout->frame_caller) ||
		    (s32)op_python_u32(memory, frame + layout->frame_position) < 0)
			return 0;
	}
	return memory->failed ? 0 : frame;
}

static unsigned long top_of_stack(struct op_python_memory *memory, unsigned long frame)
{
	const struct op_python_layout *layout = memory->layout;
	unsigned long end = layout->frame_stack ?
				    op_python_word(memory, frame + layout->frame_stack) :
				    frame + layout->frame_locals;

	if (layout->frame_depth)
		end += op_python_u32(memory, frame + layout->frame_depth) * layout->word_size;
	/* 3.15 keeps an index above whatever is iterated or awaited. */
	if (layout->dialect >= 15)
		end -= layout->word_size;
	return op_python_word(memory, end - layout->word_size) &
	       ~(unsigned long)layout->frame_code_tags;
}

/* The frame that @frame awaits, or 0. @kind is that of the one, and becomes that of the other. */
static unsigned long awaited_frame(struct op_python_sampler *python, unsigned long frame,
				   enum generator_kind *kind)
{
	unsigned long awaited = top_of_stack(&python->memory, frame);
	bool may_have_yielded = *kind == PLAIN_GENERATOR;

	*kind = kind_of(python, awaited);
	/* __await__() and __anext__() give wrappers. */
	if (!*kind && awaited) {
		awaited = op_object_first_field(&python->memory, awaited);
		*kind = kind_of(python, awaited);
	}
	/* After a bare yield, the top of the stack may be a generator that is being iterated. */
	if (!*kind || (may_have_yielded && *kind != COROUTINE))
		return 0;
	return suspended_frame(&python->memory, awaited);
}

static bool read_chain(struct op_python_sampler *python, unsigned long coroutine)
{
	enum generator_kind kind = kind_of(python, coroutine);
	unsigned long frame = kind ? suspended_frame(&python->memory, coroutine) : 0;
	unsigned int i, count;

	while (frame && python->nr_frames < OP_MAX_PYTHON_FRAMES) {
		if (!op_add_python_frame(python, frame))
			return false;
		frame = awaited_frame(python, frame, &kind);
	}
	count = python->nr_frames;
	for (i = 0; i < count / 2; i++)
		swap(python->frames[i], python->frames[count - 1 - i]);
	op_python_forget_failure(&python->memory);
	return count && suspended_frame(&python->memory, coroutine);
}

/*
 * No header has the layout of a task, and it has changed within versions. So its coroutine is
 * sought, once, among the words from @first to @last.
 */
static unsigned long find_coroutine(struct op_python_sampler *python, struct op_task_walk *walk,
				    unsigned long anchor, int first, int last)
{
	struct op_python_memory *memory = &python->memory;
	int word = memory->layout->word_size, at;

	for (at = first; !walk->coroutine_at && at <= last; at++) {
		unsigned long object = op_python_word(memory, anchor + at * word);

		if (kind_of(python, object) == COROUTINE && suspended_frame(memory, object))
			walk->coroutine_at = at;
	}
	return walk->coroutine_at ? op_python_word(memory, anchor + walk->coroutine_at * word) : 0;
}

/* From 3.14, each thread has a ring of the tasks that are written in C. */
static unsigned long step_in_ring(struct op_python_sampler *python, struct op_task_walk *walk)
{
	unsigned long link = walk->link;

	walk->link = op_python_word(&python->memory, link);
	walk->nr_tasks++;
	return find_coroutine(python, walk, link, -WORDS_BEFORE_LINK, -1);
}

/* The set holds the tasks of every loop, and those that are written in Python too. */
static unsigned long coroutine_of(struct op_python_sampler *python, struct op_task_walk *walk,
				  unsigned long task)
{
	struct op_python_memory *memory = &python->memory;
	const struct op_python_layout *layout = memory->layout;
	unsigned long size;

	if (op_object_first_field(memory, task) != walk->loop) {
		if (op_attribute(memory, task, "_loop") != walk->loop)
			return 0;
		walk->nr_tasks++;
		return op_attribute(memory, task, "_coro");
	}
	walk->nr_tasks++;
	size = op_python_word(memory, op_object_type(memory, task) + layout->type_size);
	return find_coroutine(python, walk, task, 1,
			      min_t(unsigned long, size / layout->word_size, TASK_WORDS) - 1);
}

/* A slot is a key and a hash, which is all ones if the key has been removed. */
static unsigned long step_in_set(struct op_python_sampler *python, struct op_task_walk *walk)
{
	struct op_python_memory *memory = &python->memory;
	const struct op_python_layout *layout = memory->layout;
	unsigned long last = op_python_word(memory, walk->set + layout->set_mask);
	unsigned long table = op_python_word(memory, walk->set + layout->set_table);
	unsigned int left;

	for (left = SLOTS_A_STEP; left; left--) {
		unsigned long slot = table + walk->slot * 2 * layout->word_size, reference;

		if (walk->slot++ > last || memory->failed) {
			walk->slot = ULONG_MAX;
			break;
		}
		reference = op_python_word(memory, slot);
		if (reference && op_python_u32(memory, slot + layout->word_size) != U32_MAX)
			return coroutine_of(python, walk, op_object_first_field(memory, reference));
	}
	return 0;
}

/* asyncio.tasks._all_tasks.data, which 3.12 renamed. */
static unsigned long find_set(struct op_python_memory *memory, unsigned long globals)
{
	unsigned long module = op_dict_item(memory, globals, "tasks"), tasks;

	if (!module)
		return 0;
	tasks = op_dict_item(memory, op_object_first_field(memory, module),
			     memory->layout->dialect < 12 ? "_all_tasks" : "_scheduled_tasks");
	return tasks ? op_attribute(memory, tasks, "data") : 0;
}

static void begin_walk(struct op_python_memory *memory, struct op_task_walk *walk)
{
	const struct op_event_loop *sighted = &walk->sighted;
	u16 ring = memory->layout->thread_tasks;

	walk->loop =
		sighted->is_runner ? op_attribute(memory, sighted->owner, "_loop") : sighted->owner;
	if (!walk->set)
		walk->set = find_set(memory, sighted->globals);
	walk->link = ring ? op_python_word(memory, sighted->thread_state + ring) : 0;
	walk->slot = walk->set && walk->loop ? 0 : ULONG_MAX;
	walk->nr_tasks = 0;
}

static enum op_task_step step(struct op_python_sampler *python, struct op_task_walk *walk)
{
	unsigned long head = walk->sighted.thread_state + python->memory.layout->thread_tasks;
	unsigned long coroutine = 0;

	if (!walk->nr_steps++)
		begin_walk(&python->memory, walk);
	else if (walk->nr_steps <= MAX_STEPS && walk->link && walk->link != head)
		coroutine = step_in_ring(python, walk);
	else if (walk->nr_steps <= MAX_STEPS && walk->slot != ULONG_MAX)
		coroutine = step_in_set(python, walk);
	else
		return OP_TASKS_ENDED;
	return coroutine && read_chain(python, coroutine) ? OP_TASK_SAMPLED : OP_TASK_PASSED;
}

enum op_task_step op_step_to_task(struct op_sampler *sampler, struct task_struct *thread,
				  struct op_task_walk *walk, unsigned int event,
				  struct op_sample_record *sample)
{
	struct op_address_space *space = &sampler->scratch->space;
	/* Pairs with op_python_add_interpreter(). */
	struct op_python_sampler *python = smp_load_acquire(&sampler->python);
	enum op_task_step result = OP_TASKS_ENDED;
	struct op_python_process *process;

	if (!python)
		return result;
	op_address_space_begin(space, sampler, thread, thread->mm);
	process = op_python_process(python, space);
	if (process->interpreter) {
		op_begin_python(python, space, process);
		pagefault_disable();
		result = step(python, walk);
		pagefault_enable();
	}
	if (space->locked)
		op_address_space_unlock(space);
	if (result != OP_TASK_SAMPLED)
		return result;

	op_fill_sample(sample, thread, event, 1, walk->sighted.task_cookie, true);
	sample->frames[0] = (struct op_stream_frame){ OP_COOKIE_NONE };
	sample->state = OP_STATE_SUSPENDED;
	sample->end = OP_END_WHOLE;
	sample->flags = OP_SAMPLE_UNWOUND;
	python->flags = OP_PYTHON_ALONE | OP_PYTHON_OF_TASK;
	python->nr_task_frames = 0;
	op_attach_python(python, sample);
	return result;
}
