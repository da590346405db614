// SPDX-License-Identifier: GPL-2.0
#include "export/model.h"

#include <stdlib.h>
#include <string.h>

#include "base/progress.h"
#include "profile/subject.h"
#include "report/table.h"

static void describe_function(struct op_model_function *described, const struct op_profile *profile,
			      uint32_t function)
{
	const struct op_object *object = op_function_object(profile, function);
	struct op_line line = op_function_line(profile, function);
	char *unnamed =
		op_format("%s [%s]", op_function_name(profile, function), object->short_name);

	described->name = op_printable(profile->functions[function].symbol ?
					       op_function_name(profile, function) :
					       unnamed);
	described->file = op_printable(line.file ?: object->name);
	described->line = line.number;
	described->has_source = line.file;
	free(unnamed);
}

static void number_namesakes(struct op_model *model)
{
	unsigned int *uses = op_calloc(model->graph.nodes.count, sizeof(*uses));
	struct op_strings seen = { 0 };

	for (size_t i = 0; i < model->graph.nodes.count; i++) {
		struct op_model_function *function = &model->functions[i];
		char *name = function->name;
		uint32_t key = op_strings_take(&seen, op_format("%s\n%s", function->file, name));

		if (uses[key]++) {
			function->name = op_format("%s #%u", name, uses[key]);
			free(name);
		}
	}
	op_strings_free(&seen);
	free(uses);
}

void op_model_build(struct op_model *model, const struct op_profile *profile, FILE *out)
{
	*model = (struct op_model){ profile, out, .cut_node = OP_NOT_FOUND };
	op_columns_by_event(&model->columns, profile);
	op_graph_build(&model->graph, &model->columns, OP_GRAPH_MARKS_CUTS);
	op_inlines_init(&model->inlines, profile);
	model->functions = op_calloc(model->graph.nodes.count, sizeof(*model->functions));
	model->node_of = op_calloc(profile->nr_functions, sizeof(*model->node_of));
	memset(model->node_of, 0xff, profile->nr_functions * sizeof(*model->node_of));

	for (size_t i = 0; i < model->graph.nodes.count; i++) {
		uint32_t function = op_node_function(&model->graph, i);

		op_progress("Reading source lines", i, model->graph.nodes.count);
		if (function == OP_CUT_FUNCTION) {
			model->cut_node = i;
			model->functions[i].name = op_strdup(OP_CUT_NAME);
			model->functions[i].file = op_strdup("");
		} else {
			model->node_of[function] = i;
			describe_function(&model->functions[i], profile, function);
		}
	}
	op_progress_end();
	number_namesakes(model);
}

void op_model_free(struct op_model *model)
{
	for (size_t i = 0; i < model->graph.nodes.count; i++) {
		free(model->functions[i].name);
		free(model->functions[i].file);
	}
	free(model->functions);
	free(model->node_of);
	op_inlines_free(&model->inlines);
	op_graph_free(&model->graph);
	op_columns_free(&model->columns);
}

void op_list_subject(struct op_words *lines, const struct op_profile *profile)
{
	char *run = op_describe_run(&profile->recording.session),
	     *part = op_describe_selection(profile);
	char *labels = op_describe_labels(&profile->recording.session.run);

	if (run)
		op_words_take(lines, run);
	if (labels)
		op_words_take(lines, labels);
	if (part)
		op_words_take(lines, op_format("Selection: %s", part));
	free(part);
}
