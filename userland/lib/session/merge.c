// SPDX-License-Identifier: GPL-2.0
/* Adds one session to another, for a save and for a report alike. */
#include <stdlib.h>
#include <string.h>

#include "session/packed.h"
#include "session/session.h"

/* What has become of one of the images that are being added. */
struct merged_image {
	bool listed;
	bool copied;
	uint32_t number;
	bool *symbol_copied;
	/* The symbols that the copy had before. */
	size_t nr_symbols;
};

#define RECENT_BITS 8

struct merge {
	struct op_session *to;
	const struct op_session *from;
	struct merged_image *images;
	uint32_t *contexts;
	/* No stack can repeat: "to" had none, and no two images or contexts have become one. */
	bool are_all_new;
	/* Callers repeat. Each of these has its symbol copied, and is a frame's word, then its copy's. */
	uint64_t recent[1 << RECENT_BITS][2];
};

static bool is_listed(const char *list, const char *name)
{
	size_t length = strlen(name);

	for (const char *item = list; item; item = strchr(item, ',')) {
		item += *item == ',';
		if (!strncmp(item, name, length) && (!item[length] || item[length] == ','))
			return true;
	}
	return false;
}

static void copy_image(struct merge *merge, uint32_t number)
{
	const struct op_image *image = &merge->from->images[number];
	struct merged_image *merged = &merge->images[number];
	size_t nr_images = merge->to->nr_images;
	struct op_image *copy;

	merged->copied = true;
	merged->number = op_session_add_image(merge->to, &image->facts, image->name);
	merge->are_all_new &= merged->number == nr_images;
	merged->symbol_copied = op_calloc(image->nr_symbols, sizeof(bool));
	copy = &merge->to->images[merged->number];
	merged->nr_symbols = copy->nr_symbols;
	if (image->contents_size && !copy->contents) {
		copy->contents = op_calloc(image->contents_size, 1);
		copy->contents_size = image->contents_size;
		memcpy(copy->contents, image->contents, image->contents_size);
	}
}

static inline uint32_t image_in_copy(struct merge *merge, uint32_t number)
{
	if (!merge->images[number].copied)
		copy_image(merge, number);
	return merge->images[number].number;
}

static void copy_symbol(struct merge *merge, struct op_frame frame)
{
	const struct op_image *image = &merge->from->images[frame.image];
	const struct op_saved_symbol *symbol = op_image_find_symbol(image, frame.offset);
	struct merged_image *merged = &merge->images[frame.image];
	struct op_image *copy = &merge->to->images[merged->number];
	const struct op_saved_symbol *known;

	if (!symbol || merged->symbol_copied[symbol - image->symbols])
		return;
	merged->symbol_copied[symbol - image->symbols] = true;
	/* Most are there already, which saves sorting them all again. */
	known = op_image_find_symbol(
		&(struct op_image){ .symbols = copy->symbols, .nr_symbols = merged->nr_symbols },
		frame.offset);
	if (!known || known->offset != symbol->offset || known->size != symbol->size ||
	    strcmp(known->name, symbol->name))
		op_image_add_symbol(copy, symbol->offset, symbol->size, symbol->name);
}

static uint32_t task_name_in_copy(struct merge *merge, uint32_t number)
{
	return op_session_add_task_name(merge->to, op_session_task_name(merge->from, number));
}

static void copy_object(struct merge *merge, struct op_wait_object *object)
{
	object->text = op_session_add_wait_text(merge->to,
						op_session_wait_text(merge->from, object->text));
	if (object->image)
		object->image = image_in_copy(merge, object->image - 1) + 1;
}

static uint32_t context_in_copy(struct merge *merge, uint32_t number)
{
	if (merge->contexts[number] == OP_NOT_FOUND) {
		const struct op_pace *pace = &merge->from->paces[number];
		struct op_context context = merge->from->contexts[number];
		size_t nr_contexts = merge->to->nr_contexts;

		context.event =
			op_session_add_event(merge->to, &merge->from->events[context.event]);
		context.application = image_in_copy(merge, context.application);
		context.process_name = task_name_in_copy(merge, context.process_name);
		context.thread_name = task_name_in_copy(merge, context.thread_name);
		context.ancestors = task_name_in_copy(merge, context.ancestors);
		context.counters = task_name_in_copy(merge, context.counters);
		for (size_t role = 0; role < OP_NR_OBJECT_ROLES; role++)
			copy_object(merge, &context.objects[role]);
		merge->contexts[number] = op_session_add_context(merge->to, &context);
		merge->are_all_new &= merge->contexts[number] == nr_contexts;
		op_pace_add(&merge->to->paces[merge->contexts[number]], pace->periods,
			    op_mean_cycle_fs(pace));
	}
	return merge->contexts[number];
}

