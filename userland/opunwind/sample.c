// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "sample.h"
#include "driver/stream.h"
#include "unwind/copy.h"
#include "unwind/walk.h"

/* Off the stack, which is copied too when this program is sampled. */
static struct op_walk walk;
/* Of each frame that tables gave. All the frames inside it lie below that. */
static uint64_t stack_pointers[OP_MAX_FRAMES];

static struct image *image_of(const struct op_walk_frame *frame)
{
	return (struct image *)frame->code;
}

static void check_walk(struct images *images, const struct op_sample_record *sample,
		       size_t nr_frames, enum op_stack_end end)
{
	struct image *image = images->unknown;

	walk.nr_frames = 0;
	walk.end = end;
	for (size_t i = sample->nr_kernel; i < nr_frames; i++) {
		const struct op_stream_frame *frame = &sample->frames[i];

		if (image->cookie != frame->cookie) {
			image = images_find(images, frame->cookie);
			images_pass(images, image);
		}
		walk.frames[walk.nr_frames++] =
			(struct op_walk_frame){ &image->code, frame->offset & OP_OFFSET_MASK,
						frame->offset >> OP_OFFSET_BITS, i };
	}
	op_check_user_walk(&walk);
	if (walk.end == OP_END_NO_FRAME_POINTER && walk.nr_frames)
		images_blame(images, image_of(&walk.frames[walk.nr_frames - 1]));
}

void check_sample(struct images *images, const struct op_sample_record *sample)
{
	images->sample_number++;
	if (!(sample->flags & OP_SAMPLE_UNWOUND))
		check_walk(images, sample, sample->nr_frames, sample->end);
}

/* Leaves room for the kernel's candidates, which are not callers until they are checked. */
static size_t frame_limit(const struct op_setup_record *setup,
			  const struct op_sample_record *sample)
{
	size_t limit = (size_t)setup->depth + 1;

	for (size_t i = 0; i < sample->nr_kernel; i++)
		limit += sample->frames[i].offset >> OP_OFFSET_BITS & OP_FRAME_CANDIDATE;
	return limit < OP_MAX_FRAMES ? limit : OP_MAX_FRAMES;
}

static void add_frame(struct op_sample_record *result, uint64_t cookie, uint64_t offset)
{
	result->frames[result->nr_frames++] =
		(struct op_stream_frame){ cookie, offset & OP_OFFSET_MASK };
}

/* Adds the frame that the cursor has stepped to, and all beyond it. */
static enum op_stack_end add_callers(struct images *images, struct op_cursor *cursor, size_t limit,
				     struct op_sample_record *result)
{
	struct image *image = images->unknown;
	const struct op_site *site;

	do {
		if (image->cookie != cursor->mapping->cookie) {
			image = images_find(images, cursor->mapping->cookie);
			cursor->in_python |= image->is_python;
		}
		site = op_code_site(&image->code, cursor->offset, cursor->flags);
		if (op_site_is_frame(site)) {
			if (result->nr_frames >= limit)
				return OP_END_DEPTH;
			stack_pointers[result->nr_frames] = cursor->registers[cursor->isa->sp];
			add_frame(result, cursor->mapping->cookie, cursor->offset);
			if (image->fp != FP_FORBIDDEN)
				images_observe(images, image, site);
		}
	} while (op_cursor_step(cursor, site));
	return cursor->end;
}

/* A trampoline's caller is the interpreter, which may be a library as well as the program. */
static bool points_into_python(struct images *images, const struct op_stack_copy *copy)
{
	const struct op_copy_mapping *mappings = op_copy_mappings(copy);

	for (size_t i = 0; i < copy->nr_mappings; i++) {
		if (images_find(images, mappings[i].cookie)->is_python)
			return true;
	}
	return false;
}

static bool leave_leaf(struct images *images, const struct op_sample_record *sample,
		       struct op_cursor *cursor, struct op_sample_record *result)
{
	const struct op_stream_frame *leaf = &sample->frames[sample->nr_kernel];
	struct image *image = images_find(images, leaf->cookie);
	const struct op_site *site =
		op_code_site(&image->code, leaf->offset & OP_OFFSET_MASK, cursor->flags);

