// SPDX-License-Identifier: GPL-2.0
/* A profile's functions, locations and stacks, and what is known against them. */
#include <stdlib.h>
#include <string.h>

#include "export/lines.h"
#include "page/internal.h"
#include "profile/subject.h"

void op_write_remarks(struct op_json *json, const char *key, const struct op_quality *quality,
		      enum op_topic topic)
{
	op_json_open(json, key, '[');
	for (size_t i = 0; i < quality->nr_warnings; i++) {
		if (quality->warnings[i].topic != topic)
			continue;
		op_json_open(json, NULL, '{');
		op_json_text(json, "text", quality->warnings[i].text);
		op_json_real(json, "share", quality->warnings[i].share);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
}

void op_write_trust(struct op_json *json, const struct op_quality *quality)
{
	op_json_number(json, "received", quality->received);
	op_json_number(json, "lost", quality->lost);
	op_json_number(json, "throttled", quality->throttled);
	op_write_remarks(json, "warnings", quality, OP_ON_SAMPLES);
}

/* By op_stack_end, less one. */
static void write_cut_causes(struct op_json *json)
{
	op_json_open(json, "cuts", '[');
	for (enum op_stack_end end = OP_END_WHOLE + 1; end < OP_NR_STACK_ENDS; end++) {
		const struct op_cut_cause *cause = op_cut_cause(end);

		op_json_open(json, NULL, '{');
		op_json_text(json, "name", cause->name);
		op_json_text(json, "reason", cause->reason);
		op_json_text(json, "remedy", cause->remedy);
		op_json_flag(json, "blames_image", cause->blames_image);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
}

static void write_unnamed(struct op_json *json, const struct op_profile *profile, uint32_t image)
{
	struct op_unnamed why = op_binary_why_unnamed(profile->images.binaries[image]);
	/* Some name an option, and so need no other remedy. */
	const char *problem = op_binary_problem(profile->images.binaries[image]);

	if (profile->images.hides_kernel &&
	    op_image_object(&profile->images, image)->kind == OP_IMAGE_KERNEL)
		why = (struct op_unnamed){ "it was recorded with --no-vmlinux",
					   "Give --kallsyms or --vmlinux." };
	else if (problem)
		why = (struct op_unnamed){ problem, strstr(problem, " --") ? "" : why.remedy };
	op_json_text(json, "reason", why.reason);
	op_json_text(json, "remedy", why.remedy);
}

/* By node. The one that marks cuts is there, and is in no stack. */
static void write_functions(struct op_json *json, const struct op_model *model)
{
	const struct op_profile *profile = model->profile;
	uint32_t *image_of = op_calloc(profile->nr_functions, sizeof(*image_of));

	for (size_t i = 0; i < profile->nr_locations; i++)
		image_of[profile->locations[i].function] = profile->locations[i].image;
	op_json_open(json, "functions", '[');
	for (size_t node = 0; node < model->graph.nodes.count; node++) {
		uint32_t function = op_node_function(&model->graph, node);

		op_json_open(json, NULL, '{');
		op_json_text(json, "name", model->functions[node].name);
		if (node != model->cut_node)
			op_json_number(json, "image", profile->functions[function].object);
		if (model->functions[node].has_source)
			op_json_text(json, "source", model->functions[node].file);
		if (node != model->cut_node && !profile->functions[function].symbol)
			write_unnamed(json, profile, image_of[function]);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
	free(image_of);
}

/* Each has a node, and a count of lines from the innermost: a file plus one, or 0, and a number. */
static void write_locations(struct op_json *json, struct op_model *model,
			    struct op_excerpts *excerpts)
{
	const struct op_profile *profile = model->profile;
	bool *is_used = op_calloc(profile->nr_locations, sizeof(*is_used));
	struct op_message numbers = { 0 };

	op_for_each_trace(trace, profile) {
		for (size_t frame = 0; frame < trace->nr_frames; frame++)
			is_used[trace->frames[frame]] = true;
	}
	for (size_t i = 0; i < profile->nr_locations; i++) {
		size_t length = is_used[i] ? op_chain_at(&model->inlines, i)->length : 0;

		op_put_varint(&numbers, is_used[i] ? op_node_at(model, i) : 0);
		op_put_varint(&numbers, length);
		for (size_t link = 0; link < length; link++) {
			struct op_line line = op_link_line(model, i, link);

			op_put_varint(&numbers,
				      line.file && line.number ?
					      op_excerpts_add(excerpts, profile, i, line) + 1 :
					      0);
			op_put_varint(&numbers, line.number);
		}
	}
	op_write_packed(json, "locations", &numbers);
	free(is_used);
}

static void write_task_word(struct op_json *json, const char *key, enum op_tag tag,
			    const char *name)
{
	char *word = op_task_word(tag, name);

	op_write_shell_word(json, key, word);
	free(word);
}

static void write_tasks(struct op_json *json, const struct op_profile *profile)
{
	op_json_flag(json, "has_names", profile->recording.session.task_names.count);
	op_json_open(json, "tasks", '[');
	for (size_t i = 0; i < profile->recording.session.nr_contexts; i++) {
		const struct op_context *context = &profile->recording.session.contexts[i];

		op_json_open(json, NULL, '{');
		op_json_text(json, "process", op_process_name(profile, context));
		op_json_text(json, "thread", op_thread_name(profile, context));
		write_task_word(json, "process_word", OP_TAG_PROCESS,
				op_process_name(profile, context));
		write_task_word(json, "thread_word", OP_TAG_THREAD,
				op_thread_name(profile, context));
		op_json_text(json, "state", op_state_names[context->state]);
		op_json_number(json, "weight", 1U << context->thinning);
		op_json_flag(json, "is_idle", op_is_idle(&profile->recording.session, context));
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
}

static int outermost_first(const void *context, uint32_t left, uint32_t right)
{
	const struct op_profile *profile = context;
	const struct op_trace *a = &profile->traces[left], *b = &profile->traces[right];
	size_t i = a->nr_frames, j = b->nr_frames;

	while (i && j && a->frames[i - 1] == b->frames[j - 1])
		i--, j--;
	return i && j ? op_compare(a->frames[i - 1], b->frames[j - 1]) : op_compare(i, j);
}

/*
 * Each trace has its locations in "stacks", and in "traces" its event, task, program, cut,
 * count and period.
 */
static void write_traces(struct op_json *json, const struct op_model *model)
{
	const struct op_profile *profile = model->profile;
	uint32_t *order = op_calloc(profile->nr_traces, sizeof(*order));
	uint32_t *place_of = op_calloc(profile->nr_traces, sizeof(*place_of));
	struct op_stack_packer packer = { 0 };
	struct op_message facts = { 0 };

	for (size_t i = 0; i < profile->nr_traces; i++)
		order[i] = i;
	op_sort_numbers(order, profile->nr_traces, outermost_first, profile);
	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_trace *trace = &profile->traces[order[i]];
		uint32_t frames[OP_MAX_FRAMES];
		struct op_call_path path;

		place_of[order[i]] = i;
		op_path_of(profile, trace, &path);
		for (size_t frame = 0; frame < path.length; frame++)
			frames[frame] = path.locations[path.length - 1 - frame];
		op_pack_stack(&packer, frames, path.length);
		op_put_varint(&facts, model->columns.of_group[trace->group]);
		op_put_varint(&facts, op_trace_context(profile, trace) -
					      profile->recording.session.contexts);
		op_put_varint(&facts, trace->application);
		op_put_varint(&facts, op_is_cut(profile, trace) ? trace->end : OP_END_WHOLE);
		op_put_varint(&facts, trace->count);
		op_put_varint(&facts, (trace->ns + trace->count / 2) / trace->count);
	}
	op_write_packed(json, "stacks", &packer.numbers);
	op_write_packed(json, "traces", &facts);
	if (op_has_wall_time(&profile->recording.session))
		op_write_waits(json, model, order);
	if (profile->recording.timeline.nr_moments)
		op_write_moments(json, profile, place_of);
	free(place_of);
	free(order);
}

void op_write_view(struct op_json *json, struct op_model *model, struct op_excerpts *excerpts)
{
	const struct op_profile *profile = model->profile;

	op_json_flag(json, "is_folded", profile->options->folding == OP_FOLD_ALWAYS);
	op_write_json_setup(json, model);
	op_write_json_images(json, profile);
	op_write_trust(json, &profile->quality);
	write_cut_causes(json);
	write_locations(json, model, excerpts);
	write_functions(json, model);
	op_write_json_metrics(json, model, OP_NOT_FOUND);
	write_tasks(json, profile);
	write_traces(json, model);
	op_write_instructions(json, model);
}
