/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a stream's bytes into checked records in this machine's byte order. */
#ifndef OP_DRIVER_STREAM_H
#define OP_DRIVER_STREAM_H

#include <sys/types.h>

#include "base/base.h"
#include "oprofilefs/python.h"

struct op_stream_reader {
	uint8_t *buffer;
	size_t start;
	size_t end;
	/* Bytes handed out so far, for messages. */
	uint64_t position;
	uint32_t version;
	uint32_t nr_events;
	bool started;
	bool swapped;
	/* Once set, no more records come, and error says why. */
	bool failed;
	struct op_error error;
};

void op_stream_init(struct op_stream_reader *reader);
void op_stream_free(struct op_stream_reader *reader);

/* One read(), with its result. Records handed out earlier go stale. */
ssize_t op_stream_fill(struct op_stream_reader *reader, int fd);

/*
 * The next whole record, or NULL when more bytes are needed or the stream is bad.
 * The first is the setup record. Every length and count in a known record has been
 * checked, and its text is terminated. A value that an enumeration here lacks has become
 * its "unknown", and a sample's header has the size that it has here.
 */
struct op_record *op_stream_next(struct op_stream_reader *reader);

/*
 * A short cut for the bulk of a stream: the record at @at, if it is a native sample of
 * frames and just @attached bytes more, and ends by @end. Only its length has been checked.
 */
static inline const struct op_sample_record *
op_unchecked_sample(const uint8_t *at, const uint8_t *end, size_t attached)
{
	const struct op_sample_record *sample = (const void *)at;

	if ((size_t)(end - at) < sizeof(*sample) || sample->head.type != OP_RECORD_SAMPLE ||
	    sample->head.size !=
		    sizeof(*sample) + sample->nr_frames * sizeof(*sample->frames) + attached ||
	    sample->head.size > (size_t)(end - at))
		return NULL;
	return sample;
}

/* Steps over bytes of whole records that the caller has read in place. */
static inline void op_stream_skip(struct op_stream_reader *reader, size_t size)
{
	reader->start += size;
	reader->position += size;
}

static inline unsigned int op_sample_thinning(const struct op_sample_record *sample)
{
	return sample->flags >> OP_THINNING_SHIFT;
}

/* The size of a sample without its attachments. */
static inline size_t op_sample_frames_end(const struct op_sample_record *sample)
{
	return sizeof(*sample) + sample->nr_frames * sizeof(*sample->frames);
}

/* The attachment after @previous, or the first if that is NULL. NULL after the last. */
static inline struct op_record *op_next_attachment(const struct op_sample_record *sample,
						   const struct op_record *previous)
{
	char *at = previous ? (char *)previous + previous->size :
			      (char *)sample + op_sample_frames_end(sample);

	if (sample->flags & OP_SAMPLE_BARE_COPY || at >= (char *)sample + sample->head.size)
		return NULL;
	return (struct op_record *)at;
}

/* Each of these gives NULL if the sample has none. */
static inline struct op_record *op_find_attachment(const struct op_sample_record *sample,
						   enum op_attachment_type type)
{
	struct op_record *head = NULL;

	while ((head = op_next_attachment(sample, head)) && head->type != type)
		;
	return head;
}

static inline struct op_time_attachment *op_sample_time(const struct op_sample_record *sample)
{
	return (struct op_time_attachment *)op_find_attachment(sample, OP_ATTACHMENT_TIME);
}

struct op_stack_copy *op_sample_copy(const struct op_sample_record *sample);
struct op_python_attachment *op_sample_python(const struct op_sample_record *sample);

/* Room to build one sample in. */
union op_sample_buffer {
	struct op_sample_record sample;
	uint8_t bytes[OP_MAX_RECORD - OP_MAX_STACK_COPY];
};

/* Completes @to, whose frames are in place, with all of @from's attachments but a stack copy. */
void op_keep_attachments(union op_sample_buffer *to, const struct op_sample_record *from);

/* Any statistics that the record is too short for are 0. */
struct op_stats_record op_stats_of(const struct op_record *record);

static inline uint8_t *op_copy_bytes(const struct op_stack_copy *copy)
{
	return (uint8_t *)(copy + 1);
}

static inline struct op_copy_mapping *op_copy_mappings(const struct op_stack_copy *copy)
{
	return (struct op_copy_mapping *)(op_copy_bytes(copy) + ((copy->size + 7) & ~7U));
}

#endif
