// SPDX-License-Identifier: GPL-2.0
#include "base/ranges.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

static bool take_number(const char **text, int *number)
{
	unsigned long value;
	char *rest;

	if (!isdigit((unsigned char)**text))
		return false;
	value = strtoul(*text, &rest, 0);
	*text = rest;
	*number = value;
	return value <= INT_MAX;
}

static bool take_range(const char **text, int *first, int *last)
{
	if (!take_number(text, first))
		return false;
	*last = *first;
	if (**text != '-')
		return true;
	++*text;
	return take_number(text, last) && *first <= *last;
}

int op_ranges_highest(const char *ranges)
{
	int first, last, highest = -1;

	do {
		if (!take_range(&ranges, &first, &last))
			return -1;
		if (last > highest)
			highest = last;
	} while (*ranges++ == ',');
	return ranges[-1] ? -1 : highest;
}

bool op_ranges_have(const char *ranges, int number)
{
	int first, last;

	while (take_range(&ranges, &first, &last)) {
		if (number >= first && number <= last)
			return true;
		ranges += *ranges == ',';
	}
	return false;
}
