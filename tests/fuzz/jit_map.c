// SPDX-License-Identifier: GPL-2.0
/* Any map gives symbols that are in order, apart, and no more than the sampled addresses. */
#include <stdlib.h>
#include <string.h>

#include "userland/oprofiled/jit_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint64_t sampled[] = { 0, 1, 0x10, 0x1000, 0x1010, 0xffffffff };
	struct op_image image = { .facts.base = 0x7f00000000 };
	FILE *map = size ? fmemopen((void *)data, size, "r") : NULL;
	uint64_t end = 0;

	if (!map)
		return 0;
	read_jit_map(map, &image, sampled, ARRAY_SIZE(sampled));
	if (image.nr_symbols > ARRAY_SIZE(sampled))
		abort();
	for (size_t i = 0; i < image.nr_symbols; i++) {
		if (image.symbols[i].offset < end || strlen(image.symbols[i].name) >= MAX_JIT_LINE)
			abort();
		end = image.symbols[i].offset + image.symbols[i].size;
	}
	op_image_free(&image);
	fclose(map);
	return 0;
}
