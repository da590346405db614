// SPDX-License-Identifier: GPL-2.0
/* Reads a timeline from bytes that may be damaged or hostile. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "session/format.h"
#include "session/numbers.h"
#include "timeline/timeline.h"

/* As for a session: no report's sum can overflow. */
#define MAX_TOTAL (UINT64_C(1) << 56)
#define MAX_TICK (UINT64_C(1) << (62 - TICK_SHIFT))
/* False headers may overlap. This many times the file's size is checked, so the work is linear. */
#define MAX_PASSES 8

struct reader {
	struct op_timeline *timeline;
	struct op_session *session;
	const uint8_t *end;
	uint64_t since_ns;
	uint64_t total;
	size_t good_bytes;
	uint64_t checked_bytes;
};

struct segment {
	struct op_session stacks;
	/* By op_stack_id(): that stack's first word, or OP_NOT_FOUND. */
	uint32_t *words;
	size_t nr_ids;
	/* What the next entry is a difference from. */
	uint64_t tick;
	struct op_moment last;
};

bool op_clip_moment(struct op_moment *moment, const struct op_event *event, uint64_t from_ns,
		    uint64_t to_ns)
{
	uint64_t start = op_moment_start(moment, event), length;

	moment->rounding_ns = 0;
	if (start >= from_ns && moment->ns <= to_ns)
		return true;
	if (moment->ns <= from_ns || start >= to_ns)
		return false;
	if (moment->ns > to_ns)
		moment->ns = to_ns;
	length = moment->ns - (start > from_ns ? start : from_ns);
	moment->weight = (length + event->period_ns / 2) / event->period_ns;
	moment->rounding_ns = moment->weight * event->period_ns - length;
	return moment->weight;
}

static void widen_extent(struct op_timeline *timeline, uint64_t from_ns, uint64_t to_ns)
{
	if (from_ns < timeline->first_ns)
		timeline->first_ns = from_ns;
	if (to_ns > timeline->last_ns)
		timeline->last_ns = to_ns;
}

static void list_moment(struct op_timeline *timeline, const struct op_moment *moment,
			const struct op_event *event)
{
	uint64_t start = op_moment_start(moment, event);

	if (moment->ns < timeline->keep_from_ns ||
	    (timeline->keep_to_ns && start > timeline->keep_to_ns))
		widen_extent(timeline, start, moment->ns);
	else if (timeline->nr_moments <= OP_MAX_MOMENTS)
		*op_append(timeline->moments, timeline->nr_moments) = *moment;
}

static void get_sample(struct reader *reader, struct segment *segment, struct op_input *in,
		       uint32_t weight)
{
	struct op_moment moment = segment->last;
	uint64_t id = op_get_u64(in);
	const struct op_event *event;

	if (in->bad || id >= segment->nr_ids || segment->words[id] == OP_NOT_FOUND || !weight ||
	    weight > MAX_TOTAL - reader->total) {
		op_reject(in);
		return;
	}
	moment.ns = segment->tick << TICK_SHIFT;
	moment.stack = segment->words[id];
	moment.weight = weight;
	event = op_moment_event(&segment->stacks, &moment);
	if (!op_clip_moment(&moment, event, reader->since_ns, UINT64_MAX))
		return;
	op_stack_at(&segment->stacks.stacks, moment.stack)->count += moment.weight;
	reader->total += moment.weight;
	if (reader->timeline)
		list_moment(reader->timeline, &moment, event);
}

static void get_mark(struct reader *reader, const struct segment *segment, struct op_input *in)
{
	struct op_timeline *timeline = reader->timeline;
	const char *text = op_get_text(in);
	uint64_t ns = segment->tick << TICK_SHIFT;

	if (in->bad || !timeline || ns < reader->since_ns)
		return;
	widen_extent(timeline, ns, ns);
	if (timeline->nr_marks < OP_MAX_MARKS)
		*op_append(timeline->marks, timeline->nr_marks) =
			(struct op_mark){ ns, op_strdup(text) };
}

