// SPDX-License-Identifier: GPL-2.0
/*
 * Trace Event JSON, for Perfetto and speedscope. Samples of a thread that follow one another
 * and share callers become one span of each caller.
 */
#include <stdlib.h>
#include <string.h>

#include "base/json_writer.h"
#include "export/model.h"

/* How long a sample is drawn, for an event that is not time. */
#define UNTIMED_SAMPLE_NS 100000
#define NS_A_MICROSECOND 1000
/* A double still holds this fraction after 17 years of uptime. */
#define GAP_US 0.0625

struct writer {
	const struct op_model *model;
	struct op_json json;
	/* The thread that is being written, and where its last sample ended. */
	const struct op_moment *thread;
	uint64_t end_us;
	/* Its spans that have begun, from the outermost. */
	const char *open[OP_MAX_FRAMES + 2];
	size_t nr_open;
};

static void begin_event(struct writer *writer, const char *phase, const char *name,
			const struct op_moment *thread)
{
	op_json_open(&writer->json, NULL, '{');
	op_json_text(&writer->json, "ph", phase);
	op_json_text(&writer->json, "name", name);
	op_json_number(&writer->json, "pid", thread->tgid);
	op_json_number(&writer->json, "tid", thread->tid);
}

static void begin_span(struct writer *writer, const char *name, uint64_t us)
{
	begin_event(writer, "B", name, writer->thread);
	op_json_number(&writer->json, "ts", us);
	op_json_close(&writer->json, '}');
	writer->open[writer->nr_open++] = name;
}

/*
 * Ends just before the next span can begin. At a tie, speedscope takes an end and a
 * beginning of one name for an empty span, and then never ends its caller.
 */
static void end_span(struct writer *writer)
{
	begin_event(writer, "E", writer->open[--writer->nr_open], writer->thread);
	op_json_real(&writer->json, "ts", writer->end_us - GAP_US);
	op_json_close(&writer->json, '}');
}

static void write_name(struct writer *writer, const char *kind, const char *name)
{
	begin_event(writer, "M", kind, writer->thread);
	op_json_open(&writer->json, "args", '{');
	op_json_text(&writer->json, "name", name);
	op_json_close(&writer->json, '}');
	op_json_close(&writer->json, '}');
}

static void close_down_to(struct writer *writer, size_t depth)
{
	while (writer->nr_open > depth)
		end_span(writer);
}

/* A thread has one name here: its last, as a child's first is its parent's. */
static void end_thread(struct writer *writer)
{
	const struct op_profile *profile = writer->model->profile;
	const struct op_context *context;

	if (!writer->thread)
		return;
	close_down_to(writer, 0);
	context = op_trace_context(profile, op_moment_trace(profile, writer->thread));
	write_name(writer, "process_name", op_process_name(profile, context));
	write_name(writer, "thread_name", op_thread_name(profile, context));
	writer->end_us = 0;
}

/* From the outermost. Equal names are the same pointer. */
static size_t list_names(const struct op_model *model, const struct op_trace *trace,
			 const char **names)
{
	static const char *const states[OP_NR_TASK_STATES] = {
		[OP_STATE_WAITING_FOR_CPU] = "[runnable]", [OP_STATE_ASLEEP] = "[asleep]",
		[OP_STATE_WAITING_FOR_IO] = "[io]",	   [OP_STATE_DORMANT] = "[asleep]",
		[OP_STATE_WAITING_FOR_GIL] = "[gil]",
	};
	const char *state = states[op_trace_context(model->profile, trace)->state];
	struct op_call_path path;
	size_t count = 0;

	if (op_is_cut(model->profile, trace))
		names[count++] = OP_CUT_NAME;
	op_path_of(model->profile, trace, &path);
	while (path.length--)
		names[count++] =
			model->functions[op_node_at(model, path.locations[path.length])].name;
	if (state)
		names[count++] = state;
	return count;
}

static void write_sample(struct writer *writer, const struct op_moment *moment)
{
	const struct op_model *model = writer->model;
	const struct op_event *event = model->columns.events[0];
	uint64_t length =
		(event->period_ns ?: UNTIMED_SAMPLE_NS) * moment->weight / NS_A_MICROSECOND;
	uint64_t end = moment->ns / NS_A_MICROSECOND, start = end > length ? end - length : 0;
	const char *names[OP_MAX_FRAMES + 2];
	size_t count = list_names(model, op_moment_trace(model->profile, moment), names),
	       shared = 0;
	/* Periods vary by up to a half, so a gap no longer than that is no break. */
	bool follows =
		writer->nr_open &&
		start <= writer->end_us + (event->unit == OP_UNIT_WALL_TIME ? 2 : length / 2 + 2);

	writer->thread = moment;
	if (end <= (follows ? writer->end_us : start))
		return;
	while (follows && shared < count && shared < writer->nr_open &&
	       names[shared] == writer->open[shared])
		shared++;
	close_down_to(writer, shared);
	while (writer->nr_open < count)
		begin_span(writer, names[writer->nr_open], follows ? writer->end_us : start);
	writer->end_us = end;
}

static void write_marks(struct writer *writer, const struct op_moment *any_thread)
{
	const struct op_profile *profile = writer->model->profile;

	for (size_t i = 0; i < profile->recording.timeline.nr_marks; i++) {
		const struct op_mark *mark = &profile->recording.timeline.marks[i];

		if (!op_is_in_window(&profile->recording, mark->ns))
			continue;
		begin_event(writer, "i", mark->text, any_thread);
		op_json_number(&writer->json, "ts", mark->ns / NS_A_MICROSECOND);
		op_json_text(&writer->json, "s", "g");
		op_json_close(&writer->json, '}');
	}
}

static int by_thread_and_time(const void *first, const void *second)
{
	const struct op_moment *a = first, *b = second;

	return op_compare(a->tid, b->tid) ?: op_compare(a->ns, b->ns);
}

void op_write_trace(struct op_model *model)
{
	const struct op_profile *profile = model->profile;
	struct op_moment *moments =
		op_calloc(profile->recording.timeline.nr_moments, sizeof(*moments));
	struct writer writer = { .model = model, .json.out = model->out };
	size_t count = 0;

	if (model->columns.events[0]->unit == OP_UNIT_TASK_TIME)
		op_die("a trace has one stack at a time for each thread, and so cannot show asyncio's tasks: choose event:WALL");
	for (size_t i = 0; i < profile->recording.timeline.nr_moments; i++) {
		const struct op_trace *trace =
			op_moment_trace(profile, &profile->recording.timeline.moments[i]);

		if (trace && !model->columns.of_group[trace->group] &&
		    !op_is_idle(&profile->recording.session, op_trace_context(profile, trace)))
			moments[count++] = profile->recording.timeline.moments[i];
	}
	qsort(moments, count, sizeof(*moments), by_thread_and_time);
	op_json_open(&writer.json, NULL, '{');
	op_json_open(&writer.json, "traceEvents", '[');
	for (size_t i = 0; i < count; i++) {
		if (i && moments[i].tid != moments[i - 1].tid)
			end_thread(&writer);
		write_sample(&writer, &moments[i]);
	}
	end_thread(&writer);
	write_marks(&writer, moments);
	op_json_close(&writer.json, ']');
	op_json_open(&writer.json, "otherData", '{');
	op_write_json_subject(&writer.json, profile);
	op_json_close(&writer.json, '}');
	op_json_close(&writer.json, '}');
	free(moments);
}
