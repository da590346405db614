// SPDX-License-Identifier: GPL-2.0
/* A window of the timeline becomes a session like any other, so every report can show it. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"
#include "tar/tar.h"

#define DEFAULT_WITHIN_NS 50000000

static int read_timeline(struct op_profile *profile, struct op_session *session,
			 const char *directory, struct op_error *error)
{
	char *path = op_format("%s/" OP_TIMELINE_FILE, directory);
	int fd = op_input_open(path, error), result = -1;
	struct op_error cause;
	uint8_t *bytes;
	size_t size;

	if (fd < 0 && errno == ENOENT)
		op_fail(error,
			"%s has no timeline: record with --timeline. With --timeline=SECONDS, only snapshots have one",
			directory);
	if (fd >= 0) {
		bytes = op_read_whole(fd, &size, &cause);
		result = op_close_and_return(fd,
					     bytes ? op_timeline_decode(&profile->timeline, session,
									bytes, size, &cause) :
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

static void narrow(struct op_profile *profile, uint64_t from_ns, uint64_t to_ns)
{
	if (from_ns > profile->from_ns)
		profile->from_ns = from_ns;
	if (to_ns < profile->to_ns)
		profile->to_ns = to_ns;
}

static int narrow_by_marks(struct op_profile *profile, const struct op_words *values,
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
		mark = find_mark(&profile->timeline, values[tag].items[0], from);
		if (!mark)
			return op_fail(error,
				       "there is no mark \"%s\"%s; opreport --marks lists them",
				       values[tag].items[0],
				       from ? " after the one that from: names" : "");
		if (tag == OP_TAG_FROM)
			from = mark;
		if (tag == OP_TAG_AROUND)
			narrow(profile, mark->ns > within ? mark->ns - within : 0,
			       mark->ns + within);
		else
			narrow(profile, tag == OP_TAG_FROM ? mark->ns : 0,
			       tag == OP_TAG_TO ? mark->ns : UINT64_MAX);
	}
	return 0;
}

/* A pass that lists no sample, so that only those between the marks need fit in memory. */
static int read_marks(struct op_profile *profile, const char *directory,
		      const struct op_words *values, struct op_error *error)
{
	struct op_session unused = { 0 };
	int result;

	profile->timeline.keep_from_ns = UINT64_MAX;
	result = read_timeline(profile, &unused, directory, error) ?:
			 narrow_by_marks(profile, values, error);
	op_session_free(&unused);
	op_timeline_free(&profile->timeline);
	return result;
}

/* A snapshot's totals are made from its timeline, and no other timeline has a starting time. */
static void check_since(struct op_profile *profile)
{
	uint64_t total = 0;

	op_for_each_stack(stack, &profile->session.stacks)
		total += stack->count;
	if (profile->timeline.since_ns && profile->timeline.total < total)
		op_words_add(&profile->quality.warnings,
			     "its timeline is damaged, and lacks samples that the totals have");
}

static void count_moments(struct op_profile *profile)
{
	const struct op_timeline *timeline = &profile->timeline;
	const struct op_stack_table *stacks = &profile->session.stacks;

	op_for_each_stack(stack, stacks)
		stack->count = 0;
	for (size_t i = 0; i < timeline->nr_moments; i++)
		op_stack_at(stacks, timeline->moments[i].stack)->count +=
			timeline->moments[i].weight;
}

static void clip_moments(struct op_profile *profile)
{
	struct op_timeline *timeline = &profile->timeline;
	size_t kept = 0;

	for (size_t i = 0; profile->from_ns <= profile->to_ns && i < timeline->nr_moments; i++) {
		struct op_moment moment = timeline->moments[i];

		if (op_clip_moment(&moment, op_moment_event(&profile->session, &moment),
				   profile->from_ns, profile->to_ns))
			timeline->moments[kept++] = moment;
	}
	timeline->nr_moments = kept;
	count_moments(profile);
}

