// SPDX-License-Identifier: GPL-2.0
/* A window of the timeline becomes a session like any other, so every report can show it. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "profile/recording.h"
#include "profile/sleeps.h"
#include "tar/tar.h"

#define DEFAULT_WITHIN_NS 50000000

static int read_timeline(struct op_recording *recording, struct op_session *session,
			 struct op_error *error)
{
	char *path = op_format("%s/" OP_TIMELINE_FILE, recording->first_session);
	int fd = op_input_open(path, error), result = -1;
	struct op_error cause;
	uint8_t *bytes;
	size_t size;

	if (fd < 0 && errno == ENOENT)
		op_fail(error,
			"%s has no timeline: record with --timeline. With --timeline=SECONDS, only snapshots have one",
			recording->first_session);
	if (fd >= 0) {
		bytes = op_read_whole(fd, &size, &cause);
		result = op_close_and_return(fd, bytes ? op_timeline_decode(&recording->timeline,
									    session, bytes, size,
									    &cause) :
							 -1);
		if (result)
			op_fail(error, "%s: %s", path, cause.text);
		free(bytes);
	}
	free(path);
	return result;
}

/* "#N" is the Nth mark. Anything else is the first after @after that has that text, or matches it. */
static const struct op_mark *find_mark(const struct op_timeline *timeline, const char *word,
				       const struct op_mark *after)
{
	uint64_t number;

	if (*word == '#' && op_parse_number(word + 1, &number))
		return number && number <= timeline->nr_marks ? &timeline->marks[number - 1] : NULL;
	for (size_t i = after ? after - timeline->marks + 1 : 0; i < timeline->nr_marks; i++) {
		if (!strcmp(word, timeline->marks[i].text) ||
		    !fnmatch(word, timeline->marks[i].text, 0))
			return &timeline->marks[i];
	}
	return NULL;
}

static void narrow(struct op_recording *recording, uint64_t from_ns, uint64_t to_ns)
{
	if (from_ns > recording->from_ns)
		recording->from_ns = from_ns;
	if (to_ns < recording->to_ns)
		recording->to_ns = to_ns;
}

static int narrow_by_marks(struct op_recording *recording, const struct op_words *values,
			   struct op_error *error)
{
	const struct op_mark *from = NULL;
	uint64_t within = DEFAULT_WITHIN_NS;

	if (values[OP_TAG_WITHIN].count && !values[OP_TAG_AROUND].count)
		return op_fail(error, "within: goes with around:MARK");
	if (values[OP_TAG_WITHIN].count)
		op_take_seconds(&(const char *){ values[OP_TAG_WITHIN].items[0] }, &within);
	for (enum op_tag tag = OP_TAG_FROM; tag <= OP_TAG_AROUND; tag++) {
		const struct op_mark *mark;

		if (!values[tag].count)
			continue;
		mark = find_mark(&recording->timeline, values[tag].items[0], from);
		if (!mark)
			return op_fail(error,
				       "there is no mark \"%s\"%s; opreport --marks lists them",
				       values[tag].items[0],
				       from ? " after the one that from: names" : "");
		if (tag == OP_TAG_FROM)
			from = mark;
		if (tag == OP_TAG_AROUND)
			narrow(recording, mark->ns > within ? mark->ns - within : 0,
			       mark->ns + within);
		else
			narrow(recording, tag == OP_TAG_FROM ? mark->ns : 0,
			       tag == OP_TAG_TO ? mark->ns : UINT64_MAX);
	}
	return 0;
}

/* A pass that lists no sample, so that only those between the marks need fit in memory. */
static int read_marks(struct op_recording *recording, const struct op_words *values,
		      struct op_error *error)
{
	struct op_session unused = { 0 };
	int result;

	recording->timeline.keep_from_ns = UINT64_MAX;
	result = read_timeline(recording, &unused, error) ?:
							    narrow_by_marks(recording, values, error);
	op_session_free(&unused);
	op_timeline_free(&recording->timeline);
	return result;
}

/* Only a snapshot has since_ns. Its totals were made from its timeline, so the two must agree. */
static void check_snapshot(struct op_recording *recording)
{
	uint64_t total = 0;

	op_for_each_stack(stack, &recording->session.stacks)
		total += stack->count;
	if (recording->timeline.since_ns && recording->timeline.total < total)
		op_words_add(&recording->damage,
			     "its timeline is damaged, and lacks samples that the totals have");
}

static void count_moments(struct op_recording *recording)
{
	const struct op_timeline *timeline = &recording->timeline;
	const struct op_stack_table *stacks = &recording->session.stacks;

	op_for_each_stack(stack, stacks)
		stack->count = 0;
	for (size_t i = 0; i < timeline->nr_moments; i++)
		op_stack_at(stacks, timeline->moments[i].stack)->count +=
			timeline->moments[i].weight;
}

