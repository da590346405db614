// SPDX-License-Identifier: GPL-2.0
/*
 * step FILE <COMMANDS: unwinds single x86-64 frames of FILE, as opunwind does. A command is a
 * file offset in hex, for which it prints the caller's frame address, or "!" and a shell command.
 * The stack is at 0x1000, its word N holds 0x1100 + 8 * N, and r9 is 3.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/stream.h"
#include "open-binary.h"
#include "unwind/copy.h"

#define STACK 0x1000
#define NR_WORDS 64
#define RSP 7

static struct op_stack_copy *make_copy(void)
{
	struct op_stack_copy *copy =
		op_calloc(1, sizeof(*copy) + 8 * NR_WORDS + sizeof(struct op_copy_mapping));

	*copy = (struct op_stack_copy){ .regs = { [RSP] = STACK, [9] = 3 },
					.address = STACK,
					.size = 8 * NR_WORDS,
					.nr_mappings = 1,
					.abi = OP_ABI_X86_64 };
	for (size_t i = 0; i < NR_WORDS; i++)
		((uint64_t *)op_copy_bytes(copy))[i] = htole64(STACK + 0x100 + 8 * i);
	op_copy_mappings(copy)->end = UINT64_MAX;
	return copy;
}

int main(int argc, char **argv)
{
	static const struct op_setup_record setup;
	static const struct op_search search;
	const struct op_stack_copy *copy = make_copy();
	struct op_cursor cursor;
	struct op_code code;
	char line[4096];

	op_code_init(&code, open_binary(argv[argc - 1], &search));
	while (fgets(line, sizeof(line), stdin)) {
		if (*line == '!') {
			if (system(line + 1))
				return 1;
			continue;
		}
		op_cursor_start(&cursor, &setup, copy);
		if (op_cursor_step(&cursor, op_code_site(&code, strtoull(line, NULL, 16), 0)))
			printf("%" PRIx64 "\n", cursor.registers[RSP]);
		else
			puts(cursor.end == OP_END_NO_FILE ? "no-file" : "cut");
	}
	return 0;
}
