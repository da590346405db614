// SPDX-License-Identifier: GPL-2.0
/*
 * x86 code nearly always has unwind tables, so there is no decoder for it here. Where it has
 * none, a function is what is called, or opens with a prologue, straight after another's end.
 */
#include <string.h>

#include "bounds/internal.h"

#define CALL 0xe8
#define CALL_SIZE 5

/* ret, int3 or a nop, of which the long ones end in 0; or a jump. */
static bool follows_end(const uint8_t *bytes, size_t at)
{
	return at >= CALL_SIZE && (memchr("\xc3\xcc\x90\x00", bytes[at - 1], 4) ||
				   bytes[at - 2] == 0xeb || bytes[at - 5] == 0xe9);
}

static bool is_prologue(const uint8_t *bytes)
{
	return !memcmp(bytes, "\x55\x48\x89\xe5", 4) || !memcmp(bytes, "\x55\x89\xe5", 3) ||
	       !memcmp(bytes, "\xf3\x0f\x1e", 3);
}

void op_sweep_x86(const struct op_section *section)
{
	const uint8_t *bytes = section->bytes;

	for (size_t at = 0; at + CALL_SIZE <= section->size; at++) {
		/* Other bytes that look like a call seldom point into the section. */
		size_t target = at + CALL_SIZE + (int32_t)op_word_at(bytes + at + 1);

		if (bytes[at] == CALL && target < section->size && target != at + CALL_SIZE &&
		    follows_end(bytes, target))
			section->marks[target] |= OP_MARK_START;
		if (!((section->address + at) % 16) && is_prologue(bytes + at) &&
		    follows_end(bytes, at))
			section->marks[at] |= OP_MARK_START;
	}
}