/* The timeline knows each sample's CPU and thread, whether or not the session separates them. */
static void keep_selected_moments(struct op_profile *profile,
				  const struct op_specification *specification)
{
	struct op_timeline *timeline = &profile->timeline;
	size_t kept = 0;

	for (size_t i = 0; i < timeline->nr_moments; i++) {
		const struct op_moment *moment = &timeline->moments[i];

		if (op_specification_allows(specification, OP_TAG_CPU, moment->cpu) &&
		    op_specification_allows(specification, OP_TAG_TID, moment->tid) &&
		    op_specification_allows(specification, OP_TAG_TGID, moment->tgid))
			timeline->moments[kept++] = *moment;
	}
	timeline->nr_moments = kept;
	count_moments(profile);
}

/* The timeline keeps its own run: a later one may have added to the totals alone. */
static void replace_stacks(struct op_profile *profile, struct op_session *timed)
{
	struct op_session *totals = &profile->session;

	/* One from a release that stored no intervals has only the whole session's counts. */
	for (size_t i = 0; !timed->nr_intervals && i < totals->nr_stats; i++)
		op_session_add_stat(timed, totals->stats[i].name, totals->stats[i].value);
	for (size_t i = 0; i < totals->nr_notes; i++)
		op_session_add_note(timed, totals->notes[i]);
	if (timed->damage)
		op_words_add(&profile->quality.warnings, timed->damage);
	op_judge_sleeps(timed, &profile->timeline, totals);
	op_session_free(totals);
	*totals = *timed;
}

/* Cuts the timeline down to the window, and gives that its own counts, date and audit. */
static void cut_out_window(struct op_profile *profile)
{
	const struct op_timeline *timeline = &profile->timeline;
	/* As they were asked for: samples may have been lost after the last that was kept. */
	uint64_t from_ns =
		profile->from_ns > timeline->since_ns ? profile->from_ns : timeline->since_ns;
	uint64_t to_ns = profile->to_ns;

	narrow(profile, timeline->first_ns, timeline->last_ns);
	clip_moments(profile);
	profile->audit = (struct op_audit){ 0 };
	if (!profile->session.nr_intervals)
		return;
	op_session_count_intervals(&profile->session, from_ns, to_ns);
	profile->audit = op_audit_session(&profile->session);
}

int op_load_window(struct op_profile *profile, const char *directory,
		   const struct op_specification *specification, struct op_error *error)
{
	const struct op_words *values = specification->values;
	struct op_timeline *timeline = &profile->timeline;
	struct op_session timed = { 0 };

	profile->to_ns = UINT64_MAX;
	if (values[OP_TAG_TIME].count)
		op_parse_time_range(values[OP_TAG_TIME].items[0], &profile->from_ns,
				    &profile->to_ns);
	if ((values[OP_TAG_FROM].count || values[OP_TAG_TO].count || values[OP_TAG_AROUND].count ||
	     values[OP_TAG_WITHIN].count) &&
	    read_marks(profile, directory, values, error))
		return -1;
	timeline->keep_from_ns = profile->from_ns;
	timeline->keep_to_ns = profile->to_ns;
	if (read_timeline(profile, &timed, directory, error)) {
		op_session_free(&timed);
		return -1;
	}
	check_since(profile);
	replace_stacks(profile, &timed);
	if (!profile->session.stacks.nr_stacks)
		return op_fail(error, "the timeline in %s has no samples%s", directory,
			       profile->session.damage ? " that can be read: it is damaged" : "");
	cut_out_window(profile);
	keep_selected_moments(profile, specification);
	if (!timeline->nr_moments)
		return op_fail(
			error,
			"no sample of the timeline is selected%s. It runs from %.6f to %.6f s of CLOCK_MONOTONIC",
			op_count_lost(&profile->session) ? ", and some were lost" : "",
			timeline->first_ns / 1e9, timeline->last_ns / 1e9);
	return 0;
}

static int locate_trace(const void *word, const void *trace)
{
	return op_compare(*(const uint32_t *)word, ((const struct op_trace *)trace)->stored);
}

/* Traces are in the order of their stacks. */
const struct op_trace *op_moment_trace(const struct op_profile *profile,
				       const struct op_moment *moment)
{
	return bsearch(&moment->stack, profile->traces, profile->nr_traces,
		       sizeof(*profile->traces), locate_trace);
}
