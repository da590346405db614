// SPDX-License-Identifier: GPL-2.0
/* pprof's profile.proto, with every location already named. */
#include "export/pprof.h"

#include <stdlib.h>
#include <string.h>

#include "export/protobuf.h"

/* Its field's number, and its length. */
#define STRING_OVERHEAD 4

/* Field numbers, by message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
	PROFILE_DEFAULT_TYPE,
};
enum {
	TYPE_NAME = 1,
	TYPE_UNIT
};
enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_TEXT
};
enum {
	MAPPING_ID = 1,
	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_INLINES = 10
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_ADDRESS,
	LOCATION_LINE
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_FILE = 4,
	FUNCTION_LINE
};

/*
 * Identifiers are our own numbers plus one. The location after the last marks a cut, and
 * those after it are processes.
 */
struct writer {
	struct op_model *model;
	struct op_message profile;
	struct op_strings strings;
	size_t string_bytes;
	struct op_strings functions;
	struct op_strings processes;
	bool *location_written;
};

static void put_text(struct writer *writer, struct op_message *message, unsigned int field,
		     const char *text)
{
	size_t known = writer->strings.count;
	uint32_t number = op_strings_take(&writer->strings, op_printable(text));

	if (number == known)
		writer->string_bytes += strlen(writer->strings.items[number]) + STRING_OVERHEAD;
	op_put_number(message, field, number);
}

static void put_type(struct writer *writer, unsigned int field, const char *name, const char *unit)
{
	struct op_message type = { 0 };

	put_text(writer, &type, TYPE_NAME, name);
	put_text(writer, &type, TYPE_UNIT, unit);
	op_put_message(&writer->profile, field, &type);
}

static uint64_t period_of(const struct op_event *event)
{
	return event->period_ns ?: event->count;
}

/* Each event has two values: its samples, and the time or the events that they stand for. */
static void put_types(struct writer *writer)
{
	const struct op_columns *columns = &writer->model->columns;

	for (size_t i = 0; i < columns->count; i++) {
		const struct op_event *event = columns->events[i];
		const char *unit = event->period_ns ? "nanoseconds" : "count";
		char *name = i && !strcmp(event->name, columns->events[i - 1]->name) ?
				     op_format("%s_%zu", event->name, i + 1) :
				     op_strdup(event->name);
		char *samples =
			columns->count > 1 ? op_format("%s_samples", name) : op_strdup("samples");

		put_type(writer, PROFILE_SAMPLE_TYPE, samples, "count");
		put_type(writer, PROFILE_SAMPLE_TYPE, name, unit);
		if (!i) {
			put_text(writer, &writer->profile, PROFILE_DEFAULT_TYPE, samples);
			put_type(writer, PROFILE_PERIOD_TYPE, name, unit);
			op_put_number(&writer->profile, PROFILE_PERIOD, period_of(event));
		}
		free(samples);
		free(name);
	}
}

