// SPDX-License-Identifier: GPL-2.0
/* Chooses among the call-graph reports. */
#include "report/layout.h"

void op_print_graph(const struct op_profile *profile, const struct op_graph_options *options,
		    FILE *out)
{
	struct op_layout layout;

	op_layout_init(&layout, profile, options, out);
	if (options->view == OP_VIEW_TREE_CALLERS_FIRST ||
	    options->view == OP_VIEW_TREE_CALLEES_FIRST)
		op_print_tree(&layout);
	else if (options->view == OP_VIEW_LINES)
		op_print_lines(&layout);
	else
		op_print_blocks(&layout);
	op_columns_free(&layout.columns);
}
