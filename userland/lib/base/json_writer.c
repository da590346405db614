// SPDX-License-Identifier: GPL-2.0
#include "base/json_writer.h"

#include <inttypes.h>
#include <stdlib.h>

/* Down to this depth each value starts a line, so that grep and diff are of use. */
#define LINE_DEPTH 2

static void start_value(struct op_json *json, const char *key)
{
	if (json->needs_comma)
		putc(',', json->out);
	if (json->depth && json->depth <= LINE_DEPTH)
		fprintf(json->out, "\n%*s", json->depth, "");
	if (key)
		fprintf(json->out, "\"%s\":", key);
	json->needs_comma = true;
}

void op_json_open(struct op_json *json, const char *key, char bracket)
{
	start_value(json, key);
	putc(bracket, json->out);
	json->depth++;
	json->needs_comma = false;
}

void op_json_close(struct op_json *json, char bracket)
{
	putc(bracket, json->out);
	json->needs_comma = true;
	if (!--json->depth)
		putc('\n', json->out);
}

void op_json_text(struct op_json *json, const char *key, const char *text)
{
	char *printable;

	start_value(json, key);
	if (!text) {
		fputs("null", json->out);
		return;
	}
	printable = op_printable(text);
	putc('"', json->out);
	for (const char *at = printable; *at; at++) {
		if (*at == '"' || *at == '\\')
			putc('\\', json->out);
		if (*at == '<')
			fputs("\\u003c", json->out);
		else
			putc(*at, json->out);
	}
	putc('"', json->out);
	free(printable);
}

void op_json_number(struct op_json *json, const char *key, uint64_t number)
{
	start_value(json, key);
	fprintf(json->out, "%" PRIu64, number);
}

void op_json_real(struct op_json *json, const char *key, double number)
{
	start_value(json, key);
	fprintf(json->out, "%f", number);
}

void op_json_rounded(struct op_json *json, const char *key, double number)
{
	start_value(json, key);
	fprintf(json->out, "%.0f", number);
}

void op_json_numbers(struct op_json *json, const char *key, const uint64_t *numbers, size_t count)
{
	op_json_open(json, key, '[');
	for (size_t i = 0; i < count; i++)
		op_json_number(json, NULL, numbers[i]);
	op_json_close(json, ']');
}

void op_json_flag(struct op_json *json, const char *key, bool flag)
{
	start_value(json, key);
	fputs(flag ? "true" : "false", json->out);
}
