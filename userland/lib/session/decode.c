// SPDX-License-Identifier: GPL-2.0
/* Reads a session from bytes that may be damaged or hostile. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "session/format.h"
#include "session/numbers.h"
#include "session/packed.h"
#include "session/session.h"

#define MAX_STATS 256
/* Low enough that no report's sum or percentage can overflow. */
#define MAX_TOTAL (UINT64_C(1) << 56)

/* From the file's numbering to the session's; OP_NOT_FOUND where an item is missing. */
struct renumbering {
	uint32_t *numbers;
	size_t count;
};

struct decoder {
	struct op_session *session;
	uint32_t version;
	struct renumbering events, images, task_names, contexts;
	/* That section, which is read along with the contexts. */
	struct op_input objects;
	uint64_t total;
	uint64_t stated_total;
	size_t damaged_bytes;
	bool in_order;
	bool ended;
	bool too_large;
};

/* One of an enumeration's @count values; any other is from a later release. */
static uint32_t get_choice(struct op_input *in, uint32_t count, uint32_t unknown)
{
	uint64_t value = op_get_u64(in);

	return value < count ? value : unknown;
}

typedef void get_fields_fn(struct decoder *decoder, struct op_input *in, void *item);

/* Reads the fields that it knows of a group, and passes over the rest. Version 1 has no lengths. */
static void get_group(struct decoder *decoder, struct op_input *in, get_fields_fn *get_fields,
		      void *item)
{
	struct op_input group = { 0 };
	size_t size;

	if (decoder->version == 1) {
		get_fields(decoder, in, item);
		return;
	}
	group.at = op_get_bytes(in, OP_MAX_SESSION_BYTES, &size);
	group.end = group.at + size;
	get_fields(decoder, &group, item);
	if (group.bad)
		op_reject(in);
}

static void renumber(struct renumbering *map, size_t from, uint32_t to)
{
	while (map->count <= from)
		*op_append(map->numbers, map->count) = OP_NOT_FOUND;
	map->numbers[from] = to;
}

static uint32_t renumbered(const struct renumbering *map, uint64_t from)
{
	return from < map->count ? map->numbers[from] : OP_NOT_FOUND;
}

static uint32_t image_numbered(struct decoder *decoder, uint64_t number)
{
	static const struct op_image_facts unknown = { .kind = OP_IMAGE_UNKNOWN };
	uint32_t image = renumbered(&decoder->images, number);

	if (image != OP_NOT_FOUND)
		return image;
	return op_session_add_image(decoder->session, &unknown, "damaged session");
}

static void get_run(struct decoder *decoder, struct op_input *in)
{
	struct op_run run = { 0 };

	run.cpu_type = op_get_text(in);
	run.cpu_name = op_get_text(in);
	run.machine = op_get_text(in);
	run.vmlinux = op_get_text(in);
	run.image_filter = op_get_text(in);
	run.cpu_khz = op_get_u32(in);
	run.pointer_size = op_get_up_to(in, 8);
	run.separate = op_get_u32(in);
	run.depth = op_get_up_to(in, OP_MAX_DEPTH);
	run.unwind = get_choice(in, OP_UNWIND_UNKNOWN, OP_UNWIND_UNKNOWN);
	if (decoder->version > 1) {
		run.started = op_get_up_to(in, INT64_MAX);
		run.command = op_get_text(in);
		run.host = op_get_text(in);
	}
	if (decoder->version > 1 && op_has_more(in))
		run.python = get_choice(in, OP_NR_PYTHON_ROLES, OP_PYTHON_NOT_RECORDED);
	op_run_copy(&decoder->session->run, &run);
}

static void get_origin(struct decoder *decoder, struct op_input *in)
{
	struct op_run *run = &decoder->session->run;

	free(run->labels);
	run->labels = op_strdup(op_get_text(in));
	run->ended = op_get_up_to(in, INT64_MAX);
	run->rotation = op_get_u32(in);
	run->boot = op_get_u64(in);
	run->boot_ms = op_get_up_to(in, INT64_MAX / 2);
}

