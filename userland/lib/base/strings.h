/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of distinct strings. */
#ifndef OP_STRINGS_H
#define OP_STRINGS_H

#include "base/base.h"
#include "base/index.h"

/* Distinct strings, numbered in order of arrival. A zeroed one is empty. */
struct op_strings {
	char **items;
	size_t count;
	struct op_index index;
};

/* Returns the number of @text, adding a copy if it is new. */
uint32_t op_strings_add(struct op_strings *strings, const char *text);
/* OP_NOT_FOUND if it is not there. */
uint32_t op_strings_find(const struct op_strings *strings, const char *text);
/* Adds a new string, and frees it. */
uint32_t op_strings_take(struct op_strings *strings, char *text);
void op_strings_free(struct op_strings *strings);

#endif
