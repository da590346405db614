// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/stream.h"

/* A record's unread start, and room for the module to return whole records after it. */
#define BUFFER_SIZE (2 * OP_MAX_RECORD)

/*
 * The fixed part of each record after its header, for swapping: a digit is the
 * width of one field, and text and single bytes are skipped as s (8) and S (32).
 */
#define SETUP_LAYOUT "SssS8444444"
#define EVENT_LAYOUT "444444"
#define SAMPLE_LAYOUT "844442"
#define COPY_TAIL_LAYOUT "42"
#define IMAGE_LAYOUT "8448888444444"
#define SYMBOL_LAYOUT "844"
#define CODE_LAYOUT "88444222222"

void op_stream_init(struct op_stream_reader *reader)
{
	*reader = (struct op_stream_reader){ .buffer = op_realloc(NULL, BUFFER_SIZE, 1) };
}

void op_stream_free(struct op_stream_reader *reader)
{
	free(reader->buffer);
}

ssize_t op_stream_fill(struct op_stream_reader *reader, int fd)
{
	ssize_t got;

	reader->end -= reader->start;
	memmove(reader->buffer, reader->buffer + reader->start, reader->end);
	reader->start = 0;
	got = read(fd, reader->buffer + reader->end, OP_MAX_RECORD);
	if (got > 0)
		reader->end += got;
	return got;
}

static void swap_fields(void *fields, const char *layout, size_t repeat)
{
	uint8_t *at = fields;

	while (repeat--) {
		for (const char *field = layout; *field; field++) {
			size_t width = *field == 'S' ? 32 : *field == 's' ? 8 : *field - '0';

			for (size_t i = 0; *field <= '9' && i < width / 2; i++) {
				uint8_t byte = at[i];

				at[i] = at[width - 1 - i];
				at[width - 1 - i] = byte;
			}
			at += width;
		}
	}
}

static inline void to_native(const struct op_stream_reader *reader, void *fields,
			     const char *layout, size_t repeat)
{
	if (reader->swapped)
		swap_fields(fields, layout, repeat);
}

#define is_terminated(text) memchr(text, 0, sizeof(text))

static bool accept_setup(struct op_stream_reader *reader, struct op_setup_record *setup)
{
	if (reader->nr_events || setup->head.size < sizeof(*setup))
		return false;
	to_native(reader, &setup->head + 1, SETUP_LAYOUT, 1);
	if (!setup->nr_events || setup->nr_events > OP_MAX_EVENTS ||
	    setup->head.size < sizeof(*setup) + setup->nr_events * sizeof(*setup->events))
		return false;
	to_native(reader, setup->events, EVENT_LAYOUT, setup->nr_events);
	reader->nr_events = setup->nr_events;
	if (setup->unwind > OP_UNWIND_TABLES)
		setup->unwind = OP_UNWIND_UNKNOWN;
	return is_terminated(setup->cpu_type) && is_terminated(setup->source) &&
	       is_terminated(setup->interrupt) && is_terminated(setup->machine) &&
	       (setup->pointer_size == 4 || setup->pointer_size == 8) &&
	       setup->depth <= OP_MAX_DEPTH;
}

static bool accept_copy(const struct op_stream_reader *reader, struct op_stack_copy *copy,
			size_t size)
{
	if (size < sizeof(*copy))
		return false;
	to_native(reader, copy, "8", offsetof(struct op_stack_copy, size) / 8);
	to_native(reader, &copy->size, COPY_TAIL_LAYOUT, 1);
	if (copy->size > OP_MAX_STACK_COPY || copy->nr_mappings > OP_MAX_COPY_MAPPINGS ||
	    size - sizeof(*copy) <
		    ((copy->size + 7) & ~7U) + copy->nr_mappings * sizeof(struct op_copy_mapping))
		return false;
	to_native(reader, op_copy_mappings(copy), "8888", copy->nr_mappings);
	return true;
}

static bool accept_python(const struct op_stream_reader *reader,
			  struct op_python_attachment *python)
{
	if (python->head.size < sizeof(*python) ||
	    op_nr_python_frames(python) > OP_MAX_PYTHON_FRAMES)
		return false;
	to_native(reader, &python->stack_pointer, "84112", 1);
	to_native(reader, python->frames, "844", op_nr_python_frames(python));
	if (python->gap >= OP_NR_PYTHON_GAPS)
		python->gap = OP_GAP_NONE;
	return python->nr_task_frames <= op_nr_python_frames(python);
}

static bool accept_named(const struct op_stream_reader *reader, struct op_record *record,
			 size_t fixed_size, const char *layout)
{
	if (record->size <= fixed_size)
		return false;
	to_native(reader, record + 1, layout, 1);
	return memchr((char *)record + fixed_size, 0, record->size - fixed_size);
}

static bool accept_attachments(const struct op_stream_reader *reader,
			       struct op_sample_record *sample)
{
	size_t left = sample->head.size - op_sample_frames_end(sample);

