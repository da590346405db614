// SPDX-License-Identifier: GPL-2.0
/* Any bytes give a line, and texts that are no longer than their characters allow. */
#include <stdlib.h>
#include <string.h>

#include "python/python.h"

struct header {
	uint8_t dialect, name_width, file_width, name_length, file_length;
	int32_t position;
} __attribute__((packed));

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct header *header = (const void *)data;
	struct op_code_record record, *code;
	char *name, *file;

	if (size < sizeof(*header))
		return 0;
	size -= sizeof(*header);
	record = (struct op_code_record){ .dialect = header->dialect,
					  .first_line = ~header->position,
					  .name_width = 1 << header->name_width % 3,
					  .file_width = 1 << header->file_width % 3 };
	record.name_size = header->name_length * record.name_width;
	record.file_size = header->file_length * record.file_width;
	if ((size_t)record.name_size + record.file_size > size)
		return 0;
	record.lines_size = size - record.name_size - record.file_size;
	code = malloc(sizeof(*code) + size);
	if (!code)
		return 0;
	*code = record;
	memcpy(code->bytes, header + 1, size);
	op_python_line(code, header->position);
	name = op_python_name(code);
	file = op_python_file(code);
	if (strlen(name) > 4U * header->name_length + 16 ||
	    strlen(file) > 4U * header->file_length + 16)
		abort();
	free(name);
	free(file);
	free(code);
	return 0;
}