static void get_entry(struct reader *reader, struct segment *segment, struct op_input *in)
{
	uint64_t head = op_get_u64(in), step = head >> ENTRY_KIND_BITS;
	enum entry_kind kind = head & ((1 << ENTRY_KIND_BITS) - 1);

	segment->tick += kind == ENTRY_SAME_THREAD ? step : unzigzag(step);
	if (kind == ENTRY_RESTART) {
		segment->tick = 0;
		segment->last = (struct op_moment){ 0 };
	} else if (segment->tick > MAX_TICK) {
		op_reject(in);
	} else if (kind == ENTRY_MARK) {
		get_mark(reader, segment, in);
	} else if (kind == ENTRY_SAME_THREAD) {
		get_sample(reader, segment, in, 1);
	} else {
		segment->last.tgid += unzigzag(op_get_u32(in));
		segment->last.tid = segment->last.tgid + unzigzag(op_get_u32(in));
		segment->last.cpu = op_get_u32(in);
		get_sample(reader, segment, in, op_get_u32(in));
	}
}

/* The counts of a segment's stacks come from its entries, some of which may have been dropped. */
static void index_stacks(struct segment *segment)
{
	const struct op_stack_table *table = &segment->stacks.stacks;

	segment->nr_ids = op_stack_id(table->nr_words) + 1;
	segment->words = op_calloc(segment->nr_ids, sizeof(*segment->words));
	memset(segment->words, 0xff, segment->nr_ids * sizeof(*segment->words));
	op_for_each_stack(stack, table) {
		size_t word = (uint64_t *)stack - table->words;

		segment->words[op_stack_id(word)] = word;
		stack->count = 0;
	}
}

static void add_segment(struct reader *reader, struct segment *segment, struct op_input *entries)
{
	struct op_timeline *timeline = reader->timeline;
	size_t kept = timeline ? timeline->nr_moments : 0;

	index_stacks(segment);
	while (op_has_more(entries))
		get_entry(reader, segment, entries);
	op_run_copy(&reader->session->run, &segment->stacks.run);
	memset(segment->words, 0xff, segment->nr_ids * sizeof(*segment->words));
	op_session_merge_listed(reader->session, &segment->stacks, segment->stacks.run.image_filter,
				segment->words);
	if (!timeline || timeline->nr_moments > OP_MAX_MOMENTS)
		return;
	for (size_t i = kept; i < timeline->nr_moments; i++) {
		struct op_moment moment = timeline->moments[i];

		moment.stack = segment->words[op_stack_id(moment.stack)];
		if (moment.stack == OP_NOT_FOUND)
			continue;
		widen_extent(timeline,
			     op_moment_start(&moment, op_moment_event(reader->session, &moment)),
			     moment.ns);
		timeline->moments[kept++] = moment;
	}
	timeline->nr_moments = kept;
}

static bool has_room_for(const struct op_session *session, const struct op_session *more)
{
	return session->nr_images + more->nr_images <= OP_MAX_IMAGES &&
	       session->nr_events + more->nr_events <= OP_MAX_SESSION_EVENTS &&
	       session->stacks.nr_words + more->stacks.nr_words <=
		       OP_MAX_STACK_BYTES / sizeof(uint64_t);
}

/* The next header of this version, at or after @at; or NULL. */
static const uint8_t *find_header(const struct reader *reader, const uint8_t *at)
{
	uint8_t start[SEGMENT_SESSION_SIZE_AT] = SEGMENT_MAGIC;

	op_set_le32(start + SEGMENT_VERSION_AT, OP_TIMELINE_VERSION);
	at = memmem(at, reader->end - at, start, sizeof(start));
	return at && reader->end - at >= SEGMENT_HEADER_SIZE ? at : NULL;
}

/*
 * No checksum covers the time that the file starts from, but every header repeats it.
 * Takes the earliest, which hides nothing, and returns whether they all agree.
 */
static bool find_since(struct reader *reader, const uint8_t *bytes)
{
	const uint8_t *first = find_header(reader, bytes);
	bool all_agree = true;

	for (const uint8_t *at = first; at; at = find_header(reader, at + 1)) {
		uint64_t ns = op_get_le32(at + SEGMENT_SINCE_AT) |
			      (uint64_t)op_get_le32(at + SEGMENT_SINCE_AT + 4) << 32;

		all_agree &= at == first || ns == reader->since_ns;
		if (at == first || ns < reader->since_ns)
			reader->since_ns = ns;
	}
	return all_agree;
}

