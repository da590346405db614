/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of this folder share. */
#ifndef OP_BOUNDS_INTERNAL_H
#define OP_BOUNDS_INTERNAL_H

#include "symbols/binary.h"
#include "unwind/machines.h"

/* What is known of each address in a stretch of code. */
enum op_mark {
	OP_MARK_START = 1,
	/* A table or a symbol has settled which function this is in. */
	OP_MARK_SETTLED = 2,
	OP_MARK_THUMB = 4,
	/* The rest are for a sweep's own use. */
	OP_MARK_DATA = 8,
	OP_MARK_CALLED = 16,
	/* Control cannot fall through to here, or only if a call returns. */
	OP_MARK_AFTER_END = 32,
	OP_MARK_AFTER_CALL = 64,
	OP_MARK_PROLOGUE = 128,
};

struct op_section {
	const struct op_machine *machine;
	const uint8_t *bytes;
	uint64_t address;
	size_t size;
	/* One for each byte. */
	uint8_t *marks;
};

static inline void op_mark(const struct op_section *section, uint64_t address, uint8_t marks)
{
	if (address - section->address < section->size)
		section->marks[address - section->address] |= marks;
}

struct op_extents {
	struct op_symbol *items;
	size_t count;
};

/* tables.c. Appends the functions that .eh_frame describes, in no order. */
void op_list_frames(struct op_binary *binary, struct op_extents *frames);
void op_mark_exidx_starts(struct op_binary *binary, const struct op_section *section);

/* arm.c, x86.c. Mark the starts of functions wherever that is not settled. */
void op_sweep_arm(const struct op_section *section);
void op_sweep_x86(const struct op_section *section);

/* arm_data.c. Marks the constants that the 32-bit Arm instruction at offset @at loads. */
void op_mark_literals(const struct op_section *section, size_t at, bool thumb);
/* If it is followed by a switch's table, marks that. Gives the furthest case's offset, or 0. */
size_t op_mark_switch_table(const struct op_section *section, size_t at, bool thumb);

#endif
