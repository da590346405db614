// SPDX-License-Identifier: GPL-2.0
/*
 * A suspended coroutine has what it awaits on top of its frame's stack, so a task's coroutines
 * form a chain. The loop may be running on another CPU meanwhile. Each object's type is checked,
 * and a chain counts only if its task is still suspended afterwards.
 */
#include "sample/record.h"
#include "sample/scratch.h"
#include "sample/script_cpu.h"
#include "sample/script_stack.h"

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

static enum generator_kind kind_of(struct op_script_cpu *scripts, unsigned long object)
{
	const struct op_interpreter *interpreter = scripts->process->interpreter;
	const u32 types[] = { [PLAIN_GENERATOR] = interpreter->generator_type,
			      [ASYNC_GENERATOR] = interpreter->async_generator_type,
			      [COROUTINE] = interpreter->coroutine_type };
	unsigned long type = object < PAGE_SIZE ? 0 : op_object_type(&scripts->memory, object);
	enum generator_kind kind = type ? COROUTINE : NO_GENERATOR;

	while (kind &&
	       !op_is_python_type(&scripts->memory, type, scripts->process->base + types[kind]))
		kind--;
	op_script_forget_failure(&scripts->memory);
	return kind;
}

/* 0 if it is running, has ended, or has yet to start. */
static unsigned long suspended_frame(struct op_script_memory *memory, unsigned long generator)
{
	const struct op_script_layout *layout = memory->layout;
	unsigned long frame = generator + layout->generator_frame;

	if (layout->generator_state) {
		s8 state = op_script_u8(memory, generator + layout->generator_state);

		if (state < layout->first_suspended_state || state > layout->last_suspended_state)
			return 0;
	} else {
		frame = op_script_word(memory, frame);
		if (!frame || op_script_word(memory, frame + layout->frame_caller) ||
		    (s32)op_script_u32(memory, frame + layout->frame_position) < 0)
			return 0;
	}
	return memory->failed ? 0 : frame;
}

static unsigned long top_of_stack(struct op_script_memory *memory, unsigned long frame)
{
	const struct op_script_layout *layout = memory->layout;
	unsigned long end = layout->frame_stack ?
				    op_script_word(memory, frame + layout->frame_stack) :
				    frame + layout->frame_locals;

	if (layout->frame_depth)
		end += op_script_u32(memory, frame + layout->frame_depth) * layout->word_size;
	/* 3.15 keeps an index above whatever is iterated or awaited. */
	if (layout->dialect >= 15)
		end -= layout->word_size;
	return op_script_word(memory, end - layout->word_size) &
	       ~(unsigned long)layout->frame_code_tags;
}

/* The frame that @frame awaits, or 0. @kind is that of the one, and becomes that of the other. */
static unsigned long awaited_frame(struct op_script_cpu *scripts, unsigned long frame,
				   enum generator_kind *kind)
{
	unsigned long awaited = top_of_stack(&scripts->memory, frame);
	bool may_have_yielded = *kind == PLAIN_GENERATOR;

	*kind = kind_of(scripts, awaited);
	/* __await__() and __anext__() give wrappers. */
	if (!*kind && awaited) {
		awaited = op_object_first_field(&scripts->memory, awaited);
		*kind = kind_of(scripts, awaited);
	}
	/* After a bare yield, the top of the stack may be a generator that is being iterated. */
	if (!*kind || (may_have_yielded && *kind != COROUTINE))
		return 0;
	return suspended_frame(&scripts->memory, awaited);
}

static bool read_chain(struct op_script_cpu *scripts, unsigned long coroutine)
{
	enum generator_kind kind = kind_of(scripts, coroutine);
	unsigned long frame = kind ? suspended_frame(&scripts->memory, coroutine) : 0;
	unsigned int i, count;

	while (frame && scripts->nr_frames < OP_MAX_SCRIPT_FRAMES) {
		if (!op_add_script_frame(scripts, frame))
			return false;
		frame = awaited_frame(scripts, frame, &kind);
	}
	count = scripts->nr_frames;
	for (i = 0; i < count / 2; i++)
		swap(scripts->frames[i], scripts->frames[count - 1 - i]);
	op_script_forget_failure(&scripts->memory);
	return count && suspended_frame(&scripts->memory, coroutine);
}

/*
 * No header has the layout of a task, and it has changed within versions. So its coroutine is
 * sought, once, among the words from @first to @last.
 */
static unsigned long find_coroutine(struct op_script_cpu *scripts, struct op_task_walk *walk,
				    unsigned long anchor, int first, int last)
{
	struct op_script_memory *memory = &scripts->memory;
	int word = memory->layout->word_size, at;

	for (at = first; !walk->coroutine_at && at <= last; at++) {
		unsigned long object = op_script_word(memory, anchor + at * word);

		if (kind_of(scripts, object) == COROUTINE && suspended_frame(memory, object))
			walk->coroutine_at = at;
	}
	return walk->coroutine_at ? op_script_word(memory, anchor + walk->coroutine_at * word) : 0;
}

