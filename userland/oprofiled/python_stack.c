// SPDX-License-Identifier: GPL-2.0
/*
 * The frames that one call of the evaluator is running go just outside that call's native frame.
 * So the sampled instruction stays the leaf, and flat reports do not change.
 */
#include "python_stack.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "python/python.h"

struct merge {
	const struct op_sample_record *sample;
	/* Any of the interpreter's functions. */
	const struct op_code_record *interpreter;
	/* The interpreted frames, and for each the number of native frames that are inside it. */
	struct op_frame frames[OP_MAX_PYTHON_FRAMES];
	size_t places[OP_MAX_PYTHON_FRAMES];
	size_t nr_frames;
	/* How many of the native frames are kept. */
	size_t nr_native;
};

static uint64_t first_offset(const struct op_code_record *record)
{
	return (uint64_t)record->first_line < OP_SCRIPT_LINES ?
		       record->first_line * OP_SCRIPT_LINES :
		       0;
}

/* Python keeps a path as it was typed, such as /root/./pi.py. */
static char *file_of(const struct op_code_record *record)
{
	char *file = op_python_file(record), *clean = *file == '/' ? op_clean_path(file) : NULL;

	if (clean)
		free(file);
	return clean ?: file;
}

/* Root, in a stream that does not say. */
static uint32_t user_of(const struct op_code_record *record)
{
	size_t at = op_code_user_at(record);

	return at < record->head.size ? *(const uint64_t *)((const char *)record + at) : 0;
}

/* An image for each name in a file, since two functions may begin on one line. */
static void add_function(struct tally *tally, struct code *code)
{
	char *name = op_python_name(code->record), *file = file_of(code->record);
	struct op_image_facts facts = { .kind = OP_IMAGE_SCRIPT,
					.text_hash = op_hash_text(1, name),
					.uid = user_of(code->record) };
	uint64_t offset = first_offset(code->record);
	uint64_t cookie = op_hash_text(facts.text_hash, file) | 1ULL << 63;
	struct op_image *image;

	/* From 3.13, a frame of the interpreter's own stands between a constructor and its caller. */
	code->is_hidden = !strcmp(file, "__init__") && !strcmp(name, file);
	code->is_named = true;
	code->image = tally_image_of(tally, cookie);
	image = tally_explain_image(tally, cookie, &facts, file);
	for (size_t i = 0; image && i < image->nr_symbols; i++) {
		if (image->symbols[i].offset == offset)
			image = NULL;
	}
	if (image)
		op_image_add_symbol(image, offset, OP_SCRIPT_LINES, name);
	free(name);
	free(file);
}

static bool is_evaluator(const struct merge *merge, size_t native)
{
	const struct op_stream_frame *frame = &merge->sample->frames[native];

	return native < merge->sample->nr_frames && frame->cookie == merge->interpreter->image &&
	       frame->offset - merge->interpreter->evaluator < merge->interpreter->evaluator_size;
}

/* 0 if it is not known. Some arm64 compilers keep a frame's record at its top, and others not. */
static size_t known_place(const struct merge *merge, uint32_t place)
{
	size_t inside = place & ~OP_PLACE_KNOWN;

	if (!(place & OP_PLACE_KNOWN) || !inside || inside > merge->nr_native)
		return 0;
	return inside + (!is_evaluator(merge, inside - 1) && is_evaluator(merge, inside));
}

/* False if the name was lost. */
static __attribute__((noinline)) bool
name_frame(struct tally *tally, const struct op_python_frame *frame, struct named_frame *named)
{
	struct code *code = codes_find(&tally->codes, frame->code);

	if (!code)
		return false;
	if (!code->is_named)
		add_function(tally, code);
	*named = (struct named_frame){
		.cookie = frame->code,
		.position = frame->position,
		.is_hidden = code->is_hidden,
		.record = code->record,
		.frame = { .offset = first_offset(code->record) +
				     op_python_line(code->record, frame->position),
			   .image = code->image },
	};
	return true;
}

/* False if a name was lost. */
static bool name_frames(struct merge *merge, struct tally *tally,
			const struct op_python_attachment *python)
{
	const struct op_python_frame *frame = python->frames,
				     *end = frame + op_nr_python_frames(python);
	struct named_frame *recent = codes_recent(&tally->codes);
	size_t count = 0;

	for (; frame < end; frame++) {
		uint32_t hash = ((uint32_t)frame->code + frame->position) * 0x9e3779b1;
		struct named_frame *named = &recent[hash >> (32 - RECENT_FRAME_BITS)];

		if ((!named->record || named->cookie != frame->code ||
		     named->position != frame->position) &&
		    !name_frame(tally, frame, named))
			return false;
		if (named->is_hidden)
			continue;
		merge->interpreter = named->record;
		merge->places[count] = known_place(merge, frame->place);
		merge->frames[count++] = named->frame;
	}
	merge->nr_frames = count;
	return merge->nr_frames;
}

/*
 * Before 3.11, each frame has a call of the evaluator, and no mark. So calls are counted from the
 * outermost; the innermost may have no frame yet.
 */
static void place_by_counting(struct merge *merge)
{
	size_t nr_calls = 0, frame = merge->nr_frames;

	for (size_t i = 0; i < merge->nr_native; i++)
		nr_calls += is_evaluator(merge, i);
	if (merge->sample->end != OP_END_WHOLE || nr_calls - merge->nr_frames > 1)
		return;
	for (size_t i = merge->nr_native; frame; i--) {
		if (is_evaluator(merge, i - 1))
			merge->places[--frame] = i;
	}
}