static void clip_moments(struct op_recording *recording)
{
	struct op_timeline *timeline = &recording->timeline;
	size_t kept = 0;

	for (size_t i = 0; recording->from_ns <= recording->to_ns && i < timeline->nr_moments;
	     i++) {
		struct op_moment moment = timeline->moments[i];

		if (op_clip_moment(&moment, op_moment_event(&recording->session, &moment),
				   recording->from_ns, recording->to_ns))
			timeline->moments[kept++] = moment;
	}
	timeline->nr_moments = kept;
	count_moments(recording);
}

/* The timeline knows each sample's CPU and thread, whether or not the session separates them. */
static void keep_selected_moments(struct op_recording *recording,
				  const struct op_specification *specification)
{
	struct op_timeline *timeline = &recording->timeline;
	size_t kept = 0;

	for (size_t i = 0; i < timeline->nr_moments; i++) {
		const struct op_moment *moment = &timeline->moments[i];

		if (op_specification_allows(specification, OP_TAG_CPU, moment->cpu) &&
		    op_specification_allows(specification, OP_TAG_TID, moment->tid) &&
		    op_specification_allows(specification, OP_TAG_TGID, moment->tgid))
			timeline->moments[kept++] = *moment;
	}
	timeline->nr_moments = kept;
	count_moments(recording);
}

/* The timeline keeps its own run: a later one may have added to the totals alone. */
static void replace_stacks(struct op_recording *recording, struct op_session *timed)
{
	struct op_session *totals = &recording->session;

	/* One from a release that stored no intervals has only the whole session's counts. */
	for (size_t i = 0; !timed->nr_intervals && i < totals->nr_stats; i++)
		op_session_add_stat(timed, totals->stats[i].name, totals->stats[i].value);
	for (size_t i = 0; i < totals->nr_notes; i++)
		op_session_add_note(timed, totals->notes[i]);
	if (timed->damage)
		op_words_add(&recording->damage, timed->damage);
	op_judge_sleeps(timed, &recording->timeline, totals);
	op_session_free(totals);
	*totals = *timed;
}

/* Cuts the timeline down to the window, and gives that its own counts, date and audit. */
static void cut_out_window(struct op_recording *recording)
{
	const struct op_timeline *timeline = &recording->timeline;
	/* Count losses over the times asked for: some may follow the last sample that was kept. */
	uint64_t from_ns =
		recording->from_ns > timeline->since_ns ? recording->from_ns : timeline->since_ns;
	uint64_t to_ns = recording->to_ns;

	narrow(recording, timeline->first_ns, timeline->last_ns);
	clip_moments(recording);
	recording->audit = (struct op_audit){ 0 };
	if (!recording->session.nr_intervals)
		return;
	op_session_count_intervals(&recording->session, from_ns, to_ns);
	recording->audit = op_audit_session(&recording->session);
}

int op_load_window(struct op_recording *recording, const struct op_specification *specification,
		   struct op_error *error)
{
	const struct op_words *values = specification->values;
	struct op_timeline *timeline = &recording->timeline;
	struct op_session timed = { 0 };

	recording->to_ns = UINT64_MAX;
	if (values[OP_TAG_TIME].count)
		op_parse_time_range(values[OP_TAG_TIME].items[0], &recording->from_ns,
				    &recording->to_ns);
	if ((values[OP_TAG_FROM].count || values[OP_TAG_TO].count || values[OP_TAG_AROUND].count ||
	     values[OP_TAG_WITHIN].count) &&
	    read_marks(recording, values, error))
		return -1;
	timeline->keep_from_ns = recording->from_ns;
	timeline->keep_to_ns = recording->to_ns;
	if (read_timeline(recording, &timed, error)) {
		op_session_free(&timed);
		return -1;
	}
	check_snapshot(recording);
	replace_stacks(recording, &timed);
	if (!recording->session.stacks.nr_stacks)
		return op_fail(error, "the timeline in %s has no samples%s",
			       recording->first_session,
			       recording->session.damage ? " that can be read: it is damaged" : "");
	cut_out_window(recording);
	keep_selected_moments(recording, specification);
	if (!timeline->nr_moments)
		return op_fail(
			error,
			"no sample of the timeline is selected%s. It runs from %.6f to %.6f s of CLOCK_MONOTONIC",
			op_count_lost(&recording->session) ? ", and some were lost" : "",
			timeline->first_ns / 1e9, timeline->last_ns / 1e9);
	return 0;
}
