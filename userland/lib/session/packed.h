/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stacks as the session file holds them: each is written as its difference from the one before, in
 * about a tenth of the table's bytes. A recorder that is short of memory keeps them so too.
 */
#ifndef OP_SESSION_PACKED_H
#define OP_SESSION_PACKED_H

#include "session/numbers.h"
#include "session/stacks.h"

/* The payload of one of the file's sections. It needs no other block to be read. */
struct op_stack_block {
	struct op_stack_block *next;
	uint32_t size;
	uint32_t nr_stacks;
	/* That those would take in a table. */
	uint32_t nr_words;
	uint8_t bytes[];
};

/* Zeroed, it is at the start of a block. */
struct op_stack_reader {
	uint64_t keys[OP_MAX_FRAMES];
	union op_stack_buffer buffer;
};

/* The next stack, numbered as it was written and good until the next call; NULL if @in is bad. */
const struct op_stack *op_unpack_stack(struct op_stack_reader *reader, struct op_input *in);

/* The table's unpacked stacks, sorted unless @in_order, for the caller to free. */
struct op_stack_block *op_make_stack_blocks(const struct op_stack_table *table, bool in_order);
void op_free_stack_blocks(struct op_stack_block *first);

/* Moves every stack among the packed ones, where equal stacks are joined. No word then stands. */
void op_stacks_pack(struct op_stack_table *table);

/* For whoever fills a table, after each stack. */
static inline void op_stacks_keep_limit(struct op_stack_table *table)
{
	if (table->limit && op_unpacked_bytes(table) > table->limit)
		op_stacks_pack(table);
}

struct op_stack_cursor {
	const struct op_stack_table *table;
	size_t word;
	const struct op_stack_block *next_block;
	struct op_input in;
	struct op_stack_reader reader;
};

const struct op_stack *op_next_packed_stack(struct op_stack_cursor *cursor);

static inline const struct op_stack *op_next_stack(struct op_stack_cursor *cursor)
{
	const struct op_stack *stack = op_stack_at(cursor->table, cursor->word);

	if (!stack)
		return op_next_packed_stack(cursor);
	cursor->word += op_stack_words(stack);
	return stack;
}

/* As op_for_each_stack(), and then through the packed stacks, which may equal earlier ones. */
#define op_for_every_stack(stack, from)                                                 \
	for (struct op_stack_cursor cursor_ = { (from), .next_block = (from)->packed }; \
	     cursor_.table; cursor_.table = NULL)                                       \
		for (const struct op_stack *stack = op_next_stack(&cursor_); stack;     \
		     stack = op_next_stack(&cursor_))

#endif