static void put_mapping(struct writer *writer, uint32_t object)
{
	struct op_message mapping = { 0 };

	op_put_number(&mapping, MAPPING_ID, object + 1);
	op_put_number(&mapping, MAPPING_LIMIT, UINT64_MAX);
	put_text(writer, &mapping, MAPPING_FILE,
		 writer->model->profile->images.objects[object].name);
	/* So that pprof does not look for the file. */
	for (unsigned int field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
		op_put_number(&mapping, field, true);
	op_put_message(&writer->profile, PROFILE_MAPPING, &mapping);
}

/* pprof takes it for the program. */
static uint32_t busiest_application(const struct op_profile *profile)
{
	uint64_t *samples = op_calloc(profile->images.nr_objects, sizeof(*samples));
	uint32_t busiest = 0;

	op_for_each_trace(trace, profile) {
		uint32_t application = trace->application;

		samples[application] += trace->count;
		if (samples[application] > samples[busiest])
			busiest = application;
	}
	free(samples);
	return busiest;
}

/* A line's file is its function's, so a function that spans files is one for each. */
static void put_line(struct writer *writer, struct op_message *location, const char *name,
		     struct op_line line, unsigned int first_line)
{
	size_t nr_known = writer->functions.count;
	uint32_t number = op_strings_take(
		&writer->functions, op_format("%zu %s%s", strlen(name), name, line.file ?: ""));
	struct op_message message = { 0 };

	if (number == nr_known) {
		op_put_number(&message, FUNCTION_ID, number + 1);
		put_text(writer, &message, FUNCTION_NAME, name);
		put_text(writer, &message, FUNCTION_FILE, line.file ?: "");
		op_put_number(&message, FUNCTION_LINE, first_line);
		op_put_message(&writer->profile, PROFILE_FUNCTION, &message);
	}
	op_put_number(&message, LINE_FUNCTION, number + 1);
	op_put_number(&message, LINE_NUMBER, line.number);
	op_put_message(location, LOCATION_LINE, &message);
}

static void put_lines(struct writer *writer, struct op_message *location, uint32_t number)
{
	struct op_model *model = writer->model;
	const struct op_profile *profile = model->profile;
	const struct op_model_function *function = &model->functions[op_node_at(model, number)];
	const struct op_chain *chain = op_chain_at(&model->inlines, number);
	const struct op_inlined *link = chain->links;

	for (; link->name; link++) {
		char *name = op_demangle(link->name, profile->options->demangling);

		put_line(writer, location, name, link->line, link->declared.number);
		free(name);
	}
	put_line(writer, location, function->name,
		 link->line.file ? link->line :
				   op_function_line(profile, profile->locations[number].function),
		 function->line);
}

static uint64_t location_id(struct writer *writer, uint32_t number)
{
	const struct op_profile *profile = writer->model->profile;
	struct op_message message = { 0 };

	if (writer->location_written[number])
		return number + 1;
	writer->location_written[number] = true;
	op_put_number(&message, LOCATION_ID, number + 1);
	if (number == profile->nr_locations) {
		put_line(writer, &message, OP_CUT_NAME, (struct op_line){ 0 }, 0);
	} else {
		const struct op_location *location = &profile->locations[number];

		op_put_number(&message, LOCATION_MAPPING,
			      profile->functions[location->function].object + 1);
		op_put_number(&message, LOCATION_ADDRESS, location->address);
		put_lines(writer, &message, number);
	}
	op_put_message(&writer->profile, PROFILE_LOCATION, &message);
	return number + 1;
}

static void put_label(struct writer *writer, struct op_message *sample, const char *key,
		      const char *text)
{
	struct op_message label = { 0 };

	put_text(writer, &label, LABEL_KEY, key);
	put_text(writer, &label, LABEL_TEXT, text);
	op_put_message(sample, SAMPLE_LABEL, &label);
}

static void put_stack(struct writer *writer, struct op_message *list, const struct op_trace *trace)
{
	const struct op_profile *profile = writer->model->profile;
	struct op_call_path path;

	op_path_of(profile, trace, &path);
	for (size_t i = 0; i < path.length; i++)
		op_put_varint(list, location_id(writer, path.locations[i]));
	if (op_is_cut(profile, trace))
		op_put_varint(list, location_id(writer, profile->nr_locations));
}

static uint64_t amount_of(const struct op_trace *trace, const struct op_event *event)
{
	return event->period_ns ? trace->ns : trace->count * event->count;
}

static void put_sample(struct writer *writer, const struct op_trace *trace)
{
	const struct op_profile *profile = writer->model->profile;
	const struct op_columns *columns = &writer->model->columns;
	const struct op_context *context = op_trace_context(profile, trace);
	struct op_message sample = { 0 }, list = { 0 };

	put_stack(writer, &list, trace);
	if (op_is_cut(profile, trace))
		put_label(writer, &sample, "cut", op_cut_cause(trace->end)->name);
	op_put_message(&sample, SAMPLE_LOCATIONS, &list);

	for (size_t i = 0; i < columns->count; i++) {
		bool is_own = i == columns->of_group[trace->group];

		op_put_varint(&list, is_own ? trace->count : 0);
		op_put_varint(&list, is_own ? amount_of(trace, columns->events[i]) : 0);
	}
	op_put_message(&sample, SAMPLE_VALUES, &list);
	put_label(writer, &sample, "program",
		  op_image_object(&profile->images, context->application)->name);
	if (context->process_name) {
		put_label(writer, &sample, "process", op_process_name(profile, context));
		put_label(writer, &sample, "thread", op_thread_name(profile, context));
	}
	if (op_is_elapsed_time(profile->groups[trace->group].event))
		put_label(writer, &sample, "state", op_state_names[context->state]);
	op_put_message(&writer->profile, PROFILE_SAMPLE, &sample);
}

static void put_duration(struct writer *writer)
{
	op_put_number(&writer->profile, PROFILE_DURATION,
		      op_elapsed_ns(&writer->model->profile->recording));
}

static void put_subject(struct writer *writer)
{
	const struct op_profile *profile = writer->model->profile;
	struct op_words lines = { 0 };

	if (profile->recording.session.run.started)
		op_put_number(&writer->profile, PROFILE_TIME,
			      profile->recording.session.run.started * 1000000000);
	if (profile->recording.session.run.rotation)
		put_duration(writer);
	op_list_subject(&lines, profile);
	op_list_warnings(&lines, &profile->quality, OP_ON_SAMPLES);
	for (size_t i = 0; i < lines.count; i++)
		put_text(writer, &writer->profile, PROFILE_COMMENT, lines.items[i]);
	op_words_free(&lines);
}

static struct writer start_writing(struct op_model *model)
{
	struct writer writer = { model, .location_written = op_calloc(
						model->profile->nr_locations + 1, sizeof(bool)) };

	op_strings_add(&writer.strings, "");
	return writer;
}

static void put_mappings(struct writer *writer)
{
	const struct op_profile *profile = writer->model->profile;
	uint32_t program = busiest_application(profile);

	put_mapping(writer, program);
	for (size_t i = 0; i < profile->images.nr_objects; i++) {
		if (i != program)
			put_mapping(writer, i);
	}
}

static void finish_writing(struct writer *writer, FILE *out)
{
	for (size_t i = 0; i < writer->strings.count; i++)
		op_put_bytes(&writer->profile, PROFILE_STRING, writer->strings.items[i],
			     strlen(writer->strings.items[i]));
	op_write_compressed(&writer->profile, out);
	op_strings_free(&writer->strings);
	op_strings_free(&writer->functions);
	op_strings_free(&writer->processes);
	free(writer->location_written);
}

void op_write_pprof(struct op_model *model)
{
	struct writer writer = start_writing(model);

	put_types(&writer);
	put_mappings(&writer);
	op_for_each_trace(trace, model->profile)
		put_sample(&writer, trace);
	put_subject(&writer);
	finish_writing(&writer, model->out);
}

static uint64_t process_id(struct writer *writer, const char *name)
{
	size_t known = writer->processes.count;
	uint32_t number = op_strings_add(&writer->processes, name);
	uint64_t id = writer->model->profile->nr_locations + 2 + number;
	struct op_message message = { 0 };

	if (number == known) {
		op_put_number(&message, LOCATION_ID, id);
		put_line(writer, &message, name, (struct op_line){ 0 }, 0);
		op_put_message(&writer->profile, PROFILE_LOCATION, &message);
	}
	return id;
}

static void put_sample_of_piece(struct writer *writer, const struct op_trace *trace)
{
	const struct op_profile *profile = writer->model->profile;
	const struct op_context *context = op_trace_context(profile, trace);
	const struct op_event *event = profile->groups[trace->group].event;
	struct op_message sample = { 0 }, list = { 0 };

	put_stack(writer, &list, trace);
	op_put_varint(&list, process_id(writer, op_process_name(profile, context)));
	op_put_message(&sample, SAMPLE_LOCATIONS, &list);
	op_put_varint(&list, trace->count);
	op_put_varint(&list, amount_of(trace, event));
	op_put_message(&sample, SAMPLE_VALUES, &list);
	if (op_is_elapsed_time(event))
		put_label(writer, &sample, "state", op_state_names[context->state]);
	op_put_message(&writer->profile, PROFILE_SAMPLE, &sample);
}

/* Moves on to a trace of the piece's type. NULL after the last. */
static const struct op_trace *seek_trace(const struct op_model *model, struct op_pprof_piece *piece)
{
	for (; piece->next_trace < model->profile->nr_traces; piece->next_trace++) {
		const struct op_trace *trace = &model->profile->traces[piece->next_trace];

		if (piece->columns[model->columns.of_group[trace->group]])
			return trace;
	}
	return NULL;
}

void op_write_pprof_piece(struct op_model *model, struct op_pprof_piece *piece, FILE *out)
{
	const struct op_trace *trace = seek_trace(model, piece);
	const struct op_event *event = model->profile->groups[trace->group].event;
	const char *unit = event->period_ns ? "nanoseconds" : "count";
	struct writer writer = start_writing(model);
	size_t nr_samples = 0;

	put_type(&writer, PROFILE_SAMPLE_TYPE, "samples", "count");
	put_type(&writer, PROFILE_SAMPLE_TYPE, piece->type, unit);
	put_type(&writer, PROFILE_PERIOD_TYPE, piece->type, unit);
	op_put_number(&writer.profile, PROFILE_PERIOD, period_of(event));
	op_put_number(&writer.profile, PROFILE_TIME, piece->time_ns);
	put_duration(&writer);
	put_mappings(&writer);
	do {
		put_sample_of_piece(&writer, trace);
		piece->next_trace++;
		trace = seek_trace(model, piece);
	} while (trace && ++nr_samples < piece->most_samples &&
		 writer.profile.size + writer.string_bytes < piece->most_bytes);
	finish_writing(&writer, out);
}
