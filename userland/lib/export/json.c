// SPDX-License-Identifier: GPL-2.0
/* The whole profile as one JSON object. Documentation/exports.md lists its members. */
#include <stdlib.h>

#include "export/lines.h"
#include "profile/python.h"
#include "profile/subject.h"

#define FORMAT_VERSION 1

static void write_texts(struct op_json *json, const char *key, char *const *texts, size_t count)
{
	op_json_open(json, key, '[');
	for (size_t i = 0; i < count; i++)
		op_json_text(json, NULL, texts[i]);
	op_json_close(json, ']');
}

static void write_selection(struct op_json *json, const struct op_profile *profile)
{
	struct op_words words = { 0 };

	op_list_selection(&words, profile);
	write_texts(json, "selection", words.items, words.count);
	op_words_free(&words);
	if (!op_specification_has_window(&profile->selection.specification))
		return;
	op_json_open(json, "window", '{');
	op_json_number(json, "from_ns", profile->recording.from_ns);
	op_json_number(json, "to_ns", profile->recording.to_ns);
	op_json_close(json, '}');
}

static void write_labels(struct op_json *json, const struct op_run *run)
{
	char *labels = op_labels_of(run);
	struct op_words words = { 0 };

	op_list_labels(&words, labels);
	write_texts(json, "labels", words.items, words.count);
	op_words_free(&words);
	free(labels);
}

static void write_run(struct op_json *json, const struct op_session *session)
{
	const struct op_run *run = &session->run;

	if (!run->started && !*run->host && !*run->command && !*run->labels)
		return;
	op_json_open(json, "run", '{');
	op_json_number(json, "started", run->started);
	op_json_text(json, "host", run->host);
	op_json_text(json, "command", run->command);
	if (run->ended || *run->labels) {
		op_json_number(json, "ended", run->ended);
		op_json_number(json, "profiles",
			       op_session_stat(session, OP_STAT_NAME_PROFILES) ?: 1);
		write_labels(json, run);
	}
	op_json_close(json, '}');
}

