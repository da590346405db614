/* SPDX-License-Identifier: GPL-2.0 */
/* The call-graph reports. Their profile must be loaded with OP_DETAIL_CALLERS. */
#ifndef OP_CALLGRAPH_H
#define OP_CALLGRAPH_H

#include "profile/profile.h"

enum op_graph_view {
	/* opreport -c */
	OP_VIEW_BLOCKS,
	OP_VIEW_OPSTACK,
	OP_VIEW_TREE_CALLERS_FIRST,
	OP_VIEW_TREE_CALLEES_FIRST,
	OP_VIEW_CALLERS_OF,
	OP_VIEW_CALLEES_OF,
	/* Source lines. This one needs options.debug_info, and no callers. */
	OP_VIEW_LINES,
};

enum op_graph_order {
	OP_ORDER_SELF,
	OP_ORDER_INCLUSIVE,
	OP_ORDER_SYMBOL,
	OP_ORDER_IMAGE,
	OP_ORDER_APPLICATION,
	OP_ORDER_LINE,
	OP_ORDER_ADDRESS,
};

/* What these reports take besides profile->options. */
struct op_graph_options {
	enum op_graph_view view;
	/* For OP_VIEW_CALLERS_OF and OP_VIEW_CALLEES_OF. */
	const char *function;
	/* Of the blocks. */
	enum op_graph_order order;
	bool reverse;
	bool accumulated;
	bool global_percent;
};

/* Dies if options->function is in no stack. */
void op_print_graph(const struct op_profile *profile, const struct op_graph_options *options,
		    FILE *out);

#endif
