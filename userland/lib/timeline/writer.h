/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gathers timed samples in memory. Each is a few bytes that refer to a stack of the caller's
 * session. Before that session's stacks change places, they are sealed into a segment.
 */
#ifndef OP_TIMELINE_WRITER_H
#define OP_TIMELINE_WRITER_H

#include "session/numbers.h"
#include "session/session.h"
#include "timeline/format.h"

/* Entries, or a sealed segment. Each can be dropped without spoiling the rest. */
struct op_timeline_piece {
	struct op_timeline_piece *next;
	/* Of its latest entry. */
	uint64_t tick;
	size_t size;
	uint8_t bytes[];
};

struct op_timeline_pieces {
	struct op_timeline_piece *first;
	struct op_timeline_piece *last;
};

/* Where the next entry goes in the last open piece, and what it is a difference from. */
struct op_timeline_cursor {
	uint8_t *at;
	uint8_t *end;
	uint64_t tick;
	uint32_t tgid;
	/* The tid and CPU as one word, so that they compare in one step. */
	uint64_t place;
};

static inline uint64_t op_timeline_place(const struct op_sample_record *sample)
{
	return (uint64_t)sample->cpu << 32 | sample->tid;
}

/* Zeroed, but for its limits, it is empty. */
struct op_timeline_writer {
	/* Past this in memory, the oldest pieces are dropped. */
	size_t memory_limit;
	/* The bytes that may still be sealed. Entries that do not fit are left out. */
	uint64_t room;
	bool is_full;

	struct op_timeline_pieces sealed;
	struct op_timeline_pieces open;
	size_t bytes;
	/* Nothing before this is kept, for want of memory. */
	uint64_t dropped_until_ns;

	struct op_timeline_cursor next;
	/* For the next segment. */
	struct op_interval *intervals;
	size_t nr_intervals;
};

void op_timeline_add_any(struct op_timeline_writer *writer, const struct op_sample_record *sample,
			 uint64_t ns, size_t stack_word);

/* The usual entry. A caller with many to add can keep a copy of writer->next in registers. */
static inline bool op_timeline_try_add(struct op_timeline_cursor *next,
				       const struct op_sample_record *sample, uint64_t ns,
				       size_t stack_word)
{
	uint64_t tick = ns >> TICK_SHIFT;

	if (next->at >= next->end || op_timeline_place(sample) != next->place ||
	    sample->weight != 1 || tick < next->tick)
		return false;
	next->at = op_put_leb128(op_put_leb128(next->at, (tick - next->tick) << ENTRY_KIND_BITS),
				 op_stack_id(stack_word));
	next->tick = tick;
	return true;
}

static inline void op_timeline_add(struct op_timeline_writer *writer,
				   const struct op_sample_record *sample, uint64_t ns,
				   size_t stack_word)
{
	if (!op_timeline_try_add(&writer->next, sample, ns, stack_word))
		op_timeline_add_any(writer, sample, ns, stack_word);
}

void op_timeline_add_mark(struct op_timeline_writer *writer, uint64_t ns, const char *text);
/* Intervals come in order. Neighbours are joined as they grow many, those that are alike first. */
void op_timeline_add_interval(struct op_timeline_writer *writer,
			      const struct op_interval *interval);

/* Makes a segment of the open entries, if there are any. @session's symbols must be sorted. */
void op_timeline_seal(struct op_timeline_writer *writer, const struct op_session *session);
/* Frees the oldest sealed segment, once it is on disk. */
void op_timeline_drop_sealed(struct op_timeline_writer *writer);
/* For a new file of @room bytes, which gets whatever is still in memory. */
void op_timeline_renew(struct op_timeline_writer *writer, uint64_t room);
/* Frees what holds nothing from @ns on. */
void op_timeline_drop_before(struct op_timeline_writer *writer, uint64_t ns);

/* The bytes of a file with all that is held from @since_ns on, for the caller to free. */
uint8_t *op_timeline_copy(struct op_timeline_writer *writer, const struct op_session *session,
			  uint64_t since_ns, size_t *size);
void op_timeline_writer_free(struct op_timeline_writer *writer);

#endif
