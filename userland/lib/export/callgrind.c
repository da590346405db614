// SPDX-License-Identifier: GPL-2.0
/*
 * The Callgrind format, version 1. Its readers take a function's inclusive cost to
 * be the sum of the calls to it, so a sample is charged only to the outermost one.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "export/model.h"
#include "report/table.h"

struct writer {
	struct op_model *model;
	/* The parent is a node, and the detail a line. A call's subject is its callee. */
	struct op_aggregate lines;
	struct op_aggregate calls;
	/* By node: the last trace to have entered it. */
	const struct op_trace **entered;
	/* A name is spelled out once, and then goes by its number. */
	struct op_strings objects;
	struct op_strings files;
	struct op_strings names;
};

/* Readers would split a function by file, so inlined code counts where it was called. */
static unsigned int line_at(struct op_model *model, uint32_t location)
{
	const struct op_profile *profile = model->profile;
	struct op_line start = op_function_line(profile, profile->locations[location].function);
	const struct op_chain *chain = op_chain_at(&model->inlines, location);
	struct op_line line = chain->links[chain->length - 1].line;

	return start.file && line.file && !strcmp(start.file, line.file) ? line.number :
									   start.number;
}

static void add_trace(struct writer *writer, const struct op_trace *trace)
{
	struct op_model *model = writer->model;
	struct op_key key = { .parent = op_is_cut(model->profile, trace) ? model->cut_node :
									   OP_NOT_FOUND };
	struct op_call_path path;

	op_path_of(model->profile, trace, &path);
	for (size_t i = path.length; i--;) {
		key.subject = op_node_at(model, path.locations[i]);
		/* A call's self samples are those that it is charged with. */
		if (key.parent != OP_NOT_FOUND)
			op_aggregate_add(&writer->calls, key, trace,
					 writer->entered[key.subject] != trace);
		writer->entered[key.subject] = trace;
		key = (struct op_key){ key.subject, 0, line_at(model, path.locations[i]) };
	}
	op_aggregate_add(&writer->lines, key, trace, true);
}

static void write_name(FILE *out, const char *prefix, const char *field, struct op_strings *known,
		       const char *name)
{
	size_t nr_known = known->count;
	uint32_t number = op_strings_add(known, *name ? name : "???");

	fprintf(out, "%s%s=(%" PRIu32 ")", prefix, field, number + 1);
	if (number == nr_known)
		fprintf(out, " %s", known->items[number]);
	putc('\n', out);
}

static void write_function(struct writer *writer, const char *prefix, uint32_t node)
{
	const struct op_model *model = writer->model;
	const struct op_profile *profile = model->profile;
	uint32_t function = op_node_function(&model->graph, node);
	char *object = op_printable(
		node == model->cut_node ? "" : op_function_object(profile, function)->name);

	write_name(model->out, prefix, "ob", &writer->objects, object);
	write_name(model->out, prefix, *prefix ? "fi" : "fl", &writer->files,
		   model->functions[node].file);
	write_name(model->out, prefix, "fn", &writer->names, model->functions[node].name);
	free(object);
}

static void write_costs(const struct op_model *model, const uint64_t *samples)
{
	for (size_t i = 0; i < model->columns.count; i++)
		fprintf(model->out, " %" PRIu64, samples[i]);
	putc('\n', model->out);
}

static void write_line(const struct op_model *model, const struct op_aggregate *aggregate,
		       uint32_t item)
{
	fprintf(model->out, "%" PRIu32, aggregate->items[item].key.detail);
	write_costs(model, op_self(aggregate, item));
}

static void write_call(struct writer *writer, uint32_t call)
{
	const struct op_model *model = writer->model;
	uint32_t callee = writer->calls.items[call].key.subject;
	uint64_t samples = 0;

	for (size_t i = 0; i < model->columns.count; i++)
		samples += op_inclusive(&writer->calls, call)[i];
	write_function(writer, "c", callee);
	/* Readers drop a call whose count is 0. */
	fprintf(model->out, "calls=%" PRIu64 " %u\n", samples, model->functions[callee].line);
	write_line(model, &writer->calls, call);
}

/* Empties @lines. */
static void describe(FILE *out, const char *prefix, struct op_words *lines)
{
	for (size_t i = 0; i < lines->count; i++)
		op_print_line(out, prefix, op_strdup(lines->items[i]));
	op_words_free(lines);
}

static void write_header(const struct op_model *model)
{
	struct op_words lines = { 0 };

	fputs("# callgrind format\nversion: 1\ncreator: opreport " OP_VERSION "\n"
	      "desc: Costs: samples\n"
	      "desc: Call counts: the samples in which the call was on the stack, not calls\n",
	      model->out);
	op_list_subject(&lines, model->profile);
	describe(model->out, "desc: Profile: ", &lines);
	op_list_warnings(&lines, &model->profile->quality, OP_ON_SAMPLES);
	describe(model->out, "desc: Warning: ", &lines);
	fputs("positions: line\nevents:", model->out);
	for (size_t i = 0; i < model->columns.count; i++) {
		char *name = op_escape(model->columns.events[i]->name, " ");

		fprintf(model->out, " %s", name);
		if (i &&
		    !strcmp(model->columns.events[i]->name, model->columns.events[i - 1]->name))
			fprintf(model->out, "_%zu", i + 1);
		free(name);
	}
	fputs("\nsummary:", model->out);
	write_costs(model, model->columns.totals);
}

static void write_functions(struct writer *writer)
{
	size_t nr_nodes = writer->model->graph.nodes.count, count;
	struct op_families lines, calls;
	const uint32_t *items;

	op_list_families(&lines, &writer->lines, nr_nodes, false);
	op_list_families(&calls, &writer->calls, nr_nodes, false);
	for (size_t node = 0; node < nr_nodes; node++) {
		putc('\n', writer->model->out);
		write_function(writer, "", node);
		items = op_family(&lines, node, &count);
		for (size_t i = 0; i < count; i++)
			write_line(writer->model, &writer->lines, items[i]);
		items = op_family(&calls, node, &count);
		for (size_t i = 0; i < count; i++)
			write_call(writer, items[i]);
	}
	op_families_free(&lines);
	op_families_free(&calls);
}

void op_write_callgrind(struct op_model *model)
{
	struct writer writer = {
		.model = model,
		.lines.columns = &model->columns,
		.calls.columns = &model->columns,
		.entered = op_calloc(model->graph.nodes.count, sizeof(struct op_trace *)),
	};

	op_for_each_trace(trace, model->profile)
		add_trace(&writer, trace);
	write_header(model);
	write_functions(&writer);

	op_strings_free(&writer.objects);
	op_strings_free(&writer.files);
	op_strings_free(&writer.names);
	op_aggregate_free(&writer.lines);
	op_aggregate_free(&writer.calls);
	free(writer.entered);
}