void op_write_json_setup(struct op_json *json, const struct op_model *model)
{
	const struct op_run *run = &model->profile->recording.session.run;

	op_json_open(json, "machine", '{');
	op_json_text(json, "cpu", run->cpu_name);
	op_json_text(json, "cpu_type", run->cpu_type);
	op_json_text(json, "architecture", run->machine);
	op_json_number(json, "khz", run->cpu_khz);
	op_json_close(json, '}');
	op_json_number(json, "depth", run->depth);

	op_json_open(json, "events", '[');
	for (size_t i = 0; i < model->columns.count; i++) {
		const struct op_event *event = model->columns.events[i];

		op_json_open(json, NULL, '{');
		op_json_text(json, "name", event->name);
		op_json_text(json, "description", event->description);
		op_json_number(json, "count", event->count);
		op_json_number(json, "unit_mask", event->unit_mask);
		op_json_number(json, "period_ns", event->period_ns);
		if (event->turns)
			op_json_number(json, "turns", event->turns);
		op_json_text(json, "source", event->source);
		op_json_text(json, "interrupt", event->interrupt);
		op_json_number(json, "samples", model->columns.totals[i]);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
}

uint64_t op_write_json_cuts(struct op_json *json, const struct op_profile *profile)
{
	struct op_cuts cuts;

	op_find_cuts(&cuts, profile);
	op_json_number(json, "cut", cuts.cut);
	op_json_open(json, "cuts", '[');
	for (const struct op_cut *cut = cuts.items; cut < cuts.items + cuts.count; cut++) {
		op_json_open(json, NULL, '{');
		op_json_text(json, "cause", cut->cause->name);
		op_json_text(json, "image",
			     cut->object == OP_NOT_FOUND ?
				     NULL :
				     profile->images.objects[cut->object].name);
		op_json_number(json, "samples", cut->samples);
		op_json_text(json, "reason", cut->cause->reason);
		op_json_text(json, "remedy", cut->cause->remedy);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
	free(cuts.items);
	return cuts.total;
}

static void write_account(struct op_json *json, const char *key, const struct op_account *account)
{
	op_json_open(json, key, '{');
	op_json_number(json, "charged_ns", account->charged_ns);
	op_json_number(json, "sampled_ns", account->sampled_ns);
	op_json_number(json, "explained_ns", account->explained_ns);
	op_json_number(json, "noise_ns", account->noise_ns);
	op_json_number(json, "unaccounted_ns", account->unaccounted_ns);
	op_json_close(json, '}');
}

static void write_python_audit(struct op_json *json, const struct op_python_audit *audit)
{
	op_json_open(json, "python", '{');
	op_json_number(json, "samples", audit->total);
	for (size_t i = 0; i < OP_NR_GAP_CAUSES; i++)
		op_json_number(json, op_gap_causes[i].name, audit->samples[i]);
	op_json_close(json, '}');
}

static void write_warnings(struct op_json *json, const char *key, const struct op_quality *quality,
			   enum op_topic topic)
{
	struct op_words texts = { 0 };

	op_list_warnings(&texts, quality, topic);
	write_texts(json, key, texts.items, texts.count);
	op_words_free(&texts);
}

static void write_quality(struct op_json *json, const struct op_profile *profile)
{
	const struct op_quality *quality = &profile->quality;

	op_json_open(json, "trust", '{');
	op_json_number(json, "received", quality->received);
	op_json_number(json, "lost", quality->lost);
	op_json_number(json, "throttled", quality->throttled);
	if (quality->taken < quality->taken_for)
		op_json_number(json, "taken", quality->taken);
	op_json_number(json, "unnamed", quality->unnamed);
	op_json_open(json, "audit", '{');
	write_account(json, "cpu", &profile->recording.audit.cpu);
	write_account(json, "wall", &profile->recording.audit.wall);
	if (quality->python.total)
		write_python_audit(json, &quality->python);
	op_json_close(json, '}');
	op_write_json_cuts(json, profile);
	write_warnings(json, "warnings", quality, OP_ON_SAMPLES);
	write_warnings(json, "file_problems", quality, OP_ON_FILES);
	op_json_close(json, '}');
}

void op_write_json_subject(struct op_json *json, const struct op_profile *profile)
{
	write_run(json, &profile->recording.session);
	write_selection(json, profile);
	write_quality(json, profile);
}

void op_write_json_images(struct op_json *json, const struct op_profile *profile)
{
	static const char *const kinds[OP_NR_IMAGE_KINDS] = {
		[OP_IMAGE_FILE] = "file",      [OP_IMAGE_KERNEL] = "kernel",
		[OP_IMAGE_MODULE] = "module",  [OP_IMAGE_VDSO] = "vdso",
		[OP_IMAGE_ANON] = "anonymous", [OP_IMAGE_UNKNOWN] = "unknown",
		[OP_IMAGE_SCRIPT] = "script",  [OP_IMAGE_HELPERS] = "helpers",
	};
	bool *is_python = op_calloc(profile->images.nr_objects, sizeof(bool));

	for (size_t i = 0; i < profile->nr_locations; i++) {
		uint32_t function = profile->locations[i].function;

		is_python[profile->functions[function].object] |= op_is_python(profile, function);
	}
	op_json_open(json, "images", '[');
	for (size_t i = 0; i < profile->images.nr_objects; i++) {
		op_json_open(json, NULL, '{');
		op_json_text(json, "name", profile->images.objects[i].name);
		op_json_text(json, "kind",
			     is_python[i] ? "python" : kinds[profile->images.objects[i].kind]);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
	free(is_python);
}

static void write_costs(struct op_json *json, const struct op_aggregate *aggregate, uint32_t item)
{
	op_json_numbers(json, "self", op_self(aggregate, item), aggregate->columns->count);
	op_json_numbers(json, "inclusive", op_inclusive(aggregate, item),
			aggregate->columns->count);
}

static void write_lines(struct op_json *json, const struct op_lines *lines, uint32_t node)
{
	size_t count;
	const uint32_t *items = op_family(&lines->by_node, node, &count);

	op_json_open(json, "lines", '[');
	for (size_t i = 0; i < count; i++) {
		op_json_open(json, NULL, '{');
		op_json_number(json, "file", lines->aggregate.items[items[i]].key.subject);
		op_json_number(json, "line", lines->aggregate.items[items[i]].key.detail);
		write_costs(json, &lines->aggregate, items[i]);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
}

/* Functions go by their nodes' numbers, less the one that marks cuts. */
static uint32_t function_number(const struct op_model *model, uint32_t node)
{
	return node - (node > model->cut_node);
}

static void write_functions(struct op_json *json, const struct op_model *model,
			    const struct op_lines *lines)
{
	op_json_open(json, "functions", '[');
	for (size_t node = 0; node < model->graph.nodes.count; node++) {
		const struct op_model_function *function = &model->functions[node];

		if (node == model->cut_node)
			continue;
		op_json_open(json, NULL, '{');
		op_json_text(json, "name", function->name);
		op_json_number(
			json, "image",
			model->profile->functions[op_node_function(&model->graph, node)].object);
		op_json_text(json, "source", function->has_source ? function->file : NULL);
		op_json_number(json, "line", function->line);
		write_costs(json, &model->graph.nodes, node);
		write_lines(json, lines, node);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
}

static void write_arcs(struct op_json *json, const struct op_model *model)
{
	const struct op_aggregate *arcs = &model->graph.arcs;

	op_json_open(json, "arcs", '[');
	for (size_t i = 0; i < arcs->count; i++) {
		if (arcs->items[i].key.parent == model->cut_node)
			continue;
		op_json_open(json, NULL, '{');
		op_json_number(json, "caller", function_number(model, arcs->items[i].key.parent));
		op_json_number(json, "callee", function_number(model, arcs->items[i].key.subject));
		op_json_numbers(json, "samples", op_inclusive(arcs, i), model->columns.count);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
}

static void write_stacks(struct op_json *json, const struct op_model *model)
{
	struct op_aggregate stacks;

	op_aggregate_stacks(&stacks, model);
	op_json_open(json, "stacks", '[');
	for (size_t i = 0; i < stacks.count; i++) {
		uint32_t nodes[OP_MAX_FRAMES];
		size_t length;
		const struct op_key *root = op_read_stack(&stacks, i, nodes, &length);

		if (!root)
			continue;
		op_json_open(json, NULL, '{');
		op_json_number(json, "program", root->subject);
		op_json_text(json, "cut",
			     root->detail == OP_END_WHOLE ? NULL :
							    op_cut_cause(root->detail)->name);
		op_json_open(json, "functions", '[');
		while (length--)
			op_json_number(json, NULL, function_number(model, nodes[length]));
		op_json_close(json, ']');
		op_json_numbers(json, "samples", op_self(&stacks, i), model->columns.count);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
	op_aggregate_free(&stacks);
}

static void write_tasks(struct op_json *json, const struct op_model *model)
{
	const struct op_profile *profile = model->profile;
	struct op_aggregate tasks = { .columns = &model->columns };

	op_for_each_trace(trace, profile) {
		const struct op_context *context = op_trace_context(profile, trace);

		op_aggregate_add(&tasks,
				 (struct op_key){ context->process_name, context->thread_name,
						  context->state },
				 trace, true);
	}
	op_json_open(json, "tasks", '[');
	for (size_t i = 0; i < tasks.count; i++) {
		const struct op_key *key = &tasks.items[i].key;

		op_json_open(json, NULL, '{');
		op_json_text(json, "process",
			     op_session_task_name(&profile->recording.session, key->parent));
		op_json_text(json, "thread",
			     op_session_task_name(&profile->recording.session, key->subject));
		op_json_text(json, "state", op_state_names[key->detail]);
		op_json_numbers(json, "samples", op_self(&tasks, i), model->columns.count);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
	op_aggregate_free(&tasks);
}

void op_write_json(struct op_model *model)
{
	struct op_json json = { .out = model->out };
	struct op_lines lines;

	op_aggregate_lines(&lines, model);
	op_json_open(&json, NULL, '{');
	op_json_text(&json, "format", "oprofile");
	op_json_number(&json, "version", FORMAT_VERSION);
	op_write_json_setup(&json, model);
	op_write_json_subject(&json, model->profile);
	op_write_json_images(&json, model->profile);
	write_texts(&json, "files", lines.files.items, lines.files.count);
	write_functions(&json, model, &lines);
	op_write_json_metrics(&json, model, model->cut_node);
	write_arcs(&json, model);
	write_stacks(&json, model);
	if (model->profile->recording.session.task_names.count)
		write_tasks(&json, model);
	op_json_close(&json, '}');
	op_lines_free(&lines);
}
