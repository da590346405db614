/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPREPORT_H
#define OPREPORT_H

#include "export/export.h"
#include "report/callgraph.h"
#include "report/table.h"

#define NR_ORDERS (OP_ORDER_ADDRESS + 1)

struct settings {
	struct op_options options;
	/* Its reverse, accumulated and global_percent hold for every report. */
	struct op_graph_options graph;
	/* Each order once, the deciding one first. */
	enum op_graph_order orders[NR_ORDERS];
	size_t nr_orders;
	enum op_export_format format;
	const char *output;
	double watch_seconds;
	uint64_t iterations;
	bool symbols;
	bool details;
	bool inclusive;
	bool sorts_by_line;
	bool graphs;
	bool exports;
	bool lines;
	bool xml;
	bool metrics;
	/* The summary is by task, not by image. */
	bool tasks;
	bool waits;
	bool marks;
	/* The summary is by period or label. */
	bool periods;
	/* --timeline's rows; 0 for any other report. */
	uint64_t slices;
	/* --diff. The classic comparison has only options.request.is_diff. */
	bool compares_costs;
	enum op_diff_view diff_view;
	bool has_limit;
	double fail_above;
};

/* A function, or a whole image, as one application's. */
struct row {
	const struct op_profile *profile;
	uint32_t owner;
	uint32_t object;
	/* OP_NOT_FOUND in the row of an image. */
	uint32_t function;
	/* These have one count for each group. */
	uint64_t *counts;
	uint64_t *inclusive;
	/* In a comparison: the same function in the old profile, or this row if it is gone. */
	const struct row *old;
};

/* It must not be moved. */
struct rows {
	struct row *items;
	size_t count;
	struct op_columns columns;
	struct op_aggregate sums;
};

enum row_kind {
	ROWS_OF_APPLICATIONS,
	ROWS_OF_IMAGES,
	ROWS_OF_FUNCTIONS,
	/* Callers get rows too. */
	ROWS_OF_STACKS,
};

/* options.c */
void parse_settings(struct settings *settings, int argc, char **argv);

/* rows.c */
void collect_rows(struct rows *rows, const struct op_profile *profile, enum row_kind kind);
struct row *row_of(const struct rows *rows, const struct op_profile *profile,
		   const struct op_trace *trace);
void free_rows(struct rows *rows);
uint64_t row_address(const struct row *row);
/* A new array of the rows' addresses. */
struct row **list_rows(const struct rows *rows);
void sort_rows(struct row **list, size_t count, const struct settings *settings);
bool has_one_owner(const struct rows *rows);
/* Sets the old member of rows that both have, and of old rows that are gone. */
void pair_rows(struct rows *new, struct rows *old);

void print_summary(FILE *out, const struct op_profile *profile, const struct settings *settings);
/* @old is NULL unless two profiles are compared. */
void print_symbols(FILE *out, const struct op_profile *profile, const struct op_profile *old,
		   const struct settings *settings);
/* Returns the exit status. */
int compare_costs(const struct op_profile *old, const struct op_profile *new,
		  const struct settings *settings);
void watch(struct settings *settings);

#endif
