/* SPDX-License-Identifier: GPL-2.0 */
/* Stacks with their counts, and the table of those that a session holds. */
#ifndef OP_SESSION_STACKS_H
#define OP_SESSION_STACKS_H

#include "base/base.h"
#include "base/index.h"
#include "oprofilefs/stream.h"

#define OP_MAX_IMAGES (1 << 20)

/* See op_stream_frame for the meaning of offsets and flags. */
struct op_frame {
	uint64_t offset : OP_OFFSET_BITS;
	uint64_t flags : 2;
	uint64_t image : 22;
};

/* At least one frame, leaf first: nr_kernel kernel frames, then user frames. */
struct op_stack {
	uint64_t count;
	uint32_t context;
	uint16_t nr_frames;
	uint8_t nr_kernel;
	uint8_t end : 7;
	uint8_t unwound : 1;
	struct op_frame frames[];
};

/* Room to build one stack in. */
union op_stack_buffer {
	struct op_stack stack;
	uint64_t words[2 + OP_MAX_FRAMES];
};

/* Distinct stacks, end to end. */
struct op_stack_table {
	uint64_t *words;
	size_t nr_words;
	size_t capacity;
	size_t nr_stacks;
	struct op_index index;

	/* Only a recorder has any, beside the above: see packed.h. */
	struct op_stack_block *packed;
	size_t packed_bytes;
	size_t nr_packed;
	uint64_t nr_packed_words;
	/* The bytes past which stacks are packed as they are read or merged in; 0 for never. */
	size_t limit;
};

static inline size_t op_unpacked_bytes(const struct op_stack_table *table)
{
	return table->nr_words * sizeof(*table->words) + table->index.size * sizeof(uint32_t);
}

static inline size_t op_stack_words(const struct op_stack *stack)
{
	return sizeof(*stack) / sizeof(uint64_t) + stack->nr_frames;
}

static inline struct op_stack *op_stack_at(const struct op_stack_table *table, size_t word)
{
	return word < table->nr_words ? (struct op_stack *)(table->words + word) : NULL;
}

static inline struct op_stack *op_stack_next(const struct op_stack_table *table,
					     const struct op_stack *stack)
{
	return op_stack_at(table, (const uint64_t *)stack - table->words + op_stack_words(stack));
}

/* A number for the stack that begins at @word, small and yet its own: none is under 3 words. */
static inline size_t op_stack_id(size_t word)
{
	return word / 3;
}

#define op_for_each_stack(stack, table)                             \
	for (struct op_stack *stack = op_stack_at(table, 0); stack; \
	     stack = op_stack_next(table, stack))

/*
 * Adds the count to an equal stack, or else copies it in, and returns its first word.
 * Pointers into the table go stale.
 */
size_t op_stacks_add(struct op_stack_table *table, const struct op_stack *stack);
/* The same without looking for an equal one. The next op_stacks_add() then indexes them all. */
size_t op_stacks_append(struct op_stack_table *table, const struct op_stack *stack);
/* Saves time before so many additions. */
void op_stacks_reserve(struct op_stack_table *table, size_t more);
void op_stacks_free(struct op_stack_table *table);

#endif