/* From 3.14, each thread has a ring of the tasks that are written in C. */
static unsigned long step_in_ring(struct op_script_cpu *scripts, struct op_task_walk *walk)
{
	unsigned long link = walk->link;

	walk->link = op_script_word(&scripts->memory, link);
	walk->nr_tasks++;
	return find_coroutine(scripts, walk, link, -WORDS_BEFORE_LINK, -1);
}

/* The set holds the tasks of every loop, and those that are written in Python too. */
static unsigned long coroutine_of(struct op_script_cpu *scripts, struct op_task_walk *walk,
				  unsigned long task)
{
	struct op_script_memory *memory = &scripts->memory;
	const struct op_script_layout *layout = memory->layout;
	unsigned long size;

	if (op_object_first_field(memory, task) != walk->loop) {
		if (op_attribute(memory, task, "_loop") != walk->loop)
			return 0;
		walk->nr_tasks++;
		return op_attribute(memory, task, "_coro");
	}
	walk->nr_tasks++;
	size = op_script_word(memory, op_object_type(memory, task) + layout->type_size);
	return find_coroutine(scripts, walk, task, 1,
			      min_t(unsigned long, size / layout->word_size, TASK_WORDS) - 1);
}

/* A slot is a key and a hash, which is all ones if the key has been removed. */
static unsigned long step_in_set(struct op_script_cpu *scripts, struct op_task_walk *walk)
{
	struct op_script_memory *memory = &scripts->memory;
	const struct op_script_layout *layout = memory->layout;
	unsigned long last = op_script_word(memory, walk->set + layout->set_mask);
	unsigned long table = op_script_word(memory, walk->set + layout->set_table);
	unsigned int left;

	for (left = SLOTS_A_STEP; left; left--) {
		unsigned long slot = table + walk->slot * 2 * layout->word_size, reference;

		if (walk->slot++ > last || memory->failed) {
			walk->slot = ULONG_MAX;
			break;
		}
		reference = op_script_word(memory, slot);
		if (reference && op_script_u32(memory, slot + layout->word_size) != U32_MAX)
			return coroutine_of(scripts, walk,
					    op_object_first_field(memory, reference));
	}
	return 0;
}

/* asyncio.tasks._all_tasks.data, which 3.12 renamed. */
static unsigned long find_set(struct op_script_memory *memory, unsigned long globals)
{
	unsigned long module = op_dict_item(memory, globals, "tasks"), tasks;

	if (!module)
		return 0;
	tasks = op_dict_item(memory, op_object_first_field(memory, module),
			     memory->layout->dialect < 12 ? "_all_tasks" : "_scheduled_tasks");
	return tasks ? op_attribute(memory, tasks, "data") : 0;
}

static void begin_walk(struct op_script_memory *memory, struct op_task_walk *walk)
{
	const struct op_event_loop *sighted = &walk->sighted;
	u16 ring = memory->layout->thread_tasks;

	walk->loop =
		sighted->is_runner ? op_attribute(memory, sighted->owner, "_loop") : sighted->owner;
	if (!walk->set)
		walk->set = find_set(memory, sighted->globals);
	walk->link = ring ? op_script_word(memory, sighted->thread_state + ring) : 0;
	walk->slot = walk->set && walk->loop ? 0 : ULONG_MAX;
	walk->nr_tasks = 0;
}

static enum op_task_step step(struct op_script_cpu *scripts, struct op_task_walk *walk)
{
	unsigned long head = walk->sighted.thread_state + scripts->memory.layout->thread_tasks;
	unsigned long coroutine = 0;

	if (!walk->nr_steps++)
		begin_walk(&scripts->memory, walk);
	else if (walk->nr_steps <= MAX_STEPS && walk->link && walk->link != head)
		coroutine = step_in_ring(scripts, walk);
	else if (walk->nr_steps <= MAX_STEPS && walk->slot != ULONG_MAX)
		coroutine = step_in_set(scripts, walk);
	else
		return OP_TASKS_ENDED;
	return coroutine && read_chain(scripts, coroutine) ? OP_TASK_SAMPLED : OP_TASK_PASSED;
}

enum op_task_step op_step_to_task(struct op_sampler *sampler, struct task_struct *thread,
				  struct op_task_walk *walk, unsigned int event,
				  struct op_sample_record *sample)
{
	struct op_address_space *space = &sampler->scratch->space;
	/* Pairs with op_scripts_add_interpreter(). */
	struct op_script_cpu *scripts = smp_load_acquire(&sampler->scripts);
	enum op_task_step result = OP_TASKS_ENDED;
	struct op_script_process *process;

	if (!scripts)
		return result;
	op_address_space_begin(space, sampler, thread, thread->mm);
	process = op_script_process(scripts, space);
	if (process->interpreter) {
		op_begin_script(scripts, space, process);
		pagefault_disable();
		result = step(scripts, walk);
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
	scripts->flags = OP_SCRIPT_ALONE | OP_SCRIPT_OF_TASK;
	scripts->nr_task_frames = 0;
	op_attach_script(scripts, sample);
	return result;
}
