// SPDX-License-Identifier: GPL-2.0
/*
 * What Python's pstats loads: one dictionary in marshal's encoding. Its readers
 * print the count fields as calls, which sampling cannot know, so those are 0.
 */
#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include "export/model.h"

static void write_number(FILE *out, char type, uint32_t number)
{
	number = htole32(number);
	putc(type, out);
	fwrite(&number, sizeof(number), 1, out);
}

static void write_float(FILE *out, double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	bits = htole64(bits);
	putc('g', out);
	fwrite(&bits, sizeof(bits), 1, out);
}

static void write_string(FILE *out, const char *text)
{
	write_number(out, 'u', strlen(text));
	fputs(text, out);
}

static void write_key(const struct op_model *model, uint32_t node)
{
	const struct op_model_function *function = &model->functions[node];
	bool has_file =
		node != model->cut_node &&
		!model->profile->functions[op_node_function(&model->graph, node)].is_built_in;

	write_number(model->out, '(', 3);
	/* pstats shows the bare name for this file. */
	write_string(model->out, has_file ? function->file : "~");
	write_number(model->out, 'i', function->line);
	write_string(model->out, function->name);
}

static void write_costs(const struct op_model *model, const struct op_aggregate *aggregate,
			uint32_t item)
{
	uint64_t period_ns = model->columns.events[0]->period_ns;
	double per_sample = period_ns ? period_ns / 1e9 : 1;

	write_number(model->out, 'i', 0);
	write_number(model->out, 'i', 0);
	write_float(model->out, op_self(aggregate, item)[0] * per_sample);
	write_float(model->out, op_inclusive(aggregate, item)[0] * per_sample);
}

static void write_function(const struct op_model *model, uint32_t node)
{
	const struct op_graph *graph = &model->graph;
	size_t count;
	const uint32_t *arcs = op_family(&graph->callers, node, &count);

	write_key(model, node);
	write_number(model->out, '(', 5);
	write_costs(model, &graph->nodes, node);
	putc('{', model->out);
	for (size_t i = 0; i < count && op_inclusive(&graph->arcs, arcs[i])[0]; i++) {
		write_key(model, graph->arcs.items[arcs[i]].key.parent);
		write_number(model->out, '(', 4);
		write_costs(model, &graph->arcs, arcs[i]);
	}
	putc('0', model->out);
}

void op_write_pstats(struct op_model *model)
{
	const struct op_event *event = model->columns.events[0];

	fputs("Sampling counts no calls, so ncalls is 0. ", stderr);
	if (event->period_ns)
		fprintf(stderr, "Times are samples x %" PRIu64 " ns.\n", event->period_ns);
	else
		fputs("This event is not time, so the times hold samples.\n", stderr);

	putc('{', model->out);
	for (size_t i = 0; i < model->graph.nodes.count; i++) {
		if (op_inclusive(&model->graph.nodes, i)[0])
			write_function(model, i);
	}
	putc('0', model->out);
}
