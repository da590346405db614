/* SPDX-License-Identifier: GPL-2.0 */
/* The pieces of the classic text layouts. */
#ifndef OP_TABLE_H
#define OP_TABLE_H

#include "report/report.h"

#define OP_WIDTH_NUMBER 9
#define OP_WIDTH_LINE 28
#define OP_WIDTH_IMAGE 25

/* Short text by value, so that it can be made inside an argument list. */
struct op_figure {
	char text[32];
};

/* Seven wide. */
struct op_figure op_percent_text(double percent);
/* The same with a sign. */
struct op_figure op_change_text(double percent);

/* A row in the making: { .out = stream }. Padding is written only before another cell. */
struct op_row {
	FILE *out;
	size_t padding;
};

/* Left-aligned, with at least one space after it. @text is made printable. */
void op_cell(struct op_row *row, size_t width, const char *text);
void op_count_cell(struct op_row *row, size_t width, uint64_t count);
void op_percent_cell(struct op_row *row, size_t width, uint64_t count, uint64_t total);
void op_address_cell(struct op_row *row, uint64_t address, bool wide);
/* "file:line" or "(no location information)". */
void op_line_cell(struct op_row *row, struct op_line line, bool long_filenames);
void op_end_row(struct op_row *row);

/* Writes @prefix, and then @line made printable, and frees @line. */
void op_print_line(FILE *out, const char *prefix, char *line);

/* The "CPU:" and "Counted" lines and those of the groups, each after @prefix. */
void op_print_header(FILE *out, const struct op_profile *profile, const char *prefix);
/* For a table of one event: its "Counted" line, after the "CPU:" line if it is the first. */
void op_print_event_header(FILE *out, const struct op_profile *profile,
			   const struct op_event *event, bool is_first);

/* Standard output for NULL. Both die on failure, a full disk included. */
FILE *op_open_output(const char *path);
void op_close_output(FILE *out, const char *path);

#endif
