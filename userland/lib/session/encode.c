// SPDX-License-Identifier: GPL-2.0
/* Writes a session as bytes. */
#include <stdlib.h>
#include <string.h>

#include "session/format.h"
#include "session/numbers.h"
#include "session/packed.h"
#include "session/session.h"

struct output {
	uint8_t *bytes;
	size_t size;
	size_t capacity;
	size_t section;
};

static inline uint8_t *room_for(struct output *out, size_t size)
{
	if (out->size + size > out->capacity) {
		out->capacity = (out->size + size) * 2;
		out->bytes = op_realloc(out->bytes, out->capacity, 1);
	}
	return out->bytes + out->size;
}

static void put_raw(struct output *out, const void *bytes, size_t size)
{
	if (size)
		memcpy(room_for(out, size), bytes, size);
	out->size += size;
}

static void put_number(struct output *out, uint64_t value)
{
	uint8_t *end = op_put_leb128(room_for(out, OP_MAX_LEB128), value);

	out->size = end - out->bytes;
}

static void put_bytes(struct output *out, const void *bytes, size_t size)
{
	put_number(out, size);
	put_raw(out, bytes, size);
}

static void put_text(struct output *out, const char *text)
{
	put_bytes(out, text, strlen(text) + 1);
}

/*
 * A group is fields behind their length, so that a later release can add more. This
 * ends the one whose fields began at @start.
 */
static void end_group(struct output *out, size_t start)
{
	size_t size = out->size - start, length_size;
	uint8_t length[OP_MAX_LEB128];

	put_number(out, size);
	length_size = out->size - start - size;
	memcpy(length, out->bytes + start + size, length_size);
	memmove(out->bytes + start + length_size, out->bytes + start, size);
	memcpy(out->bytes + start, length, length_size);
}

static void begin_section(struct output *out, enum section_type type)
{
	static const char header[SECTION_HEADER_SIZE] = SECTION_MARK;

	out->section = out->size;
	put_raw(out, header, sizeof(header));
	put_number(out, type);
}

static void end_section(struct output *out)
{
	uint8_t *header = out->bytes + out->section;
	size_t size = out->size - out->section - SECTION_HEADER_SIZE;

	op_set_le32(header + 4, size);
	op_set_le32(header + 8, op_crc32(header + SECTION_HEADER_SIZE, size));
	op_set_le32(header + 12, op_crc32(header, 12));
}

static void put_run(struct output *out, const struct op_run *run)
{
	begin_section(out, SECTION_RUN);
	put_text(out, run->cpu_type);
	put_text(out, run->cpu_name);
	put_text(out, run->machine);
	put_text(out, run->vmlinux);
	put_text(out, run->image_filter);
	put_number(out, run->cpu_khz);
	put_number(out, run->pointer_size);
	put_number(out, run->separate);
	put_number(out, run->depth);
	put_number(out, run->unwind);
	put_number(out, run->started);
	put_text(out, run->command);
	put_text(out, run->host);
	put_number(out, run->python);
	end_section(out);
	if (!run->ended && !*run->labels)
		return;
	/* Before all else, so that a reader can choose among files by their first bytes. */
	begin_section(out, SECTION_ORIGIN);
	put_text(out, run->labels);
	put_number(out, run->ended);
	put_number(out, run->rotation);
	put_number(out, run->boot);
	put_number(out, run->boot_ms);
	end_section(out);
}

static void put_events(struct output *out, const struct op_session *session)
{
	begin_section(out, SECTION_EVENTS);
	for (size_t i = 0; i < session->nr_events; i++) {
		const struct op_event *event = &session->events[i];
		size_t group = out->size;

		put_text(out, event->name);
		put_text(out, event->description);
		put_text(out, event->mask_description);
		put_text(out, event->source);
		put_text(out, event->interrupt);
		put_number(out, event->count);
		put_number(out, event->unit_mask);
		put_number(out, event->kernel);
		put_number(out, event->user);
		put_number(out, event->period_ns);
		put_number(out, event->number);
		put_number(out, event->extra);
		put_number(out, event->unit);
		if (event->turns || event->is_for_metrics) {
			put_number(out, event->turns);
			put_number(out, event->turn_ns);
			put_number(out, event->is_for_metrics);
		}
		end_group(out, group);
	}
	end_section(out);
}

static void put_stats_and_notes(struct output *out, const struct op_session *session)
{
	begin_section(out, SECTION_STATS);
	for (size_t i = 0; i < session->nr_stats; i++) {
		put_text(out, session->stats[i].name);
		put_number(out, session->stats[i].value);
	}
	end_section(out);
	begin_section(out, SECTION_NOTES);
	for (size_t i = 0; i < session->nr_notes; i++)
		put_text(out, session->notes[i]);
	end_section(out);
}

static void put_list(struct output *out, const uint64_t *numbers, size_t count)
{
	size_t group = out->size;

	for (size_t i = 0; i < count; i++)
		put_number(out, numbers[i]);
	end_group(out, group);
}

