// SPDX-License-Identifier: GPL-2.0
/* The daemon looks for CPython in whatever any user runs, and reports look there for built-ins. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "python/python.h"
#include "symbols/binary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct op_search search = { .root = "/nonexistent" };
	struct op_image image = { .facts.kind = OP_IMAGE_VDSO, .name = "", .contents_size = size };
	int fd = memfd_create("input", 0);
	struct op_binary *binary;

	if (fd < 0 || op_write_all(fd, data, size))
		abort();
	op_recognise_python(fd);
	close(fd);

	image.contents = memcpy(op_calloc(size + 1, 1), data, size);
	binary = op_binary_new(&image, &search);
	for (uint64_t address = 0x100; address < 0x400; address += 4)
		op_binary_python_method(binary, address);
	op_binary_free(binary);
	free(image.contents);
	return 0;
}
