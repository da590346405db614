// SPDX-License-Identifier: GPL-2.0
/* Any user may have written a map, so its size, its lines and its names are all bounded. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "jit_map.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Bounds the names that overlapping entries can pile on one address. */
#define SYMBOLS_PER_OFFSET 8

/* The rest of a longer line is dropped. Returns the number of bytes read. */
static size_t read_line(FILE *map, char line[MAX_JIT_LINE], size_t most)
{
	size_t length = 0, taken = 0;
	int byte;

	while (taken < most && (byte = getc_unlocked(map)) != EOF) {
		taken++;
		if (byte == '\n')
			break;
		if (length < MAX_JIT_LINE - 1)
			line[length++] = byte;
	}
	while (length && isspace((unsigned char)line[length - 1]))
		length--;
	line[length] = '\0';
	return taken;
}

static bool take_hex(char **at, uint64_t *value)
{
	*at += strspn(*at, " \t");
	if (!isxdigit((unsigned char)**at))
		return false;
	*value = strtoull(*at, at, 16);
	return **at == ' ' || **at == '\t';
}

static bool covers_any(const uint64_t *offsets, size_t count, uint64_t start, uint64_t size)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (offsets[middle] < start)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count && offsets[low] - start < size;
}

void read_jit_map(FILE *map, struct op_image *image, const uint64_t *offsets, size_t nr_offsets)
{
	size_t left = MAX_JIT_MAP_BYTES, taken;
	char line[MAX_JIT_LINE];

	for (; (taken = read_line(map, line, left)); left -= taken) {
		char *at = line + (strncmp(line, BYTE_ORDER_MARK, 3) ? 0 : 3);
		uint64_t start, size;

		if (!take_hex(&at, &start) || !take_hex(&at, &size))
			continue;
		start -= image->facts.base;
		if (!covers_any(offsets, nr_offsets, start, size))
			continue;
		op_image_add_symbol(image, start, size, at + strspn(at, " \t"));
		if (image->nr_symbols > SYMBOLS_PER_OFFSET * nr_offsets)
			op_image_sort_symbols(image);
	}
	op_image_sort_symbols(image);
}