	cursor->in_python = image->is_python || (site->role == OP_SITE_ANONYMOUS &&
						 points_into_python(images, cursor->copy));
	add_frame(result, leaf->cookie, leaf->offset);
	images_observe(images, image, site);
	return op_cursor_step(cursor, site);
}

/* The last frame is found again from the one before, which also gives its stack pointer. */
static bool leave_walk(struct images *images, const struct op_sample_record *sample,
		       struct op_cursor *cursor, struct op_sample_record *result)
{
	const struct op_walk_frame *last;

	check_walk(images, sample, sample->nr_frames - 1, OP_END_NO_UNWINDER);
	for (size_t i = 0; i < walk.nr_frames; i++)
		add_frame(result, sample->frames[walk.frames[i].number].cookie,
			  walk.frames[i].offset);
	cursor->end = walk.end;
	if (walk.end != OP_END_NO_UNWINDER || !walk.nr_frames)
		return false;
	last = &walk.frames[walk.nr_frames - 1];
	return op_cursor_resume(cursor, op_code_site(last->code, last->offset,
						     walk.nr_frames > 1 ? OP_SITE_IN_CALL : 0));
}

static void keep_walked_frames(const struct op_sample_record *sample,
			       struct op_sample_record *result)
{
	memcpy(result->frames, sample->frames, sample->nr_frames * sizeof(*sample->frames));
	result->nr_frames = sample->nr_frames;
	result->flags &= ~OP_SAMPLE_UNWOUND;
}

/*
 * Gives interpreted frames their places among the result's frames. Those that the module placed
 * are counted again, as checking may have taken native frames out.
 */
static void place_python_frames(struct op_python_attachment *python, size_t nr_walked,
				const struct op_sample_record *result)
{
	size_t native = result->nr_kernel + nr_walked;

	for (size_t i = 0; i < op_nr_python_frames(python); i++) {
		uint32_t *place = &python->frames[i].place;
		size_t inside = 0;

		if (*place & OP_PLACE_KNOWN) {
			while (inside < nr_walked &&
			       walk.frames[inside].number < (*place & ~OP_PLACE_KNOWN))
				inside++;
			*place = OP_PLACE_KNOWN | (result->nr_kernel + inside);
		} else if (*place) {
			while (native < result->nr_frames &&
			       stack_pointers[native] <= python->stack_pointer + *place)
				native++;
			*place = native < result->nr_frames ? OP_PLACE_KNOWN | native : 0;
		}
	}
}

void unwind_sample(struct images *images, const struct op_setup_record *setup,
		   const struct op_sample_record *sample, union op_sample_buffer *buffer)
{
	struct op_sample_record *result = &buffer->sample;
	const struct op_stack_copy *copy = op_sample_copy(sample);
	bool continues = copy->flags & OP_COPY_CONTINUES;
	struct op_python_attachment *python;
	struct op_cursor cursor;

	images->sample_number++;
	stack_pointers[sample->nr_kernel] = 0;
	memcpy(result, sample, sizeof(*sample) + sample->nr_kernel * sizeof(*sample->frames));
	result->nr_frames = sample->nr_kernel;
	result->header_size = sizeof(*result);
	result->flags = (sample->flags & ~OP_SAMPLE_BARE_COPY) | OP_SAMPLE_UNWOUND;

	if (!op_cursor_start(&cursor, setup, copy) ||
	    sample->nr_frames <= sample->nr_kernel + continues) {
		keep_walked_frames(sample, result);
		result->end = OP_END_NO_UNWINDER;
	} else if ((continues ? leave_walk : leave_leaf)(images, sample, &cursor, result)) {
		result->end = add_callers(images, &cursor, frame_limit(setup, sample), result);
	} else {
		/* A report that has the file can still prove the walked frames. */
		if (continues && cursor.end == OP_END_NO_FILE)
			keep_walked_frames(sample, result);
		result->end = cursor.end;
	}
	op_keep_attachments(buffer, sample);
	python = op_sample_python(result);
	if (python && result->flags & OP_SAMPLE_UNWOUND)
		place_python_frames(python, continues ? walk.nr_frames : 0, result);
}
