// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "session/order.h"
#include "session/packed.h"

/* Damage to a file costs one block, so they are small. A block ends with the stack that passes this. */
#define BLOCK_BYTES 4096
#define LONGEST_STACK_BYTES ((4 + 2 * OP_MAX_FRAMES) * OP_MAX_LEB128)

struct writer {
	/* Where the next block is to be linked. */
	struct op_stack_block **tail;
	struct {
		uint32_t size;
		uint32_t nr_stacks;
		uint32_t nr_words;
		/* Of the last stack. */
		uint64_t context;
		uint64_t shape;
		uint64_t keys[OP_MAX_FRAMES];
	} block;
	uint8_t bytes[BLOCK_BYTES + LONGEST_STACK_BYTES];
};

static uint64_t get_frame_key(struct op_input *in, uint64_t previous)
{
	uint64_t code = op_get_u64(in);
	uint64_t offset = previous + (code & 2 ? ~(code >> 2) : code >> 2);
	uint64_t image = previous >> OP_OFFSET_BITS;

	if (code & 1)
		image = op_get_up_to(in, OP_MAX_IMAGES * 4 - 1);
	return image << OP_OFFSET_BITS | (offset & OP_OFFSET_MASK);
}

static void get_shape(struct op_input *in, struct op_stack *stack)
{
	uint32_t shape;

	stack->context = op_get_u32(in);
	shape = op_get_up_to(in, OP_MAX_FRAMES << 16 | 0xffff);
	stack->nr_frames = shape >> 16;
	stack->nr_kernel = shape >> 8;
	stack->unwound = shape >> 7 & 1;
	stack->end = (shape & 0x7f) < OP_NR_STACK_ENDS ? shape & 0x7f : OP_END_UNKNOWN;
}

const struct op_stack *op_unpack_stack(struct op_stack_reader *reader, struct op_input *in)
{
	uint32_t head = op_get_up_to(in, OP_MAX_FRAMES * 2 + 1);
	struct op_stack *stack = &reader->buffer.stack;
	uint64_t *keys = reader->keys;

	if (head & 1)
		get_shape(in, stack);
	for (size_t level = 0; level < stack->nr_frames; level++) {
		if (level >= head / 2)
			keys[level] = get_frame_key(in, keys[level]);
		stack->frames[stack->nr_frames - 1 - level] = (struct op_frame){
			.offset = keys[level] & OP_OFFSET_MASK,
			.flags = keys[level] >> OP_OFFSET_BITS & 3,
			.image = keys[level] >> (OP_OFFSET_BITS + 2),
		};
	}
	stack->count = op_get_u64(in);
	if (!stack->nr_frames || stack->nr_kernel > stack->nr_frames)
		op_reject(in);
	return in->bad ? NULL : stack;
}

static void enter_block(struct op_stack_cursor *cursor)
{
	const struct op_stack_block *block = cursor->next_block;

	cursor->next_block = block->next;
	cursor->in = (struct op_input){ block->bytes, block->bytes + block->size, false };
	memset(&cursor->reader, 0, sizeof(cursor->reader));
}

const struct op_stack *op_next_packed_stack(struct op_stack_cursor *cursor)
{
	if (!op_has_more(&cursor->in) && cursor->next_block)
		enter_block(cursor);
	return op_has_more(&cursor->in) ? op_unpack_stack(&cursor->reader, &cursor->in) : NULL;
}

static void end_block(struct writer *writer)
{
	struct op_stack_block *block;

	if (!writer->block.size)
		return;
	block = op_calloc(1, sizeof(*block) + writer->block.size);
	block->size = writer->block.size;
	block->nr_stacks = writer->block.nr_stacks;
	block->nr_words = writer->block.nr_words;
	memcpy(block->bytes, writer->bytes, block->size);
	*writer->tail = block;
	writer->tail = &block->next;
	memset(&writer->block, 0, sizeof(writer->block));
}

static inline uint8_t *put_frame(uint8_t *at, uint64_t key, uint64_t previous)
{
	int64_t step = (key & OP_OFFSET_MASK) - (previous & OP_OFFSET_MASK);
	bool new_image = (key ^ previous) >> OP_OFFSET_BITS;

	at = op_put_leb128(at, (step < 0 ? ~step * 2 + 1 : step * 2) * 2 + new_image);
	return new_image ? op_put_leb128(at, key >> OP_OFFSET_BITS) : at;
}

