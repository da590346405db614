// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "session/format.h"
#include "timeline/writer.h"

#define PIECE_BYTES 4000
#define LONGEST_ENTRY (OP_MAX_MARK + 6 * OP_MAX_LEB128)
#define MOST_INTERVALS 128
#define SHORTEST_INTERVAL_NS 20000000
/* Two intervals are this much less likely to be joined if only one has losses or throttling. */
#define COST_OF_BLURRING 256

static void append(struct op_timeline_writer *writer, struct op_timeline_pieces *list,
		   struct op_timeline_piece *piece)
{
	*(list->last ? &list->last->next : &list->first) = piece;
	list->last = piece;
	writer->bytes += list == &writer->open ? PIECE_BYTES : piece->size;
}

static void drop_first(struct op_timeline_writer *writer, struct op_timeline_pieces *list)
{
	struct op_timeline_piece *piece = list->first;

	list->first = piece->next;
	if (!list->first)
		list->last = NULL;
	if (list == &writer->open && !list->first)
		writer->next.at = writer->next.end = NULL;
	writer->bytes -= list == &writer->open ? PIECE_BYTES : piece->size;
	free(piece);
}

/* op_timeline_add() leaves these for later. */
static void update_last_piece(struct op_timeline_writer *writer)
{
	struct op_timeline_piece *piece = writer->open.last;

	if (!piece)
		return;
	piece->size = writer->next.at - piece->bytes;
	if (writer->next.tick > piece->tick)
		piece->tick = writer->next.tick;
}

static void keep_within_memory(struct op_timeline_writer *writer)
{
	while (writer->bytes > writer->memory_limit) {
		struct op_timeline_pieces *list =
			writer->sealed.first ? &writer->sealed : &writer->open;
		uint64_t until_ns = (list->first->tick + 1) << TICK_SHIFT;

		if (until_ns > writer->dropped_until_ns)
			writer->dropped_until_ns = until_ns;
		drop_first(writer, list);
	}
}

static void make_room_for_entry(struct op_timeline_writer *writer)
{
	struct op_timeline_piece *piece;

	update_last_piece(writer);
	if (writer->next.at < writer->next.end)
		return;
	keep_within_memory(writer);
	piece = op_calloc(1, sizeof(*piece) + PIECE_BYTES);
	append(writer, &writer->open, piece);
	writer->next.at = op_put_leb128(piece->bytes, ENTRY_RESTART);
	writer->next.end = piece->bytes + PIECE_BYTES - LONGEST_ENTRY;
	writer->next.tick = writer->next.place = writer->next.tgid = 0;
}

static void put(struct op_timeline_writer *writer, uint64_t number)
{
	writer->next.at = op_put_leb128(writer->next.at, number);
}

static void begin_entry(struct op_timeline_writer *writer, enum entry_kind kind, uint64_t ns)
{
	make_room_for_entry(writer);
	put(writer, zigzag((ns >> TICK_SHIFT) - writer->next.tick) << ENTRY_KIND_BITS | kind);
	writer->next.tick = ns >> TICK_SHIFT;
}

void op_timeline_add_any(struct op_timeline_writer *writer, const struct op_sample_record *sample,
			 uint64_t ns, size_t stack_word)
{
	begin_entry(writer, ENTRY_ANY_SAMPLE, ns);
	put(writer, zigzag((int32_t)(sample->tgid - writer->next.tgid)));
	put(writer, zigzag((int32_t)(sample->tid - sample->tgid)));
	put(writer, sample->cpu);
	put(writer, sample->weight);
	put(writer, op_stack_id(stack_word));
	writer->next.tgid = sample->tgid;
	writer->next.place = op_timeline_place(sample);
}

void op_timeline_add_mark(struct op_timeline_writer *writer, uint64_t ns, const char *text)
{
	size_t length = strnlen(text, OP_MAX_MARK);

	begin_entry(writer, ENTRY_MARK, ns);
	put(writer, length + 1);
	writer->next.at = mempcpy(writer->next.at, text, length);
	*writer->next.at++ = '\0';
}

static bool is_troubled(const struct op_interval *interval)
{
	const uint64_t *stats = interval->counts.stats;

	return stats[OP_STAT_LOST_OVERFLOW] || stats[OP_STAT_THROTTLED] ||
	       stats[OP_STAT_WALL_THROTTLED];
}

static uint64_t cost_of_joining(const struct op_interval *pair)
{
	return (pair[1].to_ns - pair[0].from_ns) *
	       (is_troubled(&pair[0]) != is_troubled(&pair[1]) ? COST_OF_BLURRING : 1);
}

static void drop_intervals(struct op_timeline_writer *writer, struct op_interval *first,
			   size_t count)
{
	writer->nr_intervals -= count;
	memmove(first, first + count,
		(writer->intervals + writer->nr_intervals - first) * sizeof(*first));
}

static void join(struct op_timeline_writer *writer, struct op_interval *pair)
{
	pair[1].from_ns = pair[0].from_ns;
	for (size_t i = 0; i < OP_NR_STATS; i++)
		pair[1].counts.stats[i] += pair[0].counts.stats[i];
	for (size_t i = 0; i < OP_NR_TIMES; i++)
		pair[1].counts.times[i] += pair[0].counts.times[i];
	drop_intervals(writer, pair, 1);
}