	if (sample->flags & OP_SAMPLE_BARE_COPY)
		return accept_copy(reader, op_sample_copy(sample), left);
	for (struct op_record *head = NULL; (head = op_next_attachment(sample, head));) {
		to_native(reader, head, "44", 1);
		if (head->size < sizeof(*head) || head->size > left || head->size % 8)
			return false;
		if (head->type == OP_ATTACHMENT_STACK_COPY &&
		    !accept_copy(reader, (void *)(head + 1), head->size - sizeof(*head)))
			return false;
		if (head->type == OP_ATTACHMENT_PYTHON && !accept_python(reader, (void *)head))
			return false;
		if ((head->type == OP_ATTACHMENT_WAIT || head->type == OP_ATTACHMENT_HELD_LOCK) &&
		    !accept_named(reader, head, sizeof(struct op_wait_attachment), "8"))
			return false;
		if (head->type == OP_ATTACHMENT_TIME) {
			if (head->size < sizeof(struct op_time_attachment))
				return false;
			to_native(reader, head + 1, "8", 1);
		}
		left -= head->size;
	}
	return true;
}

/* Drops the fields that a later release has added to the header, by closing the gap. */
static bool trim_header(struct op_sample_record *sample)
{
	size_t size = sample->header_size;

	if (size < sizeof(*sample) || size > sample->head.size || size % 8)
		return false;
	memmove(sample->frames, (char *)sample + size, sample->head.size - size);
	sample->head.size -= size - sizeof(*sample);
	sample->header_size = sizeof(*sample);
	return true;
}

static inline bool accept_sample(const struct op_stream_reader *reader,
				 struct op_sample_record *sample)
{
	if (sample->head.size < sizeof(*sample))
		return false;
	to_native(reader, &sample->head + 1, SAMPLE_LAYOUT, 1);
	if (sample->header_size != sizeof(*sample) && reader->version > 1 && !trim_header(sample))
		return false;
	if (sample->head.size < op_sample_frames_end(sample) || !sample->nr_frames ||
	    sample->nr_frames > OP_MAX_FRAMES || sample->nr_kernel > sample->nr_frames ||
	    sample->event >= reader->nr_events || !sample->weight)
		return false;
	if (sample->end >= OP_NR_STACK_ENDS)
		sample->end = OP_END_UNKNOWN;
	if (sample->state >= OP_NR_TASK_STATES)
		sample->state = OP_STATE_UNKNOWN;
	to_native(reader, sample->frames, "88", sample->nr_frames);
	return accept_attachments(reader, sample);
}

struct op_stack_copy *op_sample_copy(const struct op_sample_record *sample)
{
	struct op_record *head;

	if (sample->flags & OP_SAMPLE_BARE_COPY)
		return (struct op_stack_copy *)(sample->frames + sample->nr_frames);
	head = op_find_attachment(sample, OP_ATTACHMENT_STACK_COPY);
	return head ? (struct op_stack_copy *)(head + 1) : NULL;
}

struct op_python_attachment *op_sample_python(const struct op_sample_record *sample)
{
	return (struct op_python_attachment *)op_find_attachment(sample, OP_ATTACHMENT_PYTHON);
}

void op_keep_attachments(union op_sample_buffer *to, const struct op_sample_record *from)
{
	size_t size = op_sample_frames_end(&to->sample);

	for (const struct op_record *head = NULL; (head = op_next_attachment(from, head));) {
		if (head->type == OP_ATTACHMENT_STACK_COPY || head->size > sizeof(*to) - size)
			continue;
		memcpy(to->bytes + size, head, head->size);
		size += head->size;
	}
	to->sample.head.size = size;
	to->sample.flags &= ~OP_SAMPLE_BARE_COPY;
}

struct op_stats_record op_stats_of(const struct op_record *record)
{
	struct op_stats_record stats = { 0 };

	memcpy(&stats, record, record->size < sizeof(stats) ? record->size : sizeof(stats));
	return stats;
}

static bool accept_image(const struct op_stream_reader *reader, struct op_image_record *image)
{
	if (!accept_named(reader, &image->head, sizeof(*image), IMAGE_LAYOUT))
		return false;
	if (image->facts.kind >= OP_NR_IMAGE_KINDS)
		image->facts.kind = OP_IMAGE_UNKNOWN;
	return image->facts.build_id_size <= OP_MAX_BUILD_ID;
}

static bool accept_task(const struct op_stream_reader *reader, struct op_task_record *task)
{
	if (task->head.size < sizeof(*task))
		return false;
	to_native(reader, &task->cookie, "888", 1);
	if (task->nr_names < 2 ||
	    task->nr_names > (task->head.size - sizeof(*task)) / OP_TASK_NAME_SIZE)
		return false;
	if (task->nr_names > OP_MAX_TASK_NAMES)
		task->nr_names = OP_MAX_TASK_NAMES;
	for (size_t i = 0; i < task->nr_names; i++) {
		if (!is_terminated(task->names[i]))
			return false;
	}
	return true;
}

