// SPDX-License-Identifier: GPL-2.0
#include "unwind/arch/arm-common/waypoints.h"

#define WAYPOINT_BITS 12

/* One table for every file, so that their number does not matter. */
static struct op_waypoint waypoints[1 << WAYPOINT_BITS];

static struct op_waypoint *slot_of(const struct op_text *text, uint32_t address)
{
	return &waypoints[(address + text->number) * 2654435761U >> (32 - WAYPOINT_BITS)];
}

const struct op_waypoint *op_find_waypoint(const struct op_text *text, uint64_t address)
{
	const struct op_waypoint *slot = slot_of(text, address);

	return text->number && slot->text == text->number && slot->address == address ? slot : NULL;
}

void op_add_waypoint(struct op_text *text, uint64_t address, unsigned int nr_calls,
		     const struct op_rule *rule)
{
	static uint32_t nr_texts;

	if (address > UINT32_MAX)
		return;
	if (!text->number)
		text->number = ++nr_texts;
	*slot_of(text, address) = (struct op_waypoint){
		.text = text->number,
		.address = address,
		.nr_calls = nr_calls,
		.cfa = rule->cfa,
		.return_address = rule->return_address,
		.kept = { rule->kept[0], rule->kept[1] },
	};
}
