// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "unwind/check.h"
#include "unwind/walk.h"

/* main's callers are the C library's start-up code, which is at most this deep. */
#define MAX_FRAMES_ABOVE_MAIN 2

struct op_checker {
	const struct op_session *session;
	op_binary_fn *binary_of;
	void *owner;
	/* By image; the binary is NULL until it is needed. */
	struct op_code *codes;
	struct op_walk walk;
};

struct op_checker *op_checker_new(const struct op_session *session, op_binary_fn *binary_of,
				  void *owner)
{
	struct op_checker *checker = op_calloc(1, sizeof(*checker));

	checker->session = session;
	checker->binary_of = binary_of;
	checker->owner = owner;
	checker->codes = op_calloc(session->nr_images + 1, sizeof(*checker->codes));
	return checker;
}

void op_checker_free(struct op_checker *checker)
{
	if (!checker)
		return;
	for (size_t i = 0; i < checker->session->nr_images; i++)
		op_code_free(&checker->codes[i]);
	free(checker->codes);
	free(checker);
}

static bool is_script(const struct op_checker *checker, const struct op_frame *frame)
{
	return checker->session->images[frame->image].facts.kind == OP_IMAGE_SCRIPT;
}

static void load_walk(struct op_checker *checker, const struct op_stack *stack, size_t from,
		      size_t to)
{
	struct op_walk *walk = &checker->walk;

	walk->nr_frames = 0;
	walk->end = stack->end;
	for (size_t i = from; i < to; i++) {
		struct op_frame frame = stack->frames[i];
		struct op_code *code = &checker->codes[frame.image];

		if (is_script(checker, &frame))
			continue;
		if (!code->binary)
			op_code_init(code, checker->binary_of(checker->owner, frame.image));
		walk->frames[walk->nr_frames++] =
			(struct op_walk_frame){ code, frame.offset, frame.flags, i };
	}
}

/* Interpreted frames come from no walk, so they stay even beyond where it is cut. */
static void keep_scripts(const struct op_checker *checker, const struct op_stack *stored,
			 size_t *next, size_t end, struct op_stack *checked)
{
	for (; *next < end; ++*next) {
		if (is_script(checker, &stored->frames[*next]))
			checked->frames[checked->nr_frames++] = stored->frames[*next];
	}
}

static void keep_walk(const struct op_checker *checker, const struct op_stack *stored, size_t from,
		      size_t to, struct op_stack *checked)
{
	const struct op_walk *walk = &checker->walk;

	for (size_t i = 0; i < walk->nr_frames; i++) {
		struct op_frame frame = stored->frames[walk->frames[i].number];

		keep_scripts(checker, stored, &from, walk->frames[i].number, checked);
		frame.flags = 0;
		checked->frames[checked->nr_frames++] = frame;
	}
	keep_scripts(checker, stored, &from, to, checked);
}

/* Such a stack lacks nothing of the program's, whatever the start-up code was built with. */
static bool reaches_main(const struct op_walk *walk)
{
	for (size_t i = 0; i < walk->nr_frames && i <= MAX_FRAMES_ABOVE_MAIN; i++) {
		const struct op_walk_frame *frame = &walk->frames[walk->nr_frames - 1 - i];
		const struct op_symbol *symbol;
		uint64_t address;

		if (frame->code->kind != OP_IMAGE_FILE ||
		    !op_binary_address(frame->code->binary, frame->offset, &address))
			continue;
		symbol = op_binary_symbol(frame->code->binary, address);
		if (symbol && (!strcmp(symbol->name, "main") || !strcmp(symbol->name, "main.main")))
			return true;
	}
	return false;
}

void op_check_stack(struct op_checker *checker, const struct op_stack *stored,
		    union op_stack_buffer *checked)
{
	struct op_walk *walk = &checker->walk;
	struct op_stack *stack = &checked->stack;
	enum op_entry entry = OP_ENTRY_SOUND;

	*stack = *stored;
	if (stored->nr_frames == 1 && stored->end == OP_END_NOT_WALKED) {
		memcpy(checked, stored, op_stack_words(stored) * sizeof(uint64_t));
		return;
	}
	stack->nr_frames = 0;

	load_walk(checker, stored, 0, stored->nr_kernel);
	op_check_kernel_walk(walk);
	keep_walk(checker, stored, 0, stored->nr_kernel, stack);
	stack->nr_kernel = stack->nr_frames;

	load_walk(checker, stored, stored->nr_kernel, stored->nr_frames);
	if (stored->nr_kernel && walk->nr_frames)
		entry = op_judge_kernel_entry(walk->frames[0].code, walk->frames[0].offset,
					      &walk->end);
	if (entry != OP_ENTRY_SOUND)
		walk->nr_frames = entry == OP_ENTRY_UNFINISHED;
	else if (!stored->unwound)
		op_check_user_walk(walk);
	keep_walk(checker, stored, stored->nr_kernel, stored->nr_frames, stack);
	if (stored->end == OP_END_INTERPRETER)
		return;
	/* No file would help with code that the recorder could not place in an image. */
	if (walk->end == OP_END_NO_FILE && walk->nr_frames &&
	    walk->frames[walk->nr_frames - 1].code->kind == OP_IMAGE_UNKNOWN)
		walk->end = OP_END_UNREADABLE;
	if (walk->end == OP_END_WHOLE || reaches_main(walk))
		stack->end = OP_END_WHOLE;
	/* With these, neither the file nor its frame pointers would have made any difference. */
	else if (stored->end != OP_END_UNWINDER_BUSY && stored->end != OP_END_ARCHITECTURE)
		stack->end = walk->end;
}
