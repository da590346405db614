// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "session/packed.h"

_Static_assert(sizeof(struct op_stack) == 16 && sizeof(struct op_frame) == 8,
	       "stacks are hashed and compared as words, so they can have no padding");

/* Word 0 is the count; the rest identify the stack. */
static inline uint64_t word_of(const struct op_stack *stack, size_t i)
{
	uint64_t word;

	memcpy(&word, (const char *)stack + i * sizeof(word), sizeof(word));
	return word;
}

static inline uint64_t hash_stack(const struct op_stack *stack)
{
	uint64_t hash = 0;

	for (size_t i = 1; i < op_stack_words(stack); i++)
		hash = op_hash_word(hash, word_of(stack, i));
	return hash;
}

static uint64_t hash_item(const void *table, uint32_t word)
{
	return hash_stack(op_stack_at(table, word));
}

static inline bool matches(const void *owner, uint32_t word, const void *key)
{
	const struct op_stack_table *table = owner;
	const struct op_stack *stack = key;

	/* Word 1 holds the length, so a shorter stack is never read past its end. */
	for (size_t i = 1; i < op_stack_words(stack); i++) {
		if (table->words[word + i] != word_of(stack, i))
			return false;
	}
	return true;
}

size_t op_stacks_append(struct op_stack_table *table, const struct op_stack *stack)
{
	size_t size = op_stack_words(stack);
	size_t word = table->nr_words;

	if (word + size > table->capacity) {
		table->capacity = (word + size) * 3 / 2;
		table->words = op_realloc(table->words, table->capacity, sizeof(*table->words));
	}
	/* A constant size needs no call, and most stacks are one frame. */
	if (stack->nr_frames == 1)
		memcpy(table->words + word, stack, sizeof(*stack) + sizeof(*stack->frames));
	else
		memcpy(table->words + word, stack, size * sizeof(*table->words));
	table->nr_words += size;
	table->nr_stacks++;
	return word;
}

void op_stacks_reserve(struct op_stack_table *table, size_t more)
{
	op_index_reserve(&table->index, more, hash_item, table);
}

static __attribute__((noinline)) void index_anew(struct op_stack_table *table)
{
	op_index_free(&table->index);
	op_stacks_reserve(table, table->nr_stacks);
	op_for_each_stack(stack, table)
		op_index_insert(&table->index, (uint64_t *)stack - table->words, hash_stack(stack));
}

size_t op_stacks_add(struct op_stack_table *table, const struct op_stack *stack)
{
	uint64_t hash = hash_stack(stack);
	uint32_t word;

	if (table->index.used < table->nr_stacks)
		index_anew(table);
	word = op_index_find(&table->index, hash, matches, table, stack);
	if (word != OP_NOT_FOUND) {
		table->words[word] += stack->count;
		return word;
	}
	if (op_index_is_full(&table->index))
		op_stacks_reserve(table, 1);
	word = op_stacks_append(table, stack);
	op_index_insert(&table->index, word, hash);
	return word;
}

void op_stacks_free(struct op_stack_table *table)
{
	free(table->words);
	op_index_free(&table->index);
	op_free_stack_blocks(table->packed);
	*table = (struct op_stack_table){ .limit = table->limit };
}
