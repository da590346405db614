// SPDX-License-Identifier: GPL-2.0
#include "profile/graph.h"

#include "profile/cuts.h"

void op_path_of(const struct op_profile *profile, const struct op_trace *trace,
		struct op_call_path *path)
{
	uint32_t previous = OP_NOT_FOUND;

	path->length = 0;
	for (size_t i = 0; i < trace->nr_frames; i++) {
		uint32_t function = op_trace_function(profile, trace, i);

		if (function != previous || op_function_extent(&profile->functions[function]))
			path->locations[path->length++] = trace->frames[i];
		previous = function;
	}
}

static void add_trace(struct op_graph *graph, const struct op_trace *trace, unsigned int flags)
{
	const struct op_profile *profile = graph->profile;
	uint32_t caller = OP_NOT_FOUND;
	struct op_call_path path;

	op_path_of(profile, trace, &path);
	if ((flags & OP_GRAPH_MARKS_CUTS) && op_is_cut(profile, trace))
		caller = op_aggregate_add(
			&graph->nodes, (struct op_key){ .subject = OP_CUT_FUNCTION }, trace, false);
	for (size_t i = path.length; i--;) {
		struct op_key key = { .subject = profile->locations[path.locations[i]].function };
		uint32_t node;

		if (flags & OP_GRAPH_BY_OWNER)
			key.detail =
				op_owner(profile, trace, profile->functions[key.subject].object);
		node = op_aggregate_add(&graph->nodes, key, trace, !i);
		if (caller != OP_NOT_FOUND)
			op_aggregate_add(&graph->arcs, (struct op_key){ caller, node, 0 }, trace,
					 !i);
		caller = node;
	}
}

void op_graph_build(struct op_graph *graph, const struct op_columns *columns, unsigned int flags)
{
	const struct op_profile *profile = columns->profile;

	*graph = (struct op_graph){ profile, .nodes.columns = columns, .arcs.columns = columns };
	op_for_each_trace(trace, profile)
		add_trace(graph, trace, flags);
	op_list_families(&graph->callers, &graph->arcs, graph->nodes.count, true);
	op_list_families(&graph->callees, &graph->arcs, graph->nodes.count, false);
}

void op_graph_free(struct op_graph *graph)
{
	op_aggregate_free(&graph->nodes);
	op_aggregate_free(&graph->arcs);
	op_families_free(&graph->callers);
	op_families_free(&graph->callees);
}