static void put_stack(struct writer *writer, const struct op_stack *stack, uint64_t count)
{
	const size_t nr_frames = stack->nr_frames;
	uint8_t *at = writer->bytes + writer->block.size;
	uint64_t context = stack->context, shape = shape_of(stack);
	bool new_shape = context != writer->block.context || shape != writer->block.shape;
	uint64_t key = 0, *keys = writer->block.keys;
	size_t level = 0;

	while (level < nr_frames && (key = key_at_level(stack, level)) == keys[level])
		level++;
	at = op_put_leb128(at, level * 2 + new_shape);
	if (new_shape) {
		writer->block.context = context;
		writer->block.shape = shape;
		at = op_put_leb128(op_put_leb128(at, context), shape);
	}
	while (level < nr_frames) {
		at = put_frame(at, key, keys[level]);
		keys[level] = key;
		if (++level < nr_frames)
			key = key_at_level(stack, level);
	}
	writer->block.size = op_put_leb128(at, count) - writer->bytes;
	writer->block.nr_stacks++;
	writer->block.nr_words += op_stack_words(stack);
	if (writer->block.size >= BLOCK_BYTES)
		end_block(writer);
}

struct op_stack_block *op_make_stack_blocks(const struct op_stack_table *table, bool in_order)
{
	struct op_stack_block *first = NULL;
	struct writer writer = { .tail = &first };

	if (in_order) {
		op_for_each_stack(stack, table)
			put_stack(&writer, stack, stack->count);
	} else {
		uint32_t *order = op_order_stacks(table);

		for (size_t i = 0; i < table->nr_stacks; i++) {
			const struct op_stack *stack = op_stack_at(table, order[i]);

			put_stack(&writer, stack, stack->count);
		}
		free(order);
	}
	end_block(&writer);
	return first;
}

/* Returns @end. */
static struct op_stack_block *free_blocks_until(struct op_stack_block *block,
						const struct op_stack_block *end)
{
	for (struct op_stack_block *next; block != end; block = next) {
		next = block->next;
		free(block);
	}
	return block;
}

void op_free_stack_blocks(struct op_stack_block *first)
{
	free_blocks_until(first, NULL);
}

/* One of the two sorted lists that are being joined. Its blocks go as they are read, to save memory. */
struct source {
	struct op_stack_block *kept;
	struct op_stack_cursor cursor;
	const struct op_stack *stack;
};

static void advance(struct source *source)
{
	if (!op_has_more(&source->cursor.in))
		source->kept = free_blocks_until(source->kept, source->cursor.next_block);
	source->stack = op_next_packed_stack(&source->cursor);
}

static void open_source(struct source *source, struct op_stack_block *first)
{
	*source = (struct source){ .kept = first, .cursor.next_block = first };
	advance(source);
}

static bool starts_by(const struct op_stack_block *block, const struct op_stack *stack)
{
	struct op_stack_cursor cursor = { .next_block = block };

	return op_compare_stacks(op_next_packed_stack(&cursor), stack) <= 0;
}

static void join(struct op_stack_block **list, struct op_stack_block *more)
{
	struct source old, new;
	struct writer writer = { 0 };

	open_source(&new, more);
	/* A file's stacks come in order, so reading it writes few blocks twice. */
	while (*list && (*list)->next && starts_by((*list)->next, new.stack))
		list = &(*list)->next;
	open_source(&old, *list);
	writer.tail = list;
	while (old.stack || new.stack) {
		int order = !old.stack ? 1 :
			    !new.stack ? -1 :
					 op_compare_stacks(old.stack, new.stack);

		put_stack(&writer, order > 0 ? new.stack : old.stack,
			  (order <= 0 ? old.stack->count : 0) +
				  (order >= 0 ? new.stack->count : 0));
		if (order <= 0)
			advance(&old);
		if (order >= 0)
			advance(&new);
	}
	end_block(&writer);
}

void op_stacks_pack(struct op_stack_table *table)
{
	struct op_stack_block *more = op_make_stack_blocks(table, false);
	struct op_stack_table packed = { .packed = table->packed, .limit = table->limit };

	table->packed = NULL;
	op_stacks_free(table);
	if (more)
		join(&packed.packed, more);
	for (const struct op_stack_block *block = packed.packed; block; block = block->next) {
		packed.packed_bytes += sizeof(*block) + block->size;
		packed.nr_packed += block->nr_stacks;
		packed.nr_packed_words += block->nr_words;
	}
	*table = packed;
}
