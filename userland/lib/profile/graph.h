/* SPDX-License-Identifier: GPL-2.0 */
/* Who calls whom. A sample counts once for a function or an arc, however deep it recursed. */
#ifndef OP_GRAPH_H
#define OP_GRAPH_H

#include "profile/aggregate.h"

/* A trace as reports show it: locations, leaf first. */
struct op_call_path {
	uint32_t locations[OP_MAX_FRAMES];
	size_t length;
};

/* A run of frames that have no symbol, in one image, is not recursion: it becomes one frame. */
void op_path_of(const struct op_profile *profile, const struct op_trace *trace,
		struct op_call_path *path);

/* In place of a function: whatever called the outermost frame of a cut stack. */
#define OP_CUT_FUNCTION (OP_NOT_FOUND - 1)
#define OP_CUT_NAME "[stack cut]"

/* Keeps a function apart for each application that op_owner() gives. */
#define OP_GRAPH_BY_OWNER 1
/* Adds OP_CUT_FUNCTION. */
#define OP_GRAPH_MARKS_CUTS 2

struct op_graph {
	const struct op_profile *profile;
	/* The subject is a function, and the detail its owner. */
	struct op_aggregate nodes;
	/* The parent is the caller's node, and the subject the callee's. */
	struct op_aggregate arcs;
	/* Arcs, by node. */
	struct op_families callers;
	struct op_families callees;
};

void op_graph_build(struct op_graph *graph, const struct op_columns *columns, unsigned int flags);
void op_graph_free(struct op_graph *graph);

static inline uint32_t op_node_function(const struct op_graph *graph, size_t node)
{
	return graph->nodes.items[node].key.subject;
}

#endif
