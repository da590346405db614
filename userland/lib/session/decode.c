// SPDX-License-Identifier: GPL-2.0
/* Reads a session from bytes that may be damaged or hostile. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "session/format.h"
#include "session/session.h"

#define MAX_STATS 256
/* Low enough that no report's sum or percentage can overflow. */
#define MAX_TOTAL (UINT64_C(1) << 56)

/* Once bad, an input is empty, and yields zeros and empty text. */
struct input {
	const uint8_t *at;
	const uint8_t *end;
	bool bad;
};

/* From the file's numbering to the session's; OP_NOT_FOUND where an item is missing. */
struct renumbering {
	uint32_t *numbers;
	size_t count;
};

struct decoder {
	struct op_session *session;
	uint32_t version;
	struct renumbering events, images, task_names, contexts;
	uint64_t total;
	uint64_t stated_total;
	size_t damaged_bytes;
	bool ended;
	bool too_large;
};

static bool more(const struct input *in)
{
	return in->at < in->end;
}

static uint64_t reject(struct input *in)
{
	in->at = in->end;
	in->bad = true;
	return 0;
}

static uint64_t get_up_to(struct input *in, uint64_t largest)
{
	uint64_t value = 0;

	for (int shift = 0; shift < 64 && more(in); shift += 7) {
		value |= (uint64_t)(*in->at & 0x7f) << shift;
		if (*in->at++ < 0x80)
			return value <= largest ? value : reject(in);
	}
	return reject(in);
}

static uint64_t get_u64(struct input *in)
{
	return get_up_to(in, UINT64_MAX);
}

static uint32_t get_u32(struct input *in)
{
	return get_up_to(in, UINT32_MAX);
}

static const uint8_t *get_bytes(struct input *in, size_t largest, size_t *size)
{
	*size = get_up_to(in, largest);
	if (*size > (size_t)(in->end - in->at))
		*size = reject(in);
	in->at += *size;
	return in->at - *size;
}

/* Points into the input. */
static char *get_text(struct input *in)
{
	size_t size;
	const uint8_t *text = get_bytes(in, OP_MAX_RECORD, &size);

	if (size && !text[size - 1])
		return (char *)text;
	reject(in);
	return "";
}

/* One of an enumeration's @count values; any other is from a later release. */
static uint32_t get_choice(struct input *in, uint32_t count, uint32_t unknown)
{
	uint64_t value = get_u64(in);

	return value < count ? value : unknown;
}

typedef void get_fields_fn(struct decoder *decoder, struct input *in, void *item);

/* Reads the fields that it knows of a group, and passes over the rest. Version 1 has no lengths. */
static void get_group(struct decoder *decoder, struct input *in, get_fields_fn *get_fields,
		      void *item)
{
	struct input group = { 0 };
	size_t size;

	if (decoder->version == 1) {
		get_fields(decoder, in, item);
		return;
	}
	group.at = get_bytes(in, OP_MAX_SESSION_BYTES, &size);
	group.end = group.at + size;
	get_fields(decoder, &group, item);
	if (group.bad)
		reject(in);
}