static inline struct op_frame frame_in_copy(struct merge *merge, struct op_frame frame)
{
	uint32_t image = image_in_copy(merge, frame.image);

	if (merge->from->images[frame.image].nr_symbols)
		copy_symbol(merge, frame);
	frame.image = image;
	return frame;
}

static inline uint64_t caller_in_copy(struct merge *merge, uint64_t word)
{
	uint64_t *recent = merge->recent[word * OP_HASH_MULTIPLIER >> (64 - RECENT_BITS)];
	struct op_frame frame;

	/* A word of 0 would be found in an empty slot. */
	if (recent[0] != word || !word) {
		memcpy(&frame, &word, sizeof(frame));
		frame = frame_in_copy(merge, frame);
		recent[0] = word;
		memcpy(&recent[1], &frame, sizeof(frame));
	}
	return recent[1];
}

static size_t copy_stack(struct merge *merge, const struct op_stack *stack)
{
	union op_stack_buffer copy;
	uint64_t word;

	copy.stack = *stack;
	copy.stack.context = context_in_copy(merge, stack->context);
	copy.stack.frames[0] = frame_in_copy(merge, stack->frames[0]);
	for (size_t i = 1, count = stack->nr_frames; i < count; i++) {
		memcpy(&word, &stack->frames[i], sizeof(word));
		word = caller_in_copy(merge, word);
		memcpy(&copy.stack.frames[i], &word, sizeof(word));
	}
	return (merge->are_all_new ? op_stacks_append : op_stacks_add)(&merge->to->stacks,
								       &copy.stack);
}

static void add_totals(struct op_session *to, const struct op_session *from)
{
	for (size_t i = 0; i < from->nr_events; i++)
		op_session_add_event(to, &from->events[i]);
	for (size_t i = 0; i < from->nr_stats; i++)
		op_session_add_stat(to, from->stats[i].name, from->stats[i].value);
	for (size_t i = 0; i < from->nr_intervals && to->nr_intervals < OP_MAX_INTERVALS; i++)
		*op_append(to->intervals, to->nr_intervals) = from->intervals[i];
	for (size_t i = 0; i < from->nr_notes; i++)
		op_session_add_note(to, from->notes[i]);
	if (from->run.depth > to->run.depth)
		to->run.depth = from->run.depth;
}

uint64_t op_session_merge_listed(struct op_session *to, const struct op_session *from,
				 const char *filter, uint32_t *words)
{
	struct merge merge = { .to = to,
			       .from = from,
			       .images = op_calloc(from->nr_images, sizeof(struct merged_image)),
			       .contexts = op_calloc(from->nr_contexts, sizeof(uint32_t)),
			       .are_all_new = !to->stacks.nr_stacks && !from->stacks.packed };
	uint64_t left_out = 0;

	memset(merge.contexts, 0xff, from->nr_contexts * sizeof(uint32_t));
	if (!merge.are_all_new && !to->stacks.limit)
		op_stacks_reserve(&to->stacks, from->stacks.nr_stacks);
	add_totals(to, from);
	for (size_t i = 0; i < from->nr_images; i++) {
		const struct op_image *image = &from->images[i];
		bool is_kernel = image->facts.kind == OP_IMAGE_KERNEL;

		merge.images[i].listed =
			!*filter || is_listed(filter, is_kernel ? from->run.vmlinux : image->name);
	}
	op_for_every_stack(stack, &from->stacks) {
		size_t word;

		if (!stack->count ||
		    !(merge.images[stack->frames[0].image].listed ||
		      merge.images[from->contexts[stack->context].application].listed)) {
			left_out += stack->count;
			continue;
		}
		word = copy_stack(&merge, stack);
		if (words)
			words[op_stack_id((const uint64_t *)stack - from->stacks.words)] = word;
		op_stacks_keep_limit(&to->stacks);
	}
	for (struct merged_image *each = merge.images; each < merge.images + from->nr_images;
	     each++) {
		if (each->copied && to->images[each->number].nr_symbols != each->nr_symbols)
			op_image_sort_symbols(&to->images[each->number]);
		free(each->symbol_copied);
	}
	free(merge.images);
	free(merge.contexts);
	return left_out;
}
