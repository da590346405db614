/* SPDX-License-Identifier: GPL-2.0 */
/* What the call-graph reports share. */
#ifndef OP_LAYOUT_H
#define OP_LAYOUT_H

#include "profile/graph.h"
#include "report/callgraph.h"
#include "report/table.h"

struct op_layout {
	const struct op_profile *profile;
	const struct op_graph_options *options;
	struct op_columns columns;
	struct op_row row;
	bool shows_image;
	bool shows_application;
	bool wide_addresses;
};

/* The cells that follow the counts. */
struct op_row_names {
	/* OP_NOT_FOUND leaves the cells before the name empty. */
	uint32_t function;
	uint32_t owner;
	/* These stand in for the function's own, if the name is set. */
	const char *name;
	struct op_line line;
	const char *suffix;
	size_t indent;
};

/* The caller frees layout->columns. */
void op_layout_init(struct op_layout *layout, const struct op_profile *profile,
		    const struct op_graph_options *options, FILE *out);

/* A row is its address, then the report's own counts, then its names. */
void op_start_titles(struct op_layout *layout);
void op_finish_titles(struct op_layout *layout);
void op_start_row(struct op_layout *layout, uint32_t function);
void op_finish_row(struct op_layout *layout, const struct op_row_names *names);

/* Unless --no-header: the header, and titles for a count and its share, or for two of each. */
void op_print_titles(struct op_layout *layout, bool has_self);

/* A count, and its share of @total. */
void op_share_cells(struct op_layout *layout, uint64_t count, uint64_t total);

void op_print_blocks(struct op_layout *layout);
void op_print_tree(struct op_layout *layout);
void op_print_lines(struct op_layout *layout);

#endif