static void put_intervals(struct output *out, const struct op_session *session)
{
	if (!session->nr_intervals)
		return;
	begin_section(out, SECTION_INTERVALS);
	for (size_t i = 0; i < session->nr_intervals; i++) {
		const struct op_interval *interval = &session->intervals[i];
		size_t group = out->size;

		put_number(out, interval->from_ns);
		put_number(out, interval->to_ns - interval->from_ns);
		put_number(out, interval->date);
		put_list(out, interval->counts.stats, OP_NR_STATS);
		put_list(out, interval->counts.times, OP_NR_TIMES);
		end_group(out, group);
	}
	end_section(out);
}

static void put_image(struct output *out, const struct op_image *image, size_t number)
{
	const struct op_image_facts *facts = &image->facts;
	uint64_t end = 0;
	size_t group;

	begin_section(out, SECTION_IMAGE);
	put_number(out, number);
	put_text(out, image->name);
	group = out->size;
	put_number(out, facts->kind);
	put_number(out, facts->flags);
	put_number(out, facts->size);
	put_number(out, facts->time);
	put_number(out, facts->text_hash);
	put_number(out, facts->base);
	put_number(out, facts->init_entry);
	put_number(out, facts->exit_entry);
	put_number(out, facts->tgid);
	put_number(out, facts->inner_tgid);
	put_number(out, facts->uid);
	put_bytes(out, facts->build_id, facts->build_id_size);
	end_group(out, group);
	put_bytes(out, image->contents, image->contents_size);
	for (size_t i = 0; i < image->nr_symbols; i++) {
		const struct op_saved_symbol *symbol = &image->symbols[i];

		put_number(out, symbol->offset - end);
		put_number(out, symbol->size);
		put_text(out, symbol->name);
		end = symbol->offset + symbol->size;
	}
	end_section(out);
}

static void put_task_names(struct output *out, const struct op_strings *names)
{
	if (!names->count)
		return;
	begin_section(out, SECTION_TASK_NAMES);
	for (size_t i = 0; i < names->count; i++)
		put_text(out, names->items[i]);
	end_section(out);
}

static void put_objects(struct output *out, const struct op_session *session)
{
	if (!session->wait_texts.count)
		return;
	begin_section(out, SECTION_OBJECTS);
	for (size_t i = 0; i < session->nr_contexts * OP_NR_OBJECT_ROLES; i++) {
		const struct op_wait_object *object = op_nth_object(session, i);

		put_text(out, op_session_wait_text(session, object->text));
		put_number(out, object->image);
	}
	end_section(out);
}

static void put_contexts(struct output *out, const struct op_session *session)
{
	begin_section(out, SECTION_CONTEXTS);
	for (size_t i = 0; i < session->nr_contexts; i++) {
		const struct op_context *context = &session->contexts[i];
		size_t group = out->size;

		put_number(out, context->event);
		put_number(out, context->application);
		/* OP_ALL becomes 0, which takes one byte. */
		put_number(out, (uint32_t)(context->tgid + 1));
		put_number(out, (uint32_t)(context->tid + 1));
		put_number(out, (uint32_t)(context->cpu + 1));
		put_number(out, context->process_name);
		put_number(out, context->thread_name);
		put_number(out, context->state);
		put_number(out, context->ancestors);
		put_number(out, session->paces[i].periods);
		put_number(out, op_mean_cycle_fs(&session->paces[i]));
		if (context->python_gap || context->thinning || context->counters)
			put_number(out, context->python_gap);
		if (context->thinning || context->counters)
			put_number(out, context->thinning);
		if (context->counters)
			put_number(out, context->counters);
		end_group(out, group);
	}
	end_section(out);
}

static void put_blocks(struct output *out, const struct op_stack_block *block)
{
	for (; block; block = block->next) {
		begin_section(out, SECTION_STACKS);
		put_raw(out, block->bytes, block->size);
		end_section(out);
	}
}

static void put_stacks_and_end(struct output *out, struct op_stack_table table, bool in_order)
{
	struct op_stack_block *blocks = op_make_stack_blocks(&table, in_order);
	uint64_t total = 0;

	if (in_order)
		table.packed = NULL;
	put_blocks(out, table.packed);
	put_blocks(out, blocks);
	op_free_stack_blocks(blocks);
	op_for_every_stack(stack, &table)
		total += stack->count;
	begin_section(out, SECTION_END);
	put_number(out, total);
	end_section(out);
}

static uint8_t *encode(const struct op_session *session, bool in_order, size_t *size)
{
	uint8_t header[FILE_HEADER_SIZE] = FILE_MAGIC;
	struct output out = { 0 };

	op_set_le32(header + FILE_MAGIC_SIZE, OP_SESSION_VERSION);
	put_raw(&out, header, sizeof(header));
	put_run(&out, &session->run);
	put_events(&out, session);
	put_stats_and_notes(&out, session);
	put_intervals(&out, session);
	for (size_t i = 0; i < session->nr_images; i++)
		put_image(&out, &session->images[i], i);
	put_task_names(&out, &session->task_names);
	put_objects(&out, session);
	put_contexts(&out, session);
	put_stacks_and_end(&out, session->stacks, in_order);
	*size = out.size;
	return out.bytes;
}

uint8_t *op_session_encode(const struct op_session *session, size_t *size)
{
	return encode(session, false, size);
}

uint8_t *op_session_encode_in_order(const struct op_session *session, size_t *size)
{
	return encode(session, true, size);
}
