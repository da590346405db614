// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/base.h"

/* Not through op_die(), which allocates. */
static void *or_exit(void *memory)
{
	if (memory)
		return memory;
	fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
	exit(1);
}

void *op_calloc(size_t count, size_t size)
{
	return or_exit(calloc(count ? count : 1, size ? size : 1));
}

void *op_realloc(void *old, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes))
		return or_exit(NULL);
	return or_exit(realloc(old, bytes ? bytes : 1));
}

char *op_strdup(const char *text)
{
	return or_exit(strdup(text));
}

char *op_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return or_exit(text);
}

void *op_grow(void *array, size_t count, size_t size)
{
	/* The capacity is never stored: it is the power of two that holds count. */
	if (!(count & (count - 1)))
		array = op_realloc(array, count ? count * 2 : 1, size);
	memset((char *)array + count * size, 0, size);
	return array;
}
