// SPDX-License-Identifier: GPL-2.0
/* opunwind reads whatever any user runs. The input is an ELF file, and also a stack to unwind. */
#include <stdlib.h>
#include <string.h>

#include "driver/stream.h"
#include "unwind/copy.h"

#define FIRST_OFFSET 0x100
#define NR_OFFSETS 0x180
#define STACK_SIZE 512

static struct op_stack_copy *make_copy(const uint8_t *data, enum op_abi abi)
{
	struct op_stack_copy *copy =
		op_calloc(1, sizeof(*copy) + STACK_SIZE + sizeof(struct op_copy_mapping));

	*copy = (struct op_stack_copy){ .size = STACK_SIZE, .nr_mappings = 1, .abi = abi };
	memcpy(op_copy_bytes(copy), data, STACK_SIZE);
	op_copy_mappings(copy)->end = UINT64_MAX;
	return copy;
}

static void unwind_from(struct op_code *code, const struct op_stack_copy *copy, uint64_t offset)
{
	static const struct op_setup_record setup = { .user_address_mask = UINT32_MAX };
	const struct op_site *site = op_code_site(code, offset, offset % 2 ? OP_SITE_IN_CALL : 0);
	struct op_cursor cursor;

	op_cursor_start(&cursor, &setup, copy);
	for (int i = 0; i < OP_MAX_FRAMES && op_cursor_step(&cursor, site); i++)
		site = op_code_site(code, cursor.offset, cursor.flags);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct op_search search = { .root = "/nonexistent" };
	struct op_image image = { .facts.kind = OP_IMAGE_VDSO, .name = "", .contents_size = size };
	struct op_code code;

	if (size < STACK_SIZE)
		return 0;
	image.contents = memcpy(op_calloc(size, 1), data, size);
	op_code_init(&code, op_binary_new(&image, &search));
	op_code_keeps_records(&code);
	if (code.isa) {
		struct op_stack_copy *copy = make_copy(data + size - STACK_SIZE, code.isa->abi);

		for (uint64_t i = 0; i < NR_OFFSETS; i++)
			unwind_from(&code, copy, FIRST_OFFSET + i);
		free(copy);
	}
	op_code_free(&code);
	op_binary_free(code.binary);
	free(image.contents);
	return 0;
}
