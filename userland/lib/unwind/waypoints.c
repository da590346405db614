// SPDX-License-Identifier: GPL-2.0
#include "unwind/waypoints.h"

#include <stdlib.h>

/* The large table is a sixth of opunwind's memory on a small board, so it has to be earned. */
#define SMALL_BITS 9
#define LARGE_BITS 12
#define ADDITIONS_TO_GROW 1024

/* One table for every file, so that their number does not matter. */
static struct {
	struct op_waypoint *slots;
	unsigned int bits;
	unsigned int nr_additions;
} table;

static struct op_waypoint *slot_of(uint32_t text, uint32_t address)
{
	return &table.slots[(address + text) * 2654435761U >> (32 - table.bits)];
}

const struct op_waypoint *op_find_waypoint(const struct op_text *text, uint64_t address)
{
	const struct op_waypoint *slot;

	if (!text->number || !table.slots)
		return NULL;
	slot = slot_of(text->number, address);
	return slot->text == text->number && slot->address == address ? slot : NULL;
}

void op_forget_waypoints(void)
{
	free(table.slots);
	table.slots = NULL;
	table.nr_additions = 0;
}

static void resize_table(unsigned int bits)
{
	struct op_waypoint *old = table.slots;
	size_t nr_old = old ? 1U << table.bits : 0;

	table.slots = op_calloc(1U << bits, sizeof(*table.slots));
	table.bits = bits;
	for (size_t i = 0; i < nr_old; i++) {
		if (old[i].text)
			*slot_of(old[i].text, old[i].address) = old[i];
	}
	free(old);
}

void op_add_waypoint(struct op_text *text, uint64_t address, unsigned int nr_calls,
		     const struct op_rule *rule)
{
	static uint32_t nr_texts;

	if (address > UINT32_MAX)
		return;
	if (!text->number)
		text->number = ++nr_texts;
	if (!table.slots)
		resize_table(SMALL_BITS);
	else if (table.bits == SMALL_BITS && ++table.nr_additions == ADDITIONS_TO_GROW)
		resize_table(LARGE_BITS);
	*slot_of(text->number, address) = (struct op_waypoint){
		.text = text->number,
		.address = address,
		.nr_calls = nr_calls,
		.cfa = rule->cfa,
		.return_address = rule->return_address,
		.kept = { rule->kept[0], rule->kept[1] },
	};
}