static uint32_t get_le32(const uint8_t *bytes)
{
	return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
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

static void get_run(struct decoder *decoder, struct input *in)
{
	struct op_run run = { 0 };

	run.cpu_type = get_text(in);
	run.cpu_name = get_text(in);
	run.machine = get_text(in);
	run.vmlinux = get_text(in);
	run.image_filter = get_text(in);
	run.cpu_khz = get_u32(in);
	run.pointer_size = get_up_to(in, 8);
	run.separate = get_u32(in);
	run.depth = get_up_to(in, OP_MAX_DEPTH);
	run.unwind = get_choice(in, OP_UNWIND_UNKNOWN, OP_UNWIND_UNKNOWN);
	if (decoder->version > 1) {
		run.started = get_up_to(in, INT64_MAX);
		run.command = get_text(in);
		run.host = get_text(in);
	}
	op_run_copy(&decoder->session->run, &run);
}

static void get_event_fields(struct decoder *decoder, struct input *in, void *item)
{
	struct op_event *event = item;

	event->name = get_text(in);
	event->description = get_text(in);
	event->mask_description = get_text(in);
	event->source = get_text(in);
	event->interrupt = get_text(in);
	event->count = get_u32(in);
	event->unit_mask = get_u32(in);
	event->kernel = get_up_to(in, 1);
	event->user = get_up_to(in, 1);
	event->period_ns = get_u64(in);
	if (decoder->version > 1) {
		event->number = get_u32(in);
		event->extra = get_u32(in);
		event->unit = get_choice(in, OP_NR_UNITS, OP_UNIT_UNKNOWN);
	} else if (event->period_ns) {
		event->unit = event->count ? OP_UNIT_CYCLES : OP_UNIT_CPU_TIME;
	}
}

static void get_event(struct decoder *decoder, struct input *in)
{
	struct op_event event = { .number = OP_EVENT_NUMBER_UNKNOWN };

	get_group(decoder, in, get_event_fields, &event);
	if (in->bad || decoder->events.count >= OP_MAX_SESSION_EVENTS)
		reject(in);
	else
		renumber(&decoder->events, decoder->events.count,
			 op_session_add_event(decoder->session, &event));
}

static void get_stat(struct decoder *decoder, struct input *in)
{
	const char *name = get_text(in);
	uint64_t value = get_u64(in);

	if (in->bad || decoder->session->nr_stats >= MAX_STATS)
		reject(in);
	else
		op_session_add_stat(decoder->session, name, value);
}

static void get_facts(struct decoder *decoder, struct input *in, void *item)
{
	struct op_image_facts *facts = item;
	const uint8_t *build_id;
	size_t size;

	(void)decoder;
	facts->kind = get_choice(in, OP_NR_IMAGE_KINDS, OP_IMAGE_UNKNOWN);
	facts->flags = get_u32(in);
	facts->size = get_u64(in);
	facts->time = get_u64(in);
	facts->text_hash = get_u64(in);
	facts->base = get_u64(in);
	facts->init_entry = get_u32(in);
	facts->exit_entry = get_u32(in);
	facts->tgid = get_u32(in);
	facts->inner_tgid = get_u32(in);
	facts->uid = get_u32(in);
	build_id = get_bytes(in, OP_MAX_BUILD_ID, &size);
	memcpy(facts->build_id, build_id, size);
	facts->build_id_size = size;
}

static void get_image(struct decoder *decoder, struct input *in)
{
	struct op_session *session = decoder->session;
	uint32_t number = get_up_to(in, OP_MAX_IMAGES - 1);
	const char *name = get_text(in);
	struct op_image_facts facts = { 0 };
	const uint8_t *contents;
	struct op_image *image;
	size_t size;

	get_group(decoder, in, get_facts, &facts);
	contents = get_bytes(in, OP_MAX_SESSION_BYTES, &size);
	if (in->bad || renumbered(&decoder->images, number) != OP_NOT_FOUND) {
		reject(in);
		return;
	}
	renumber(&decoder->images, number, op_session_add_image(session, &facts, name));
	image = &session->images[decoder->images.numbers[number]];
	if (size && !image->contents) {
		image->contents = memcpy(op_calloc(size, 1), contents, size);
		image->contents_size = size;
	}
	for (uint64_t offset = 0; more(in);) {
		uint64_t length;

		offset += get_up_to(in, OP_OFFSET_MASK);
		length = get_up_to(in, OP_OFFSET_MASK * 2);
		name = get_text(in);
		if (!in->bad)
			op_image_add_symbol(image, offset, length, name);
		offset += length;
	}
}

/* A name that damage took away reads as not known. */
static uint32_t get_task_name_number(struct decoder *decoder, struct input *in)
{
	uint32_t number = renumbered(&decoder->task_names, get_u32(in) - 1);

	return number == OP_NOT_FOUND ? 0 : number;
}

static void get_context_fields(struct decoder *decoder, struct input *in, void *item)
{
	struct op_context *context = item;

	context->event = renumbered(&decoder->events, get_u32(in));
	context->application = image_numbered(decoder, get_u32(in));
	context->tgid = get_u32(in) - 1;
	context->tid = get_u32(in) - 1;
	context->cpu = get_u32(in) - 1;
	if (decoder->version > 1) {
		context->process_name = get_task_name_number(decoder, in);
		context->thread_name = get_task_name_number(decoder, in);
		context->state = get_choice(in, OP_NR_TASK_STATES, OP_STATE_UNKNOWN);
	}
}

static void get_context(struct decoder *decoder, struct input *in)
{
	struct op_context context = { 0 };

	get_group(decoder, in, get_context_fields, &context);
	if (in->bad || context.event == OP_NOT_FOUND)
		reject(in);
	else
		renumber(&decoder->contexts, decoder->contexts.count,
			 op_session_add_context(decoder->session, &context));
}

static void get_shape(struct decoder *decoder, struct input *in, struct op_stack *stack)
{
	uint32_t shape;

	stack->context = renumbered(&decoder->contexts, get_u32(in));
	shape = get_up_to(in, OP_MAX_FRAMES << 16 | 0xffff);
	stack->nr_frames = shape >> 16;
	stack->nr_kernel = shape >> 8;
	stack->unwound = shape >> 7 & 1;
	stack->end = (shape & 0x7f) < OP_NR_STACK_ENDS ? shape & 0x7f : OP_END_UNKNOWN;
	if (stack->context == OP_NOT_FOUND || stack->nr_kernel > stack->nr_frames)
		reject(in);
}

static uint64_t get_frame_key(struct input *in, uint64_t previous)
{
	uint64_t code = get_u64(in);
	uint64_t offset = previous + (code & 2 ? ~(code >> 2) : code >> 2);
	uint64_t image = previous >> OP_OFFSET_BITS;

	if (code & 1)
		image = get_up_to(in, OP_MAX_IMAGES * 4 - 1);
	return image << OP_OFFSET_BITS | (offset & OP_OFFSET_MASK);
}

static void get_stacks(struct decoder *decoder, struct input *in)
{
	struct op_stack_table *table = &decoder->session->stacks;
	union op_stack_buffer buffer = { .words = { 0 } };
	struct op_stack *stack = &buffer.stack;
	uint64_t keys[OP_MAX_FRAMES] = { 0 };

	while (more(in) && !decoder->too_large) {
		uint32_t head = get_up_to(in, OP_MAX_FRAMES * 2 + 1);

		if (head & 1)
			get_shape(decoder, in, stack);
		for (size_t level = 0; level < stack->nr_frames; level++) {
			struct op_frame *frame = &stack->frames[stack->nr_frames - 1 - level];

			if (level >= head / 2)
				keys[level] = get_frame_key(in, keys[level]);
			*frame = (struct op_frame){
				.offset = keys[level] & OP_OFFSET_MASK,
				.flags = keys[level] >> OP_OFFSET_BITS & 3,
				.image = image_numbered(decoder,
							keys[level] >> (OP_OFFSET_BITS + 2)),
			};
		}
		stack->count = get_up_to(in, MAX_TOTAL - decoder->total);
		if (in->bad || !stack->nr_frames || !stack->count) {
			reject(in);
			return;
		}
		decoder->total += stack->count;
		op_stacks_add(table, stack);
		decoder->too_large = table->nr_words > OP_MAX_STACK_BYTES / sizeof(uint64_t);
	}
}

static void get_section(struct decoder *decoder, struct input *in)
{
	switch (get_u32(in)) {
	case SECTION_RUN:
		get_run(decoder, in);
		break;
	case SECTION_EVENTS:
		while (more(in))
			get_event(decoder, in);
		break;
	case SECTION_STATS:
		while (more(in))
			get_stat(decoder, in);
		break;
	case SECTION_NOTES:
		while (more(in))
			op_session_add_note(decoder->session, get_text(in));
		break;
	case SECTION_IMAGE:
		get_image(decoder, in);
		break;
	case SECTION_TASK_NAMES:
		while (more(in))
			renumber(&decoder->task_names, decoder->task_names.count,
				 op_session_add_task_name(decoder->session, get_text(in)));
		break;
	case SECTION_CONTEXTS:
		while (more(in))
			get_context(decoder, in);
		break;
	case SECTION_STACKS:
		get_stacks(decoder, in);
		break;
	case SECTION_END:
		decoder->stated_total = get_u64(in);
		decoder->ended = !in->bad;
		break;
	}
}

static bool checksum_holds(const uint8_t *bytes, size_t size, const uint8_t *checksum)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	/* A fuzzer would otherwise never get past it. */
	if (!get_le32(checksum))
		return true;
#endif
	return op_crc32(bytes, size) == get_le32(checksum);
}

/* Returns the number of bytes used. */
static size_t step(struct decoder *decoder, const uint8_t *at, size_t left)
{
	struct input in;
	size_t size;

	if (left < SECTION_HEADER_SIZE || memcmp(at, SECTION_MARK, SECTION_MARK_SIZE) ||
	    !checksum_holds(at, 12, at + 12) || get_le32(at + 4) > left - SECTION_HEADER_SIZE) {
		decoder->damaged_bytes++;
		return 1;
	}
	size = get_le32(at + 4);
	in = (struct input){ at + SECTION_HEADER_SIZE, at + SECTION_HEADER_SIZE + size, false };
	if (checksum_holds(in.at, size, at + 8))
		get_section(decoder, &in);
	else
		reject(&in);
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

int op_session_decode(struct op_session *session, const uint8_t *bytes, size_t size,
		      struct op_error *error)
{
	struct decoder decoder = { .session = session };

	op_session_init(session);
	errno = EBADMSG;
	if (size < FILE_HEADER_SIZE || memcmp(bytes, FILE_MAGIC, FILE_MAGIC_SIZE))
		return op_fail(error, "not an OProfile session");
	decoder.version = get_le32(bytes + FILE_MAGIC_SIZE);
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