/* Returns where to look for the next header. A bad segment's sizes are not believed. */
static const uint8_t *get_segment(struct reader *reader, const uint8_t *at)
{
	uint64_t session_size = op_get_le32(at + SEGMENT_SESSION_SIZE_AT);
	uint64_t entries_size = op_get_le32(at + SEGMENT_ENTRIES_SIZE_AT);
	uint64_t size = SEGMENT_HEADER_SIZE + session_size + entries_size;
	struct segment segment = { 0 };
	struct op_input entries;
	struct op_error ignored;
	bool is_intact;

	if (size > (size_t)(reader->end - at))
		return at + 1;
	reader->checked_bytes += size;
	entries = (struct op_input){ at + size - entries_size, at + size, false };
	/* Entries refer to stacks by position, so none can be used if one stack is missing. */
	is_intact = !op_session_decode_in_order(&segment.stacks, at + SEGMENT_HEADER_SIZE,
						session_size, &ignored) &&
		    !segment.stacks.damage && has_room_for(reader->session, &segment.stacks) &&
		    op_checksum_holds(entries.at, entries_size, at + SEGMENT_ENTRIES_CRC_AT);
	if (is_intact)
		add_segment(reader, &segment, &entries);
	reader->good_bytes += is_intact && !entries.bad ? size : 0;
	op_session_free(&segment.stacks);
	free(segment.words);
	return at + (is_intact ? size : 1);
}

/* Moments and marks both begin with their time. */
static int by_time(const void *first, const void *second)
{
	return op_compare(*(const uint64_t *)first, *(const uint64_t *)second);
}

static int finish_timeline(const struct reader *reader, struct op_error *error)
{
	struct op_timeline *timeline = reader->timeline;

	if (timeline->nr_moments > OP_MAX_MOMENTS)
		return op_fail(
			error,
			"more than %d samples cannot be read at once: choose a part with time:FROM-TO",
			OP_MAX_MOMENTS);
	if (timeline->nr_marks == OP_MAX_MARKS)
		op_session_add_note(
			reader->session,
			"the timeline has too many marks, and the later ones are not read");
	for (size_t i = 0; i < reader->session->nr_intervals; i++)
		*op_append(timeline->intervals, timeline->nr_intervals) =
			reader->session->intervals[i];
	timeline->total = reader->total;
	timeline->since_ns = reader->since_ns;
	if (timeline->nr_moments)
		qsort(timeline->moments, timeline->nr_moments, sizeof(*timeline->moments), by_time);
	if (timeline->nr_marks)
		qsort(timeline->marks, timeline->nr_marks, sizeof(*timeline->marks), by_time);
	return 0;
}

static int explain_no_header(const uint8_t *bytes, size_t size, struct op_error *error)
{
	if (size < SEGMENT_HEADER_SIZE || memcmp(bytes, SEGMENT_MAGIC, SEGMENT_MAGIC_SIZE))
		return op_fail(error, "not an OProfile timeline");
	return op_fail(error,
		       "timeline format version %" PRIu32 ", but oprofile %s reads version %d",
		       op_get_le32(bytes + SEGMENT_VERSION_AT), OP_VERSION, OP_TIMELINE_VERSION);
}

int op_timeline_decode(struct op_timeline *timeline, struct op_session *session,
		       const uint8_t *bytes, size_t size, struct op_error *error)
{
	struct reader reader = { timeline, session, .end = bytes + size };
	const uint8_t *at = find_header(&reader, bytes);
	bool headers_agree = find_since(&reader, bytes);

	op_session_init(session);
	errno = EBADMSG;
	if (!at)
		return explain_no_header(bytes, size, error);
	if (timeline)
		timeline->first_ns = UINT64_MAX;
	while (at && reader.checked_bytes <= (uint64_t)MAX_PASSES * size &&
	       !(timeline && timeline->nr_moments > OP_MAX_MOMENTS))
		at = find_header(&reader, get_segment(&reader, at));
	if (reader.good_bytes < size)
		session->damage = op_format("%zu bytes of its timeline are unreadable",
					    size - reader.good_bytes);
	else if (!headers_agree)
		session->damage = op_strdup(
			"its timeline is damaged: the segments disagree on when it starts");
	return timeline ? finish_timeline(&reader, error) : 0;
}

void op_timeline_free(struct op_timeline *timeline)
{
	for (size_t i = 0; i < timeline->nr_marks; i++)
		free(timeline->marks[i].text);
	free(timeline->marks);
	free(timeline->moments);
	free(timeline->intervals);
	*timeline = (struct op_timeline){ 0 };
}
