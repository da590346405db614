// SPDX-License-Identifier: GPL-2.0
/* Decodes what the module copied from a code object: its texts, and its table of lines. */
#include <string.h>

#include "python/python.h"

#define NO_LINE 0
#define INSTRUCTION_BYTES 2

struct table {
	const uint8_t *at;
	const uint8_t *end;
};

/* 3.9: pairs of steps, in bytes and in lines, to the start of each line. */
static int64_t line_by_starts(struct table table, int64_t line, int64_t position, bool is_whole)
{
	for (; table.end - table.at >= 2; table.at += 2) {
		position -= table.at[0];
		if (position < 0)
			return line;
		line += (int8_t)table.at[1];
	}
	return is_whole ? line : NO_LINE;
}

/* 3.10: pairs of a range's length and its step in lines, which is -128 for none. */
static int64_t line_by_ranges(struct table table, int64_t line, int64_t position)
{
	for (; table.end - table.at >= 2; table.at += 2) {
		int step = (int8_t)table.at[1];

		line += step == INT8_MIN ? 0 : step;
		position -= table.at[0];
		if (position < 0)
			return step == INT8_MIN ? NO_LINE : line;
	}
	return NO_LINE;
}

/* Six bits to a byte from the lowest, with bit 6 set if more follow. The sign is the lowest of all. */
static int64_t signed_number(struct table table)
{
	uint64_t value = 0;

	for (int shift = 0; table.at < table.end && shift < 36; shift += 6) {
		value |= (uint64_t)(*table.at & 63) << shift;
		if (!(*table.at++ & 64))
			break;
	}
	return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* From 3.11, only an entry's first byte has its top bit set. That holds a form and a length. */
static int64_t line_by_locations(struct table table, int64_t line, int32_t position)
{
	enum {
		NEXT_LINES = 10,
		NO_COLUMNS = 13,
		LONG_FORM,
		NO_LOCATION
	};

	while (table.at < table.end) {
		unsigned int first = *table.at++, form;

		if (!(first & 0x80))
			continue;
		form = first >> 3 & 15;
		if (form == NO_COLUMNS || form == LONG_FORM)
			line += signed_number(table);
		else if (form > NEXT_LINES && form < NO_COLUMNS)
			line += form - NEXT_LINES;
		position -= ((first & 7) + 1) * INSTRUCTION_BYTES;
		if (position < 0)
			return form == NO_LOCATION ? NO_LINE : line;
	}
	return NO_LINE;
}

unsigned int op_python_line(const struct op_code_record *code, int32_t position)
{
	const uint8_t *bytes = code->bytes + code->name_size + code->file_size;
	struct table table = { bytes, bytes + code->lines_size };
	int64_t line = code->first_line;

	/* Below 0, the frame has yet to run its first instruction. */
	if (position >= 0 && code->dialect == 9)
		line = line_by_starts(table, line, position, code->head.size < OP_MAX_CODE_RECORD);
	else if (position >= 0 && code->dialect == 10)
		line = line_by_ranges(table, line, (int64_t)position * INSTRUCTION_BYTES);
	else if (position >= 0)
		line = line_by_locations(table, line, position);
	return line > 0 && line < (int64_t)OP_SCRIPT_LINES ? line : NO_LINE;
}

static char *put_character(char *to, uint32_t character)
{
	int more = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;

	/* How Python holds a file name's bytes that are not UTF-8. */
	if (character - 0xdc80 < 0x80 || (character && character < 0x80)) {
		*to++ = character;
	} else if (!character || character > 0x10ffff) {
		*to++ = '?';
	} else {
		*to++ = (0xff80 >> more & 0xff) | character >> 6 * more;
		while (more--)
			*to++ = 0x80 | (character >> 6 * more & 0x3f);
	}
	return to;
}

/* Characters are numbers in our own byte order, as the interpreter ran on this machine. */
char *op_python_text(const uint8_t *bytes, size_t size, size_t width)
{
	char *text = op_calloc(2 * size + 1, 1), *to = text;

	for (size_t at = 0; width && width <= sizeof(uint32_t) && at + width <= size; at += width) {
		uint32_t character = 0;

		for (size_t i = 0; i < width; i++) {
			size_t byte = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? i : width - 1 - i;

			character = character << 8 | bytes[at + byte];
		}
		to = put_character(to, character);
	}
	return text;
}

char *op_python_name(const struct op_code_record *code)
{
	return op_python_text(code->bytes, code->name_size, code->name_width);
}

char *op_python_file(const struct op_code_record *code)
{
	return op_python_text(code->bytes + code->name_size, code->file_size, code->file_width);
}

bool op_is_python_library(const char *path)
{
	return *path == '<' || strstr(path, "/lib/python3") || strstr(path, "/lib64/python3");
}
