// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "transfer.h"

/* What has become of one image of the source. */
struct passage {
	bool listed;
	bool copied;
	uint32_t number;
	bool *symbol_copied;
};

struct transfer {
	struct op_session *to;
	const struct op_session *from;
	struct passage *passages;
	uint32_t *contexts;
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

static void copy_image(struct transfer *transfer, uint32_t number)
{
	const struct op_image *image = &transfer->from->images[number];
	struct passage *passage = &transfer->passages[number];
	struct op_image *copy;

	passage->copied = true;
	passage->number = op_session_add_image(transfer->to, &image->facts, image->name);
	passage->symbol_copied = op_calloc(image->nr_symbols, sizeof(bool));
	copy = &transfer->to->images[passage->number];
	if (image->contents_size && !copy->contents) {
		copy->contents = op_calloc(image->contents_size, 1);
		copy->contents_size = image->contents_size;
		memcpy(copy->contents, image->contents, image->contents_size);
	}
}

static inline uint32_t image_in_copy(struct transfer *transfer, uint32_t number)
{
	if (!transfer->passages[number].copied)
		copy_image(transfer, number);
	return transfer->passages[number].number;
}

static void copy_symbol(struct transfer *transfer, struct op_frame frame)
{
	const struct op_image *image = &transfer->from->images[frame.image];
	const struct op_saved_symbol *symbol = op_image_find_symbol(image, frame.offset);
	struct passage *passage = &transfer->passages[frame.image];

	if (!symbol || passage->symbol_copied[symbol - image->symbols])
		return;
	passage->symbol_copied[symbol - image->symbols] = true;
	op_image_add_symbol(&transfer->to->images[passage->number], symbol->offset, symbol->size,
			    symbol->name);
}

static uint32_t context_in_copy(struct transfer *transfer, uint32_t number)
{
	struct op_context context = transfer->from->contexts[number];

	if (transfer->contexts[number] == OP_NOT_FOUND) {
		context.event =
			op_session_add_event(transfer->to, &transfer->from->events[context.event]);
		context.application = image_in_copy(transfer, context.application);
		transfer->contexts[number] = op_session_add_context(transfer->to, &context);
	}
	return transfer->contexts[number];
}

static void copy_stack(struct transfer *transfer, const struct op_stack *stack)
{
	union op_stack_buffer copy;

	copy.stack = *stack;
	copy.stack.context = context_in_copy(transfer, stack->context);
	for (size_t i = 0; i < stack->nr_frames; i++) {
		struct op_frame frame = stack->frames[i];

		copy.stack.frames[i] = frame;
		copy.stack.frames[i].image = image_in_copy(transfer, frame.image);
		if (transfer->from->images[frame.image].nr_symbols)
			copy_symbol(transfer, frame);
	}
	op_stacks_add(&transfer->to->stacks, &copy.stack);
}

uint64_t transfer_stacks(struct op_session *to, struct op_session *from, const char *filter)
{
	struct transfer transfer = { to, from, op_calloc(from->nr_images, sizeof(struct passage)),
				     op_calloc(from->nr_contexts, sizeof(uint32_t)) };
	uint64_t left_out = 0;

	memset(transfer.contexts, 0xff, from->nr_contexts * sizeof(uint32_t));
	op_stacks_reserve(&to->stacks, from->stacks.nr_stacks);
	for (size_t i = 0; i < from->nr_events; i++)
		op_session_add_event(to, &from->events[i]);
	for (size_t i = 0; i < from->nr_images; i++) {
		struct op_image *image = &from->images[i];
		bool is_kernel = image->facts.kind == OP_IMAGE_KERNEL;

		op_image_sort_symbols(image);
		transfer.passages[i].listed =
			!*filter || is_listed(filter, is_kernel ? from->run.vmlinux : image->name);
	}
	op_for_each_stack(stack, &from->stacks) {
		if (transfer.passages[stack->frames[0].image].listed ||
		    transfer.passages[from->contexts[stack->context].application].listed)
			copy_stack(&transfer, stack);
		else
			left_out += stack->count;
	}
	for (size_t i = 0; i < to->nr_images; i++)
		op_image_sort_symbols(&to->images[i]);
	for (size_t i = 0; i < from->nr_images; i++)
		free(transfer.passages[i].symbol_copied);
	free(transfer.passages);
	free(transfer.contexts);
	return left_out;
}
