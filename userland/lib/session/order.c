// SPDX-License-Identifier: GPL-2.0
/* Sorts by one level at a time, which costs a fraction of comparing whole stacks. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "session/order.h"

/* Below this, insertion is quicker than counting. */
#define SHORT_RUN 48
#define NR_PROBES 16
#define CONTEXT_LEVEL (-1)

struct entry {
	uint64_t key;
	uint32_t word;
} __attribute__((packed, aligned(4)));

static void insertion_sort(struct entry *entries, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct entry entry = entries[i];
		size_t at = i;

		for (; at && entries[at - 1].key > entry.key; at--)
			entries[at] = entries[at - 1];
		entries[at] = entry;
	}
}

/* By its place in memory, as shifting 64 bits is slow on a 32-bit machine. */
static inline uint8_t key_byte(const struct entry *entry, size_t byte)
{
	return ((const uint8_t *)entry)[BYTE_ORDER == LITTLE_ENDIAN ? byte : 7 - byte];
}

/* A byte at a time from the lowest, passing over those in which no keys differ. */
static void radix_sort(struct entry *entries, struct entry *spare, size_t count, uint64_t varying)
{
	struct entry *from = entries, *to = spare, *swap;
	static uint32_t starts[256];

	for (size_t byte = 0; varying; byte++, varying >>= 8) {
		if (!(varying & 0xff))
			continue;
		memset(starts, 0, sizeof(starts));
		for (const struct entry *entry = from; entry != from + count; entry++)
			starts[key_byte(entry, byte)]++;
		for (uint32_t value = 0, total = 0; value < 256; value++) {
			total += starts[value];
			starts[value] = total - starts[value];
		}
		for (const struct entry *entry = from; entry != from + count; entry++)
			to[starts[key_byte(entry, byte)]++] = *entry;
		swap = from, from = to, to = swap;
	}
	if (from != entries)
		memcpy(entries, from, count * sizeof(*entries));
}

/* Callers take few values, and it is then quicker to split around one of them. */
static void sort_keys(struct entry *entries, struct entry *spare, size_t count, uint64_t varying)
{
	size_t less = 0, more = count, equal = 0;
	uint64_t key;

	if (count < SHORT_RUN) {
		insertion_sort(entries, count);
		return;
	}
	key = entries[count / 2].key;
	for (size_t i = 0; i < count; i += count / NR_PROBES)
		equal += entries[i].key == key;
	if (equal < 3) {
		radix_sort(entries, spare, count, varying);
		return;
	}
	for (size_t i = 0; i < more;) {
		struct entry entry = entries[i];

		if (entry.key > key) {
			entries[i] = entries[--more];
			entries[more] = entry;
		} else if (entry.key < key) {
			entries[i++] = entries[less];
			entries[less++] = entry;
		} else {
			i++;
		}
	}
	/* The probes may have been unlucky, or misled, and the depth must stay bounded. */
	if ((more - less) * NR_PROBES < count) {
		radix_sort(entries, spare, count, varying);
		return;
	}
	sort_keys(entries, spare, less, varying);
	sort_keys(entries + more, spare, count - more, varying);
}

/* Past its last frame, a stack is known by its shape, which the top bit sets apart. */
static inline uint64_t sort_key(const struct op_stack *stack, int level)
{
	if (level == CONTEXT_LEVEL)
		return stack->context;
	return level < stack->nr_frames ? key_at_level(stack, level) : ~shape_of(stack);
}

int op_compare_stacks(const struct op_stack *a, const struct op_stack *b)
{
	for (int level = CONTEXT_LEVEL; level <= a->nr_frames; level++) {
		uint64_t key_a = sort_key(a, level), key_b = sort_key(b, level);

		if (key_a != key_b)
			return key_a < key_b ? -1 : 1;
	}
	return 0;
}

static void sort_level(const struct op_stack_table *table, struct entry *entries,
		       struct entry *spare, size_t count, int level)
{
	uint64_t varying = 0;

	/* Stacks that have come this far together mostly go on so. */
	for (; !varying; level++) {
		if (level > OP_MAX_FRAMES)
			return;
		for (size_t i = 0; i < count; i++) {
			entries[i].key =
				sort_key((const void *)(table->words + entries[i].word), level);
			varying |= entries[i].key ^ entries[0].key;
		}
	}
	sort_keys(entries, spare, count, varying);
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count && entries[end].key == entries[first].key;)
			end++;
		if (end - first > 1)
			sort_level(table, entries + first, spare, end - first, level);
	}
}

uint32_t *op_order_stacks(const struct op_stack_table *table)
{
	struct entry *entries = op_realloc(NULL, table->nr_stacks, sizeof(*entries));
	struct entry *spare = op_realloc(NULL, table->nr_stacks, sizeof(*spare));
	uint32_t *order;
	size_t count = 0;

	op_for_each_stack(stack, table)
		entries[count++].word = (const uint64_t *)stack - table->words;
	sort_level(table, entries, spare, count, CONTEXT_LEVEL);
	order = op_realloc(spare, count, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i] = entries[i].word;
	free(entries);
	return order;
}