void op_timeline_add_interval(struct op_timeline_writer *writer, const struct op_interval *interval)
{
	struct op_interval *last, *cheapest;

	if (!writer->intervals)
		writer->intervals = op_calloc(MOST_INTERVALS, sizeof(*interval));
	last = &writer->intervals[writer->nr_intervals++];
	*last = *interval;
	if (writer->nr_intervals > 1 && cost_of_joining(last - 1) < SHORTEST_INTERVAL_NS)
		join(writer, last - 1);
	if (writer->nr_intervals < MOST_INTERVALS)
		return;
	cheapest = writer->intervals;
	for (struct op_interval *pair = cheapest + 1; pair < last; pair++) {
		if (cost_of_joining(pair) < cost_of_joining(cheapest))
			cheapest = pair;
	}
	join(writer, cheapest);
}

/* With as many of the open pieces as fit in @room. NULL if that is none. */
static struct op_timeline_piece *make_segment(struct op_timeline_writer *writer,
					      const struct op_session *session, uint64_t room)
{
	size_t session_size, size = SEGMENT_HEADER_SIZE;
	const struct op_timeline_piece *piece, *stop;
	struct op_session with_intervals = *session;
	struct op_timeline_piece *segment;
	uint8_t *stacks, *entries, *at;

	if (!writer->open.first || writer->is_full)
		return NULL;
	update_last_piece(writer);
	with_intervals.intervals = writer->intervals;
	with_intervals.nr_intervals = writer->nr_intervals;
	stacks = op_session_encode_in_order(&with_intervals, &session_size);
	size += session_size;
	for (stop = writer->open.first; stop && size + stop->size <= room; stop = stop->next)
		size += stop->size;
	writer->is_full = stop;
	if (stop == writer->open.first) {
		free(stacks);
		return NULL;
	}
	segment = op_calloc(1, sizeof(*segment) + size);
	segment->size = size;
	entries = at = mempcpy(segment->bytes + SEGMENT_HEADER_SIZE, stacks, session_size);
	free(stacks);
	for (piece = writer->open.first; piece != stop; piece = piece->next) {
		at = mempcpy(at, piece->bytes, piece->size);
		if (piece->tick > segment->tick)
			segment->tick = piece->tick;
	}
	memcpy(segment->bytes, SEGMENT_MAGIC, SEGMENT_MAGIC_SIZE);
	op_set_le32(segment->bytes + SEGMENT_VERSION_AT, OP_TIMELINE_VERSION);
	op_set_le32(segment->bytes + SEGMENT_SESSION_SIZE_AT, session_size);
	op_set_le32(segment->bytes + SEGMENT_ENTRIES_SIZE_AT, at - entries);
	op_set_le32(segment->bytes + SEGMENT_ENTRIES_CRC_AT, op_crc32(entries, at - entries));
	return segment;
}

void op_timeline_seal(struct op_timeline_writer *writer, const struct op_session *session)
{
	struct op_timeline_piece *segment = make_segment(writer, session, writer->room);

	/* With no entries to go with, they wait for some. */
	if (writer->open.first)
		writer->nr_intervals = 0;
	while (writer->open.first)
		drop_first(writer, &writer->open);
	if (!segment)
		return;
	writer->room -= segment->size;
	append(writer, &writer->sealed, segment);
}

void op_timeline_drop_sealed(struct op_timeline_writer *writer)
{
	drop_first(writer, &writer->sealed);
}

void op_timeline_renew(struct op_timeline_writer *writer, uint64_t room)
{
	writer->room = room;
	for (const struct op_timeline_piece *piece = writer->sealed.first; piece;
	     piece = piece->next)
		writer->room -= piece->size < writer->room ? piece->size : writer->room;
	writer->is_full = false;
}

void op_timeline_drop_before(struct op_timeline_writer *writer, uint64_t ns)
{
	while (writer->nr_intervals && writer->intervals->to_ns < ns)
		drop_intervals(writer, writer->intervals, 1);
	update_last_piece(writer);
	while (writer->sealed.first && writer->sealed.first->tick < ns >> TICK_SHIFT)
		drop_first(writer, &writer->sealed);
	while (writer->open.first && writer->open.first->tick < ns >> TICK_SHIFT)
		drop_first(writer, &writer->open);
}

static uint8_t *copy_segment(uint8_t *file, size_t *size, const struct op_timeline_piece *segment,
			     uint64_t since_ns)
{
	file = op_realloc(file, *size + segment->size, 1);
	memcpy(file + *size, segment->bytes, segment->size);
	op_set_le32(file + *size + SEGMENT_SINCE_AT, since_ns);
	op_set_le32(file + *size + SEGMENT_SINCE_AT + 4, since_ns >> 32);
	*size += segment->size;
	return file;
}

uint8_t *op_timeline_copy(struct op_timeline_writer *writer, const struct op_session *session,
			  uint64_t since_ns, size_t *size)
{
	struct op_timeline_piece *newest = make_segment(writer, session, UINT64_MAX);
	uint8_t *file = op_calloc(1, 1);

	*size = 0;
	for (struct op_timeline_piece *piece = writer->sealed.first; piece; piece = piece->next)
		file = copy_segment(file, size, piece, since_ns);
	if (newest)
		file = copy_segment(file, size, newest, since_ns);
	free(newest);
	return file;
}

void op_timeline_writer_free(struct op_timeline_writer *writer)
{
	while (writer->sealed.first)
		drop_first(writer, &writer->sealed);
	while (writer->open.first)
		drop_first(writer, &writer->open);
	free(writer->intervals);
}