static bool accept_code(const struct op_stream_reader *reader, struct op_code_record *code)
{
	if (code->head.size < sizeof(*code))
		return false;
	to_native(reader, &code->cookie, CODE_LAYOUT, 1);
	if (op_code_user_at(code) < code->head.size)
		to_native(reader, (char *)code + op_code_user_at(code), "8", 1);
	return op_code_user_at(code) <= code->head.size;
}

static bool accept_thread_name(const struct op_stream_reader *reader,
			       struct op_thread_name_record *record)
{
	if (record->head.size < sizeof(*record))
		return false;
	to_native(reader, &record->cookie, "8844", 1);
	return record->name_size <= record->head.size - sizeof(*record);
}

static bool accept_counters(const struct op_stream_reader *reader,
			    struct op_counters_record *record)
{
	if (record->head.size < sizeof(*record))
		return false;
	to_native(reader, &record->nr_counters, "44", 1);
	to_native(reader, record->cpus, "8sss",
		  (record->head.size - sizeof(*record)) / sizeof(*record->cpus));
	return record->nr_counters <= reader->nr_events;
}

static bool accept_other(struct op_stream_reader *reader, struct op_record *record)
{
	if (record->type == OP_RECORD_SETUP)
		return accept_setup(reader, (struct op_setup_record *)record);
	if (!reader->nr_events)
		return false;
	switch (record->type) {
	case OP_RECORD_COUNTERS:
		return accept_counters(reader, (struct op_counters_record *)record);
	case OP_RECORD_IMAGE:
		return accept_image(reader, (struct op_image_record *)record);
	case OP_RECORD_SYMBOL:
		return accept_named(reader, record, sizeof(struct op_symbol_record), SYMBOL_LAYOUT);
	case OP_RECORD_NOTE:
		return accept_named(reader, record, sizeof(struct op_note_record), "");
	case OP_RECORD_TASK:
		return accept_task(reader, (struct op_task_record *)record);
	case OP_RECORD_CODE:
		return accept_code(reader, (struct op_code_record *)record);
	case OP_RECORD_THREAD_NAME:
		return accept_thread_name(reader, (struct op_thread_name_record *)record);
	case OP_RECORD_MARK:
	case OP_RECORD_SNAPSHOT:
		return accept_named(reader, record, sizeof(struct op_mark_record), "8");
	case OP_RECORD_STATS:
		to_native(reader, record + 1, "8", record->size / 8 - 1);
		return record->size >= offsetof(struct op_stats_record, values);
	case OP_RECORD_CHARGE:
	case OP_RECORD_SPEEDS:
		to_native(reader, record + 1, "8", record->size / 8 - 1);
		return record->type == OP_RECORD_SPEEDS ||
		       record->size >= sizeof(struct op_charge_record);
	default:
		return true;
	}
}

static bool accept_start(struct op_stream_reader *reader)
{
	struct op_stream_start *start = (struct op_stream_start *)reader->buffer;

	if (reader->failed || reader->end < sizeof(*start))
		return false;
	reader->swapped = start->byte_order != OP_BYTE_ORDER_MARK;
	to_native(reader, &start->byte_order, "44", 1);
	if (memcmp(start->magic, OP_STREAM_MAGIC, sizeof(start->magic)) ||
	    start->byte_order != OP_BYTE_ORDER_MARK)
		op_fail(&reader->error, "not a capture of /dev/oprofile/buffer");
	else if (!start->version || start->version > OP_STREAM_VERSION)
		op_fail(&reader->error, "stream format version %u, but oprofile %s reads 1 to %d",
			start->version, OP_VERSION, OP_STREAM_VERSION);
	else
		reader->started = true;
	reader->version = start->version;
	reader->failed = !reader->started;
	op_stream_skip(reader, sizeof(*start));
	return reader->started;
}

static struct op_record *damaged(struct op_stream_reader *reader)
{
	op_fail(&reader->error, "damaged record at byte %" PRIu64, reader->position);
	reader->failed = true;
	return NULL;
}

struct op_record *op_stream_next(struct op_stream_reader *reader)
{
	struct op_record *record;
	uint32_t size;

	if (reader->failed || (!reader->started && !accept_start(reader)) ||
	    reader->end - reader->start < sizeof(*record))
		return NULL;
	record = (struct op_record *)(reader->buffer + reader->start);
	size = reader->swapped ? __builtin_bswap32(record->size) : record->size;
	if (size < sizeof(*record) || size > OP_MAX_RECORD || size % 8)
		return damaged(reader);
	if (size > reader->end - reader->start)
		return NULL;
	to_native(reader, record, "44", 1);
	if (record->type == OP_RECORD_SAMPLE ?
		    !accept_sample(reader, (struct op_sample_record *)record) :
		    !accept_other(reader, record))
		return damaged(reader);
	op_stream_skip(reader, size);
	return record;
}