/*
 * Frames with no place go after the last native frame that is sure to be inside them all: the
 * next call of the evaluator. False if native frames were dropped for that.
 */
static bool place_the_rest(struct merge *merge)
{
	size_t frame = 0, inside = 1;

	for (; frame < merge->nr_frames && merge->places[frame] >= inside; frame++)
		inside = merge->places[frame];
	if (frame == merge->nr_frames)
		return true;
	inside -= !frame;
	while (inside < merge->nr_native && !is_evaluator(merge, inside++))
		;
	while (frame < merge->nr_frames)
		merge->places[frame++] = inside;
	if (inside == merge->nr_native)
		return true;
	merge->nr_native = inside;
	return false;
}

static void hide_stale_line(struct merge *merge, const struct tally *tally,
			    const struct op_stack *stack)
{
	for (size_t i = 0; i < merge->places[0]; i++) {
		if (tally->session.images[stack->frames[i].image].facts.kind == OP_IMAGE_ANON)
			merge->frames[0].offset -= merge->frames[0].offset % OP_SCRIPT_LINES;
	}
}

static void interleave(const struct merge *merge, struct op_stack *stack, size_t first_native)
{
	struct op_frame native[OP_MAX_FRAMES];
	size_t next = first_native, frame = 0, count = merge->nr_frames + merge->nr_native - next;

	memcpy(native, stack->frames, merge->nr_native * sizeof(*native));
	if (count > OP_MAX_FRAMES) {
		count = OP_MAX_FRAMES;
		stack->end = OP_END_DEPTH;
	}
	stack->nr_frames = count;
	for (size_t i = 0; i < count; i++)
		stack->frames[i] = frame < merge->nr_frames && merge->places[frame] <= next ?
					   merge->frames[frame++] :
					   native[next++];
}

enum op_python_gap merge_python_frames(struct tally *tally, const struct op_sample_record *sample,
				       const struct op_python_attachment *python,
				       struct op_stack *stack)
{
	bool alone = python->flags & OP_PYTHON_ALONE, has_native_callers = tally->session.run.depth;
	struct merge merge;

	if (python->gap == OP_GAP_NO_CODE)
		return OP_GAP_NO_CODE;
	merge.sample = sample;
	merge.interpreter = NULL;
	merge.nr_native = stack->nr_frames;
	merge.nr_frames = 0;
	if (!name_frames(&merge, tally, python)) {
		/* Native callers would seem to have no Python between them. */
		stack->end = OP_END_INTERPRETER;
		return op_nr_python_frames(python) ? OP_GAP_NO_ROOM : python->gap;
	}
	if (merge.interpreter->dialect <= 10 && has_native_callers)
		place_by_counting(&merge);
	if (!place_the_rest(&merge) && stack->end == OP_END_WHOLE)
		stack->end = OP_END_INTERPRETER;
	if (merge.places[0] < stack->nr_kernel)
		return OP_GAP_CHANGING;
	if (op_python_may_have_jit(merge.interpreter))
		hide_stale_line(&merge, tally, stack);
	if (python->end == OP_END_WHOLE) {
		merge.frames[merge.nr_frames - 1].flags = OP_FRAME_OUTERMOST;
		if (!has_native_callers)
			stack->end = OP_END_WHOLE;
	} else {
		merge.nr_native = merge.places[merge.nr_frames - 1];
		stack->end = OP_END_DEPTH;
	}
	/* There is no walk to check. */
	stack->unwound |= !has_native_callers;
	stack->nr_kernel *= !alone;
	interleave(&merge, stack, alone ? merge.nr_native : 0);
	return OP_GAP_NONE;
}

const struct op_sample_record *sample_of_running_task(const struct op_sample_record *sample,
						      const struct op_python_attachment *python,
						      const struct op_time_attachment *time)
{
	static union op_sample_buffer buffer;
	struct op_sample_record *part = &buffer.sample;
	struct op_python_attachment *frames = (void *)(part->frames + 1);

	*part = *sample;
	part->nr_frames = 1;
	part->nr_kernel = 0;
	part->end = OP_END_WHOLE;
	part->flags = OP_SAMPLE_UNWOUND;
	part->state = sample->state == OP_STATE_LONG_SLEEP ? OP_STATE_ASLEEP : sample->state;
	part->frames[0] = (struct op_stream_frame){ .cookie = OP_COOKIE_NONE };
	*frames = (struct op_python_attachment){
		.head = { sizeof(*frames) + python->nr_task_frames * sizeof(*frames->frames),
			  OP_ATTACHMENT_PYTHON },
		.flags = python->flags | OP_PYTHON_ALONE | OP_PYTHON_OF_TASK,
	};
	for (size_t i = 0; i < python->nr_task_frames; i++)
		frames->frames[i] =
			(struct op_python_frame){ .code = python->frames[i].code,
						  .position = python->frames[i].position };
	part->head.size = op_sample_frames_end(part) + frames->head.size;
	if (time) {
		const struct op_time_attachment same = { { sizeof(same), OP_ATTACHMENT_TIME },
							 time->ns };

		memcpy(buffer.bytes + part->head.size, &same, sizeof(same));
		part->head.size += sizeof(same);
	}
	return part;
}