static void get_event_fields(struct decoder *decoder, struct op_input *in, void *item)
{
	struct op_event *event = item;

	event->name = op_get_text(in);
	event->description = op_get_text(in);
	event->mask_description = op_get_text(in);
	event->source = op_get_text(in);
	event->interrupt = op_get_text(in);
	event->count = op_get_u32(in);
	event->unit_mask = op_get_u32(in);
	event->kernel = op_get_up_to(in, 1);
	event->user = op_get_up_to(in, 1);
	event->period_ns = op_get_u64(in);
	if (decoder->version > 1) {
		event->number = op_get_u32(in);
		event->extra = op_get_u32(in);
		event->unit = get_choice(in, OP_NR_UNITS, OP_UNIT_UNKNOWN);
	} else if (event->period_ns) {
		event->unit = event->count ? OP_UNIT_CYCLES : OP_UNIT_CPU_TIME;
	}
	if (decoder->version > 1 && op_has_more(in)) {
		event->turns = op_get_u32(in);
		event->turn_ns = op_get_u32(in);
		event->is_for_metrics = !!op_get_u32(in);
	}
}

static void get_event(struct decoder *decoder, struct op_input *in)
{
	struct op_event event = { .number = OP_EVENT_NUMBER_UNKNOWN };

	get_group(decoder, in, get_event_fields, &event);
	if (in->bad || decoder->events.count >= OP_MAX_SESSION_EVENTS)
		op_reject(in);
	else
		renumber(&decoder->events, decoder->events.count,
			 op_session_add_event(decoder->session, &event));
}

static void get_stat(struct decoder *decoder, struct op_input *in)
{
	const char *name = op_get_text(in);
	uint64_t value = op_get_u64(in);

	if (in->bad || decoder->session->nr_stats >= MAX_STATS)
		op_reject(in);
	else
		op_session_add_stat(decoder->session, name, value);
}

/* A list may be shorter than this release's, or longer. */
static void get_list(struct op_input *in, uint64_t *numbers, size_t count)
{
	size_t size;
	const uint8_t *bytes = op_get_bytes(in, OP_MAX_SESSION_BYTES, &size);
	struct op_input list = { bytes, bytes + size, false };

	for (size_t i = 0; i < count && op_has_more(&list); i++)
		numbers[i] = op_get_u64(&list);
	if (list.bad)
		op_reject(in);
}

static void get_interval_fields(struct decoder *decoder, struct op_input *in, void *item)
{
	struct op_interval *interval = item;

	(void)decoder;
	interval->from_ns = op_get_up_to(in, INT64_MAX);
	interval->to_ns = interval->from_ns + op_get_up_to(in, INT64_MAX);
	interval->date = op_get_up_to(in, INT64_MAX);
	get_list(in, interval->counts.stats, OP_NR_STATS);
	get_list(in, interval->counts.times, OP_NR_TIMES);
}

static void get_interval(struct decoder *decoder, struct op_input *in)
{
	struct op_session *session = decoder->session;
	struct op_interval interval = { 0 };

	get_group(decoder, in, get_interval_fields, &interval);
	if (in->bad || session->nr_intervals >= OP_MAX_INTERVALS)
		op_reject(in);
	else
		*op_append(session->intervals, session->nr_intervals) = interval;
}

static void get_facts(struct decoder *decoder, struct op_input *in, void *item)
{
	struct op_image_facts *facts = item;
	const uint8_t *build_id;
	size_t size;

	(void)decoder;
	facts->kind = get_choice(in, OP_NR_IMAGE_KINDS, OP_IMAGE_UNKNOWN);
	facts->flags = op_get_u32(in);
	facts->size = op_get_u64(in);
	facts->time = op_get_u64(in);
	facts->text_hash = op_get_u64(in);
	facts->base = op_get_u64(in);
	facts->init_entry = op_get_u32(in);
	facts->exit_entry = op_get_u32(in);
	facts->tgid = op_get_u32(in);
	facts->inner_tgid = op_get_u32(in);
	facts->uid = op_get_u32(in);
	build_id = op_get_bytes(in, OP_MAX_BUILD_ID, &size);
	memcpy(facts->build_id, build_id, size);
	facts->build_id_size = size;
}

static void get_image(struct decoder *decoder, struct op_input *in)
{
	struct op_session *session = decoder->session;
	uint32_t number = op_get_up_to(in, OP_MAX_IMAGES - 1);
	const char *name = op_get_text(in);
	struct op_image_facts facts = { 0 };
	const uint8_t *contents;
	struct op_image *image;
	size_t size;

	get_group(decoder, in, get_facts, &facts);
	contents = op_get_bytes(in, OP_MAX_SESSION_BYTES, &size);
	if (in->bad || renumbered(&decoder->images, number) != OP_NOT_FOUND) {
		op_reject(in);
		return;
	}
	renumber(&decoder->images, number, op_session_add_image(session, &facts, name));
	image = &session->images[decoder->images.numbers[number]];
	if (size && !image->contents) {
		image->contents = memcpy(op_calloc(size, 1), contents, size);
		image->contents_size = size;
	}
	for (uint64_t offset = 0; op_has_more(in);) {
		uint64_t length;

		offset += op_get_up_to(in, OP_OFFSET_MASK);
		length = op_get_up_to(in, OP_OFFSET_MASK * 2);
		name = op_get_text(in);
		if (!in->bad)
			op_image_add_symbol(image, offset, length, name);
		offset += length;
	}
}

