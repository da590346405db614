// SPDX-License-Identifier: GPL-2.0
/* "program;outermost;...;leaf SAMPLES" on each line, as flame-graph tools read. */
#include <inttypes.h>
#include <stdlib.h>

#include "export/model.h"
#include "profile/python.h"

static void write_frame(FILE *out, const char *before, const char *name, const char *after)
{
	char *escaped = op_escape(name, ";");

	fprintf(out, "%s%s%s", before, escaped, after);
	free(escaped);
}

static void write_function(const struct op_model *model, uint32_t node)
{
	const struct op_profile *profile = model->profile;
	uint32_t function = op_node_function(&model->graph, node);

	write_frame(model->out, ";", model->functions[node].name, "");
	if (op_is_python(profile, function))
		write_frame(model->out, " (",
			    op_object_name(profile, profile->functions[function].object), ")");
}

void op_write_folded(struct op_model *model)
{
	struct op_aggregate stacks;

	op_aggregate_stacks(&stacks, model);
	for (size_t i = 0; i < stacks.count; i++) {
		uint32_t nodes[OP_MAX_FRAMES];
		size_t length;
		const struct op_key *root = op_read_stack(&stacks, i, nodes, &length);

		if (!root || !op_self(&stacks, i)[0])
			continue;
		write_frame(model->out, "", op_object_name(model->profile, root->subject), "");
		if (root->detail != OP_END_WHOLE)
			write_frame(model->out, ";[stack cut: ", op_cut_cause(root->detail)->name,
				    "]");
		while (length--)
			write_function(model, nodes[length]);
		fprintf(model->out, " %" PRIu64 "\n", op_self(&stacks, i)[0]);
	}
	op_aggregate_free(&stacks);
}
