// SPDX-License-Identifier: GPL-2.0
#include "export/lines.h"

#include "base/progress.h"

static void add_line(struct op_lines *lines, uint32_t node, struct op_line line,
		     const struct op_trace *trace, bool is_leaf)
{
	if (line.file && line.number)
		op_aggregate_add(&lines->aggregate,
				 (struct op_key){ node, op_strings_add(&lines->files, line.file),
						  line.number },
				 trace, is_leaf);
}

struct op_line op_link_line(struct op_model *model, uint32_t location, size_t link)
{
	const struct op_inlined *inlined = &op_chain_at(&model->inlines, location)->links[link];

	/* All that is known of a Python trampoline is its function. */
	if (inlined->line.file || inlined->name)
		return inlined->line;
	return op_function_line(model->profile, model->profile->locations[location].function);
}

static void add_frame(struct op_lines *lines, struct op_model *model, const struct op_trace *trace,
		      size_t frame)
{
	uint32_t location = trace->frames[frame];

	for (size_t i = 0; i < op_chain_at(&model->inlines, location)->length; i++)
		add_line(lines, op_node_at(model, location), op_link_line(model, location, i),
			 trace, !frame && !i);
}

void op_aggregate_lines(struct op_lines *lines, struct op_model *model)
{
	const struct op_profile *profile = model->profile;

	*lines = (struct op_lines){ .aggregate.columns = &model->columns };
	for (size_t i = 0; i < profile->nr_traces; i++) {
		if (!(i % 256))
			op_progress("Adding up source lines", i, profile->nr_traces);
		for (size_t frame = 0; frame < profile->traces[i].nr_frames; frame++)
			add_frame(lines, model, &profile->traces[i], frame);
	}
	op_progress_end();
	op_list_families(&lines->by_node, &lines->aggregate, model->graph.nodes.count, false);
}

void op_lines_free(struct op_lines *lines)
{
	op_aggregate_free(&lines->aggregate);
	op_families_free(&lines->by_node);
	op_strings_free(&lines->files);
}
