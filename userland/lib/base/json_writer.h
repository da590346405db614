/* SPDX-License-Identifier: GPL-2.0 */
/* JSON that is also safe inside an HTML script element. */
#ifndef OP_JSON_WRITER_H
#define OP_JSON_WRITER_H

#include "base/base.h"

/* Starts as { .out = stream }. Each @key is NULL for an element of an array. */
struct op_json {
	FILE *out;
	unsigned int depth;
	bool needs_comma;
};

/* @bracket is one of "{[", or of "}]". */
void op_json_open(struct op_json *json, const char *key, char bracket);
void op_json_close(struct op_json *json, char bracket);

/* Made printable; null for NULL. */
void op_json_text(struct op_json *json, const char *key, const char *text);
void op_json_number(struct op_json *json, const char *key, uint64_t number);
/* To six decimal places. @number is finite. */
void op_json_real(struct op_json *json, const char *key, double number);
/* Rounded to a whole number, of either sign. */
void op_json_rounded(struct op_json *json, const char *key, double number);
void op_json_numbers(struct op_json *json, const char *key, const uint64_t *numbers, size_t count);
void op_json_flag(struct op_json *json, const char *key, bool flag);

#endif
