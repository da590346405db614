// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/base.h"

/* The length of the character at @text if a terminal would only print it, or 0. */
static size_t printable_length(const uint8_t *text)
{
	static const uint32_t smallest[] = { 0, 0, 0xa0, 0x800, 0x10000 };
	size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
	uint32_t code = text[0] & (0x7f >> length);

	if (text[0] < 0x80)
		return text[0] >= ' ' && text[0] != 0x7f;
	if (text[0] < 0xc0 || text[0] > 0xf4)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	/* Line separators, and marks that reorder the text around them. */
	if ((code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069))
		return 0;
	return length;
}

char *op_printable(const char *text)
{
	const uint8_t *from = (const uint8_t *)text;
	char *copy = op_calloc(strlen(text) + 1, 4);
	char *to = copy;

	while (*from) {
		size_t length = printable_length(from);

		if (length) {
			to = mempcpy(to, from, length);
			from += length;
		} else {
			to += sprintf(to, "\\x%02x", *from++);
		}
	}
	return op_realloc(copy, to - copy + 1, 1);
}

char *op_escape(const char *text, const char *separators)
{
	char *printable = op_printable(text), *escaped, *to;

	if (!strpbrk(printable, separators))
		return printable;
	to = escaped = op_calloc(strlen(printable) + 1, 4);
	for (const char *from = printable; *from; from++) {
		if (strchr(separators, *from))
			to += sprintf(to, "\\x%02x", *from);
		else
			*to++ = *from;
	}
	free(printable);
	return escaped;
}

OP_PRINTF(2, 0) static void print_line(const char *prefix, const char *format, va_list arguments)
{
	char line[8192];
	char *printable;

	vsnprintf(line, sizeof(line), format, arguments);
	printable = op_printable(line);
	fprintf(stderr, "%s%s%s\n", prefix, *prefix ? ": " : "", printable);
	free(printable);
}

void op_warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line("warning", format, arguments);
	va_end(arguments);
}

void op_die(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line(program_invocation_short_name, format, arguments);
	va_end(arguments);
	exit(1);
}

void op_refuse(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line("", format, arguments);
	va_end(arguments);
	exit(1);
}

int op_fail(struct op_error *error, const char *format, ...)
{
	int cause = errno;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error->text, sizeof(error->text), format, arguments);
	va_end(arguments);
	errno = cause;
	return -1;
}

void op_print_version(void)
{
	printf("%s: oprofile %s\n", program_invocation_short_name, OP_VERSION);
}
