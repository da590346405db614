// SPDX-License-Identifier: GPL-2.0
/* What a binary knows without reading a file. */
#include <stdarg.h>

#include "symbols/internal.h"

struct op_binary *op_binary_new(const struct op_image *image, const struct op_search *search)
{
	struct op_binary *binary = op_calloc(1, sizeof(*binary));

	binary->image = *image;
	binary->image.name = op_strdup(image->name);
	binary->search = search;
	binary->state = OP_BINARY_NO_FILE;
	return binary;
}

void op_binary_complain(struct op_binary *binary, const char *format, ...)
{
	va_list arguments;

	if (binary->problem)
		return;
	va_start(arguments, format);
	if (vasprintf(&binary->problem, format, arguments) < 0)
		op_die("out of memory");
	va_end(arguments);
}

const struct op_image *op_binary_image(const struct op_binary *binary)
{
	return &binary->image;
}

const char *op_binary_problem(const struct op_binary *binary)
{
	return binary->problem;
}

const char *op_binary_changed_path(const struct op_binary *binary)
{
	const struct op_file *files[] = { &binary->file, &binary->debug, &binary->shared_debug };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (op_file_has_changed(files[i]))
			return files[i]->path;
	}
	return NULL;
}
