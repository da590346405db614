// SPDX-License-Identifier: GPL-2.0
#include "upload.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "export/pprof.h"

/* Pyroscope's default limit. */
#define MOST_SAMPLES 16000
/* Its limit is 4 MB, but its rate limiter never admits more than a burst, which is 2 MB. */
#define MOST_BYTES (1 << 20)
#define DEFAULT_SERVICE "oprofile"
#define NS_A_MILLISECOND 1000000

/* Field numbers, in api/push/v1/push.proto and api/types/v1/types.proto. */
enum {
	REQUEST_SERIES = 1
};
enum {
	SERIES_LABEL = 1,
	SERIES_SAMPLE
};
enum {
	LABEL_NAME = 1,
	LABEL_VALUE
};
enum {
	SAMPLE_PROFILE = 1,
	SAMPLE_ID
};

static void put_text(struct op_message *message, unsigned int field, const char *text)
{
	op_put_bytes(message, field, text, strlen(text));
}

/* Every release of the server takes these in a name. A new string. */
static char *plain_name(const char *text, size_t length)
{
	char *name =
		op_format("%s%.*s", isalpha((unsigned char)*text) ? "" : "x", (int)length, text);

	for (char *at = name; *at; at++) {
		if (!isalnum((unsigned char)*at))
			*at = '_';
	}
	return name;
}

static void put_label(struct op_message *series, const char *name, const char *value)
{
	struct op_message label = { 0 };
	/* The server refuses what is not UTF-8. */
	char *printable = op_printable(value);

	put_text(&label, LABEL_NAME, name);
	put_text(&label, LABEL_VALUE, printable);
	op_put_message(series, SERIES_LABEL, &label);
	free(printable);
}

static void put_labels(struct op_message *series, const char *kind, const char *labels)
{
	struct op_strings names = { 0 };
	struct op_words words = { 0 };

	put_label(series, "__name__", kind);
	op_list_labels(&words, labels);
	op_words_add(&words, "service_name=" DEFAULT_SERVICE);
	for (size_t i = 0; i < words.count; i++) {
		size_t length = strcspn(words.items[i], "="), known = names.count;

		if (op_strings_take(&names, plain_name(words.items[i], length)) == known)
			put_label(series, names.items[known], words.items[i] + length + 1);
	}
	op_words_free(&words);
	op_strings_free(&names);
}

/* A UUID of version 8, whose bits are the maker's own. */
static char *make_id(uint64_t identity, size_t piece)
{
	uint64_t high = op_hash_word(identity, piece), low = op_hash_word(high, identity);

	return op_format("%08" PRIx64 "-%04" PRIx64 "-8%03" PRIx64 "-%04" PRIx64 "-%012" PRIx64,
			 high >> 32, high >> 16 & 0xffff, high & 0xfff, 0x8000 | low >> 50,
			 low & UINT64_C(0xffffffffffff));
}

/* A new string: "cpu" and "wall" are the sample types that Grafana knows. */
static char *type_of(const struct op_event *event)
{
	char *type;

	if (op_is_cpu_time(event) && event->period_ns)
		return op_strdup("cpu");
	type = plain_name(event->name, strlen(event->name));
	for (char *at = type; *at; at++)
		*at = tolower((unsigned char)*at);
	return type;
}

struct job {
	struct server *server;
	struct op_model model;
	uint64_t identity;
	char *labels;
	size_t nr_pieces;
};

/*
 * The server does not go by the ID: of one series' profiles that have the same time, it keeps one.
 * So each piece gets a millisecond of its own, and always the same. Those of a profile start at a
 * place within its first second that it alone is likely to have, as devices may share all labels.
 */
static uint64_t time_of_piece(const struct job *job)
{
	return job->model.profile->recording.session.run.started * OP_NS_A_SECOND +
	       (job->identity % 1000 + job->nr_pieces) * NS_A_MILLISECOND;
}

static enum outcome send_piece(struct job *job, struct op_pprof_piece *piece, char **reason)
{
	struct op_message request = { 0 }, series = { 0 }, sample = { 0 };
	char *bytes = NULL, *id = make_id(job->identity, job->nr_pieces);
	size_t size = 0;
	FILE *out = open_memstream(&bytes, &size);
	enum outcome outcome;

	if (!out)
		op_die("out of memory");
	piece->time_ns = time_of_piece(job);
	job->nr_pieces++;
	op_write_pprof_piece(&job->model, piece, out);
	if (fclose(out))
		op_die("out of memory");
	op_put_bytes(&sample, SAMPLE_PROFILE, bytes, size);
	put_text(&sample, SAMPLE_ID, id);
	put_labels(&series, strcmp(piece->type, "cpu") ? piece->type : "process_cpu", job->labels);
	op_put_message(&series, SERIES_SAMPLE, &sample);
	op_put_message(&request, REQUEST_SERIES, &series);
	outcome = server_push(job->server, &request,
			      piece->time_ns / OP_NS_A_SECOND > (uint64_t)time(NULL), reason);
	free(request.bytes);
	free(bytes);
	free(id);
	return outcome;
}

static enum outcome send_type(struct job *job, const struct op_strings *types,
			      const uint32_t *type_of_column, uint32_t type, char **reason)
{
	bool *columns = op_calloc(job->model.columns.count, sizeof(*columns));
	struct op_pprof_piece piece = { types->items[type], columns, .most_samples = MOST_SAMPLES,
					.most_bytes = MOST_BYTES };
	enum outcome outcome = ACCEPTED;

	for (size_t i = 0; i < job->model.columns.count; i++)
		columns[i] = type_of_column[i] == type;
	while (outcome == ACCEPTED && piece.next_trace < job->model.profile->nr_traces)
		outcome = send_piece(job, &piece, reason);
	free(columns);
	return outcome;
}

enum outcome upload(struct server *server, const struct op_profile *profile, uint64_t identity,
		    const char *labels, char **reason)
{
	struct op_run run = profile->recording.session.run;
	struct job job = { server, .identity = identity };
	enum outcome outcome = ACCEPTED;
	struct op_strings types = { 0 };
	uint32_t *type_of_column;

	run.labels = op_format("%s%s", labels, run.labels);
	job.labels = op_labels_of(&run);
	op_model_build(&job.model, profile, NULL);
	type_of_column = op_calloc(job.model.columns.count, sizeof(*type_of_column));
	for (size_t i = 0; i < job.model.columns.count; i++)
		type_of_column[i] = op_strings_take(&types, type_of(job.model.columns.events[i]));
	for (size_t type = 0; outcome == ACCEPTED && type < types.count; type++)
		outcome = send_type(&job, &types, type_of_column, type, reason);
	op_strings_free(&types);
	free(type_of_column);
	op_model_free(&job.model);
	free(job.labels);
	free(run.labels);
	return outcome;
}