/* A name that damage took away reads as not known. */
static uint32_t get_task_name_number(struct decoder *decoder, struct op_input *in)
{
	uint32_t number = renumbered(&decoder->task_names, op_get_u32(in) - 1);

	return number == OP_NOT_FOUND ? 0 : number;
}

struct stored_context {
	struct op_context context;
	uint64_t periods;
	uint32_t cycle_fs;
};

static void get_context_fields(struct decoder *decoder, struct op_input *in, void *item)
{
	struct stored_context *stored = item;
	struct op_context *context = &stored->context;

	context->event = renumbered(&decoder->events, op_get_u32(in));
	context->application = image_numbered(decoder, op_get_u32(in));
	context->tgid = op_get_u32(in) - 1;
	context->tid = op_get_u32(in) - 1;
	context->cpu = op_get_u32(in) - 1;
	if (decoder->version > 1) {
		context->process_name = get_task_name_number(decoder, in);
		context->thread_name = get_task_name_number(decoder, in);
		context->state = get_choice(in, OP_NR_TASK_STATES, OP_STATE_UNKNOWN);
		context->ancestors = get_task_name_number(decoder, in);
	}
	if (decoder->version > 1 && op_has_more(in)) {
		stored->periods = op_get_u64(in);
		stored->cycle_fs = op_get_u32(in);
	}
	if (decoder->version > 1 && op_has_more(in))
		context->python_gap = get_choice(in, OP_NR_PYTHON_GAPS, OP_GAP_NONE);
	if (decoder->version > 1 && op_has_more(in))
		context->thinning = get_choice(in, OP_MAX_THINNING + 1, 0);
	if (decoder->version > 1 && op_has_more(in))
		context->counters = get_task_name_number(decoder, in);
}

static void get_object(struct decoder *decoder, struct op_wait_object *object)
{
	const char *text = op_get_text(&decoder->objects);
	uint32_t image = op_get_u32(&decoder->objects);

	if (decoder->objects.bad || !*text)
		return;
	object->text = op_session_add_wait_text(decoder->session, text);
	object->image = image ? image_numbered(decoder, image - 1) + 1 : 0;
}

static void get_context(struct decoder *decoder, struct op_input *in)
{
	struct stored_context stored = { 0 };
	uint32_t number;

	get_group(decoder, in, get_context_fields, &stored);
	if (in->bad || stored.context.event == OP_NOT_FOUND) {
		op_reject(in);
		return;
	}
	for (size_t role = 0; role < OP_NR_OBJECT_ROLES && op_has_more(&decoder->objects); role++)
		get_object(decoder, &stored.context.objects[role]);
	number = op_session_add_context(decoder->session, &stored.context);
	op_pace_add(&decoder->session->paces[number], stored.periods, stored.cycle_fs);
	renumber(&decoder->contexts, decoder->contexts.count, number);
}

static void get_stacks(struct decoder *decoder, struct op_input *in)
{
	struct op_stack_table *table = &decoder->session->stacks;
	struct op_stack_reader reader = { 0 };
	union op_stack_buffer buffer;
	struct op_stack *stack = &buffer.stack;

	while (op_has_more(in) && !decoder->too_large) {
		const struct op_stack *stored = op_unpack_stack(&reader, in);

		if (!stored)
			return;
		*stack = *stored;
		stack->context = renumbered(&decoder->contexts, stored->context);
		if (stack->context == OP_NOT_FOUND || !stack->count ||
		    stack->count > MAX_TOTAL - decoder->total) {
			op_reject(in);
			return;
		}
		for (size_t i = 0; i < stack->nr_frames; i++) {
			struct op_frame frame = stored->frames[i];

			frame.image = image_numbered(decoder, frame.image);
			stack->frames[i] = frame;
		}
		decoder->total += stack->count;
		if (decoder->in_order)
			op_stacks_append(table, stack);
		else
			op_stacks_add(table, stack);
		op_stacks_keep_limit(table);
		decoder->too_large = table->nr_words > OP_MAX_STACK_BYTES / sizeof(uint64_t);
	}
}

