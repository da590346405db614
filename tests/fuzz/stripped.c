// SPDX-License-Identifier: GPL-2.0
/* The input is an ELF file, in which functions are sought without symbols, and in Go's table. */
#include <stdlib.h>
#include <string.h>

#include "bounds/bounds.h"

#define FIRST_OFFSET 0x100
#define LAST_OFFSET 0x400

static void look_at(struct op_binary *binary, struct op_bounds *bounds, uint64_t address)
{
	const struct op_symbol *found =
		op_binary_symbol(binary, address) ?: op_bounds_find(bounds, address);
	struct op_go_frame frame;
	struct op_line line;

	if (found && (address - found->address >= found->size || !strlen(found->name)))
		abort();
	op_binary_go_frame(binary, address, &frame);
	op_binary_line(binary, address, &line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct op_search search = { .root = "/nonexistent" };
	struct op_image image = { .facts.kind = OP_IMAGE_VDSO, .name = "", .contents_size = size };
	struct op_binary *binary;
	struct op_bounds *bounds;
	uint64_t address;

	image.contents = memcpy(op_calloc(size + 1, 1), data, size);
	binary = op_binary_new(&image, &search);
	bounds = op_bounds_new(binary);
	for (uint64_t offset = FIRST_OFFSET; offset < LAST_OFFSET; offset += 7) {
		if (op_binary_address(binary, offset, &address))
			look_at(binary, bounds, address);
	}
	op_bounds_free(bounds);
	op_binary_free(binary);
	free(image.contents);
	return 0;
}
