/* SPDX-License-Identifier: GPL-2.0 */
/* A stretch of code in which functions are sought, as bounds/ shows it to an instruction set. */
#ifndef OP_SECTION_H
#define OP_SECTION_H

#include "arch/isa.h"

/* What is known of each address. */
enum op_mark {
	OP_MARK_START = 1,
	/* A table or a symbol has settled which function this is in. */
	OP_MARK_SETTLED = 2,
	OP_MARK_COMPACT = 4,
	/* The rest are for a sweep's own use. */
	OP_MARK_DATA = 8,
	OP_MARK_CALLED = 16,
	/* Control cannot fall through to here, or only if a call returns. */
	OP_MARK_AFTER_END = 32,
	OP_MARK_AFTER_CALL = 64,
	OP_MARK_PROLOGUE = 128,
};

struct op_section {
	const struct op_isa *isa;
	struct op_binary *binary;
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

#endif