static void get_section(struct decoder *decoder, struct op_input *in)
{
	switch (op_get_u32(in)) {
	case SECTION_RUN:
		get_run(decoder, in);
		break;
	case SECTION_ORIGIN:
		get_origin(decoder, in);
		break;
	case SECTION_EVENTS:
		while (op_has_more(in))
			get_event(decoder, in);
		break;
	case SECTION_STATS:
		while (op_has_more(in))
			get_stat(decoder, in);
		break;
	case SECTION_INTERVALS:
		while (op_has_more(in))
			get_interval(decoder, in);
		break;
	case SECTION_NOTES:
		while (op_has_more(in))
			op_session_add_note(decoder->session, op_get_text(in));
		break;
	case SECTION_IMAGE:
		get_image(decoder, in);
		break;
	case SECTION_TASK_NAMES:
		while (op_has_more(in))
			renumber(&decoder->task_names, decoder->task_names.count,
				 op_session_add_task_name(decoder->session, op_get_text(in)));
		break;
	case SECTION_OBJECTS:
		decoder->objects = *in;
		break;
	case SECTION_CONTEXTS:
		while (op_has_more(in))
			get_context(decoder, in);
		break;
	case SECTION_STACKS:
		get_stacks(decoder, in);
		break;
	case SECTION_END:
		decoder->stated_total = op_get_u64(in);
		decoder->ended = !in->bad;
		break;
	}
}

/* Returns the number of bytes used. */
static size_t step(struct decoder *decoder, const uint8_t *at, size_t left)
{
	struct op_input in;
	size_t size;

	if (left < SECTION_HEADER_SIZE || memcmp(at, SECTION_MARK, SECTION_MARK_SIZE) ||
	    !op_checksum_holds(at, 12, at + 12) ||
	    op_get_le32(at + 4) > left - SECTION_HEADER_SIZE) {
		decoder->damaged_bytes++;
		return 1;
	}
	size = op_get_le32(at + 4);
	in = (struct op_input){ at + SECTION_HEADER_SIZE, at + SECTION_HEADER_SIZE + size, false };
	if (op_checksum_holds(in.at, size, at + 8))
		get_section(decoder, &in);
	else
		op_reject(&in);
	if (in.bad)
		decoder->damaged_bytes += SECTION_HEADER_SIZE + size;
	return SECTION_HEADER_SIZE + size;
}

static char *describe_damage(const struct decoder *decoder)
{
	if (!decoder->ended)
		return op_format("its end is missing; %" PRIu64 " samples were read",
				 decoder->total);
	if (!decoder->damaged_bytes && decoder->total == decoder->stated_total)
		return NULL;
	return op_format("%zu bytes are unreadable; %" PRIu64 " of %" PRIu64 " samples were read",
			 decoder->damaged_bytes, decoder->total, decoder->stated_total);
}

static int decode(struct op_session *session, bool in_order, size_t table_limit,
		  const uint8_t *bytes, size_t size, struct op_error *error)
{
	struct decoder decoder = { .session = session, .in_order = in_order };

	op_session_init(session);
	session->stacks.limit = table_limit;
	errno = EBADMSG;
	if (size < FILE_HEADER_SIZE || memcmp(bytes, FILE_MAGIC, FILE_MAGIC_SIZE))
		return op_fail(error, "not an OProfile session");
	decoder.version = op_get_le32(bytes + FILE_MAGIC_SIZE);
	errno = ENOTSUP;
	if (!decoder.version || decoder.version > OP_SESSION_VERSION)
		return op_fail(error, "session format version %u, but oprofile %s reads 1 to %d",
			       decoder.version, OP_VERSION, OP_SESSION_VERSION);
	for (size_t at = FILE_HEADER_SIZE; at < size && !decoder.too_large;)
		at += step(&decoder, bytes + at, size - at);
	for (size_t i = 0; i < session->nr_images; i++)
		op_image_sort_symbols(&session->images[i]);
	session->damage = describe_damage(&decoder);
	free(decoder.events.numbers);
	free(decoder.images.numbers);
	free(decoder.task_names.numbers);
	free(decoder.contexts.numbers);
	errno = EFBIG;
	if (decoder.too_large)
		return op_fail(error, "its stacks exceed the limit of %d MB",
			       OP_MAX_STACK_BYTES >> 20);
	return 0;
}

int op_session_decode_within(struct op_session *session, size_t table_limit, const uint8_t *bytes,
			     size_t size, struct op_error *error)
{
	return decode(session, false, table_limit, bytes, size, error);
}

int op_session_decode_in_order(struct op_session *session, const uint8_t *bytes, size_t size,
			       struct op_error *error)
{
	return decode(session, true, 0, bytes, size, error);
}
