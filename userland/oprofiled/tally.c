// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "driver/unwind_service.h"
#include "python_stack.h"
#include "setup.h"
#include "waits.h"

/* OP_COOKIE_NONE, which is added first, so a zeroed recent_cookie is a true one. */
#define SHRUNK_IMAGE 0
/* With its name, its cookie and its slot in the index. */
#define USUAL_IMAGE_BYTES 256
#define SPARE_IMAGES 256
#define MAX_SYMBOL_BYTES (16 << 20)

static uint64_t hash_cookie_item(const void *tally, uint32_t image)
{
	return op_hash_word(0, ((const struct tally *)tally)->cookies[image]);
}

static bool cookie_matches(const void *tally, uint32_t image, const void *cookie)
{
	return ((const struct tally *)tally)->cookies[image] == *(const uint64_t *)cookie;
}

static uint32_t append_image(struct tally *tally, uint64_t cookie, const struct op_image *image)
{
	size_t number = tally->session.nr_images;

	*op_append(tally->session.images, tally->session.nr_images) = *image;
	tally->cookies = op_grow(tally->cookies, number, sizeof(*tally->cookies));
	tally->cookies[number] = cookie;
	op_index_add(&tally->cookie_index, number, hash_cookie_item, tally);
	return number;
}

static uint32_t add_unknown(struct tally *tally, uint64_t cookie, const char *reason)
{
	struct op_image image = { .facts.kind = OP_IMAGE_UNKNOWN, .name = op_strdup(reason) };

	return append_image(tally, cookie, &image);
}

static size_t image_budget(const struct tally *tally)
{
	size_t count = table_budget(tally->options) / USUAL_IMAGE_BYTES + SPARE_IMAGES;

	return count < OP_MAX_IMAGES / 2 ? count : OP_MAX_IMAGES / 2;
}

static uint32_t look_up_cookie(struct tally *tally, uint64_t cookie)
{
	uint32_t image = op_index_find(&tally->cookie_index, op_hash_word(0, cookie),
				       cookie_matches, tally, &cookie);

	if (image != OP_NOT_FOUND)
		return image;
	if (tally->session.nr_images >= image_budget(tally))
		return SHRUNK_IMAGE;
	return add_unknown(tally, cookie, "its name was lost");
}

static inline uint32_t image_of(struct tally *tally, uint64_t cookie)
{
	struct recent_cookie *recent = &tally->recent[cookie % RECENT_COOKIES];

	if (recent->cookie != cookie)
		*recent = (struct recent_cookie){ cookie, look_up_cookie(tally, cookie) };
	return recent->image;
}

uint32_t tally_image_of(struct tally *tally, uint64_t cookie)
{
	return image_of(tally, cookie);
}

static void forget_last_context(struct tally *tally)
{
	tally->last_context.number = OP_NOT_FOUND;
}

void tally_init(struct tally *tally, const struct options *options)
{
	*tally = (struct tally){ .options = options };
	tally->timeline.room = options->timeline_seconds ? UINT64_MAX : options->timeline_limit;
	/* A replay saves only at its end. */
	tally->timeline.memory_limit = options->replay ? SIZE_MAX : table_budget(options);
	op_session_init(&tally->session);
	tally->session.stacks.limit = table_budget(options);
	forget_last_context(tally);
	add_unknown(tally, OP_COOKIE_NONE, OP_SHRUNK_IMAGE_NAME);
	add_unknown(tally, OP_COOKIE_KERNEL_OTHER, "kernel code outside any module");
	add_unknown(tally, OP_COOKIE_BUSY, "address space busy");
}

void tally_free(struct tally *tally)
{
	op_session_free(&tally->session);
	seen_clear(&tally->seen);
	op_index_free(&tally->cookie_index);
	free(tally->cookies);
	op_words_free(&tally->counters);
	tasks_free(&tally->tasks);
	codes_free(&tally->codes);
	free(tally->ledger.speeds.cycle_fs);
	op_timeline_writer_free(&tally->timeline);
}

static uint32_t find_context(struct tally *tally, const struct op_sample_record *sample)
{
	/* In version 1 the cookie is the program's own. */
	const struct task nameless = { .program = sample->application };
	const struct task *task = tasks_find(&tally->tasks, sample->application) ?: &nameless;
	bool by_thread = tally->options->separate & OP_SEPARATE_THREAD;
	bool is_counted =
		sample->cpu < tally->counters.count &&
		!op_is_elapsed_time(&tally->session.events[tally->event_of[sample->event]]);
	const struct op_context context = {
		.event = tally->event_of[sample->event],
		.counters = op_session_add_task_name(
			&tally->session, is_counted ? tally->counters.items[sample->cpu] : ""),
		.application = image_of(tally, task->program),
		.tgid = by_thread ? sample->tgid : OP_ALL,
		.tid = by_thread || sample->state == OP_STATE_LONG_SLEEP ? sample->tid : OP_ALL,
		.cpu = tally->options->separate & OP_SEPARATE_CPU ? sample->cpu : OP_ALL,
		.process_name = task->process_name,
		.thread_name = task->thread_name,
		.state = sample->state,
		.ancestors = task->ancestors,
		.thinning = op_sample_thinning(sample),
	};

	return op_session_add_context(&tally->session, &context);
}

static inline uint32_t context_of(struct tally *tally, const struct op_sample_record *sample)
{
	typeof(tally->last_context) *last = &tally->last_context;

	if (last->number == OP_NOT_FOUND || sample->application != last->application ||
	    sample->tid != last->tid || sample->tgid != last->tgid || sample->cpu != last->cpu ||
	    sample->event != last->event || sample->state != last->state ||
	    op_sample_thinning(sample) != last->thinning)
		*last = (typeof(*last)){ sample->application,
					 sample->tgid,
					 sample->tid,
					 sample->cpu,
					 sample->event,
					 sample->state,
					 op_sample_thinning(sample),
					 find_context(tally, sample) };
	return last->number;
}

/* What Python's frames add to the context of a sample. */
static uint32_t refine_context(struct tally *tally, uint32_t number, uint8_t flags,
			       enum op_python_gap gap)
{
	struct op_session *session = &tally->session;
	struct op_context context = session->contexts[number];

	context.python_gap = gap;
	if (flags & OP_PYTHON_AWAITS_GIL) {
		context.state = OP_STATE_WAITING_FOR_GIL;
		if (context.tgid == OP_ALL)
			context.tid = OP_ALL;
	}
	if (flags & OP_PYTHON_OF_TASK)
		context.event = add_derived_event(session, context.event, OP_UNIT_TASK_TIME);
	return op_session_add_context(session, &context);
}

void tally_complete_names(struct tally *tally)
{
	if (tally->add_local_facts)
		tally->add_local_facts(&tally->session);
	for (size_t i = 0; i < tally->session.nr_images; i++)
		op_image_sort_symbols(&tally->session.images[i]);
}

void tally_pack(struct tally *tally)
{
	/* Both know stacks by their places in the table. */
	if (tally->is_timed) {
		tally_complete_names(tally);
		op_timeline_seal(&tally->timeline, &tally->session);
	}
	seen_clear(&tally->seen);
	op_stacks_pack(&tally->session.stacks);
}

/* Leaves a quarter of the budget free, or half if detail has to go, so that this comes seldom. */
static void make_room(struct tally *tally)
{
	size_t quarter = table_budget(tally->options) / 4;
	struct op_shrink shrink = { 0 };

	tally_pack(tally);
	if (charged_bytes(&tally->session) <= 3 * quarter)
		return;
	forget_last_context(tally);
	while (charged_bytes(&tally->session) > 2 * quarter &&
	       op_session_shrink(&tally->session, &shrink, SHRUNK_IMAGE))
		op_stacks_pack(&tally->session.stacks);
}

/* Covers all that goes into the sample's stack and context, and all that the reader checks. */
static inline struct sample_key key_of(const struct op_sample_record *sample, uint32_t separate)
{
	struct sample_key key = { .head = { { .cookie = sample->application } },
				  .nr_head = separate ? 2 : 1,
				  .body = sample->frames,
				  .nr_body = sample->nr_frames };

	memcpy(&key.head[0].offset, &sample->nr_frames, sizeof(key.head[0].offset));
	if (separate & OP_SEPARATE_THREAD)
		key.head[1].cookie = (uint64_t)sample->tgid << 32 | sample->tid;
	if (separate & OP_SEPARATE_CPU)
		key.head[1].offset = sample->cpu;
	return key;
}

/* The separations that add to what is stored. */
static uint32_t stored_separations(const struct tally *tally)
{
	return (tally->options->separate & (OP_SEPARATE_THREAD | OP_SEPARATE_CPU)) |
	       (tally->has_mixed_cores ? OP_SEPARATE_CPU : 0);
}

/* What count_repeats() is compiled for. */
#define COUNTS_DOWN 1
#define TIMED 2
#define FLAT 4

/* Successive samples of one context on one CPU, whose totals are added up together. */
struct run {
	uint32_t context;
	uint32_t cpu;
	uint64_t periods;
};

static void end_run(struct tally *tally, struct run run)
{
	if (!run.periods)
		return;
	op_pace_add(&tally->session.paces[run.context], run.periods,
		    cycle_fs_of(&tally->ledger.speeds, run.cpu));
	tally->weight += run.periods;
}

/* Counts the samples that were seen before, up to the first other. That is nearly all of a stream. */
static inline __attribute__((always_inline)) void count_repeats(struct tally *tally,
								struct op_stream_reader *reader,
								uint32_t separate,
								unsigned int kind)
{
	const bool counts_down = kind & COUNTS_DOWN && tally->until_check, timed = kind & TIMED;
	const uint8_t *first = reader->buffer + reader->start, *at = first;
	const uint8_t *end = reader->buffer + reader->end;
	uint64_t *counts = tally->session.stacks.words;
	static const struct op_record time_head = { sizeof(struct op_time_attachment),
						    OP_ATTACHMENT_TIME };
	struct op_timeline_cursor next_entry = tally->timeline.next;
	const struct op_time_attachment *time;
	const struct op_sample_record *sample;
	const struct seen seen = tally->seen;
	struct run run = { 0 };
	unsigned int until_check = tally->until_check;

	while ((sample = op_unchecked_sample(at, end, timed ? sizeof(*time) : 0))) {
		const struct sample_key key = key_of(sample, separate);
		const uint32_t size = sample->head.size, periods = sample->weight;
		const struct sighting *sighting;

		/* From here on the compiler knows the length of the key. */
		if (kind & FLAT && key.nr_body != 1)
			break;
		sighting = seen_find(&seen, &key);
		if (!sighting || (counts_down && until_check == 1))
			break;
		if (timed) {
			time = (const void *)(at + size - sizeof(*time));
			if (memcmp(&time->head, &time_head, sizeof(time_head)) ||
			    !op_timeline_try_add(&next_entry, sample, time->ns, sighting->stack))
				break;
		}
		until_check -= counts_down;
		counts[sighting->stack] += periods;
		if (sighting->context != run.context || sample->cpu != run.cpu) {
			end_run(tally, run);
			run = (struct run){ sighting->context, sample->cpu, 0 };
		}
		run.periods += periods;
		at += size;
	}
	if (timed)
		tally->timeline.next = next_entry;
	tally->until_check = until_check;
	end_run(tally, run);
	op_stream_skip(reader, at - first);
}

/* Finds or adds it, without counting the sample. Returns its first word. */
static size_t add_stack(struct tally *tally, const struct op_sample_record *sample,
			const struct op_python_attachment *python)
{
	union op_stack_buffer buffer;
	struct op_stack *stack = &buffer.stack;

	*stack = (struct op_stack){
		.context = context_of(tally, sample),
		.nr_frames = sample->nr_frames,
		.nr_kernel = sample->nr_kernel,
		.end = sample->end,
		.unwound = !!(sample->flags & OP_SAMPLE_UNWOUND),
	};
	for (size_t i = 0; i < sample->nr_frames; i++) {
		uint64_t offset = sample->frames[i].offset;

		stack->frames[i] = (struct op_frame){
			.offset = offset & OP_OFFSET_MASK,
			.flags = offset >> OP_OFFSET_BITS & 3,
			.image = image_of(tally, sample->frames[i].cookie),
		};
	}
	if (sample->head.size > op_sample_frames_end(sample) && has_objects(sample))
		stack->context = add_objects(tally, sample, stack->context);
	if (python)
		stack->context = refine_context(tally, stack->context, python->flags,
						merge_python_frames(tally, sample, python, stack));
	return op_stacks_add(&tally->session.stacks, stack);
}

void tally_add_sample(struct tally *tally, const struct op_sample_record *sample)
{
	size_t attached = sample->head.size - op_sample_frames_end(sample);
	const struct op_time_attachment *time = attached ? op_sample_time(sample) : NULL;
	const struct op_python_attachment *python =
		attached > (time ? sizeof(*time) : 0) ? op_sample_python(sample) : NULL;
	/* The key lacks the tid that the context of a long sleep has. */
	bool is_keyed = sample->state != OP_STATE_LONG_SLEEP;
	struct sample_key key = key_of(sample, stored_separations(tally));
	struct op_session *session = &tally->session;
	const struct sighting *sighting;
	struct op_stack *stack;
	size_t word, budget;

	if (python) {
		if (session->events[tally->event_of[sample->event]].unit != OP_UNIT_WALL_TIME)
			tally->python_periods += sample->weight;
		else if (python->nr_task_frames &&
			 !op_find_attachment(sample, OP_ATTACHMENT_HELD_LOCK))
			tally_add_sample(tally, sample_of_running_task(sample, python, time));
	}
	/* Only now, as the call above has a key of its own. */
	if (attached > (time ? sizeof(*time) : 0))
		is_keyed &= add_attachments_to_key(&key, sample, python);
	sighting = is_keyed && tally->seen.slots ? seen_find(&tally->seen, &key) : NULL;
	word = sighting ? sighting->stack : add_stack(tally, sample, python);
	stack = op_stack_at(&session->stacks, word);
	stack->count += sample->weight;
	tally->weight += sample->weight;
	op_pace_add(&session->paces[stack->context], sample->weight,
		    cycle_fs_of(&tally->ledger.speeds, sample->cpu));
	if (time) {
		tally->is_timed = true;
		op_timeline_add(&tally->timeline, sample, time->ns, word);
	}
	if (sighting)
		return;
	budget = table_budget(tally->options);
	if (is_keyed)
		seen_add(&tally->seen, &key, word, stack->context, budget);
	if (op_session_table_bytes(session) > budget)
		make_room(tally);
}

struct op_image *tally_explain_image(struct tally *tally, uint64_t cookie,
				     const struct op_image_facts *facts, const char *name)
{
	uint32_t number = image_of(tally, cookie);
	struct op_image *image = &tally->session.images[number];

	if (number == SHRUNK_IMAGE)
		return NULL;
	/* The first explanation was made nearest in time to the first samples. */
	if (image->facts.kind != OP_IMAGE_UNKNOWN)
		return image;
	free(image->name);
	image->name = op_strdup(name);
	image->facts = *facts;
	if (number < tally->first_new_image)
		tally->first_new_image = number;
	return image;
}

struct op_image *tally_mark_python(struct tally *tally, const struct op_image_record *record)
{
	struct op_image *image =
		tally_explain_image(tally, record->cookie, &record->facts, record->name);

	if (!image)
		return NULL;
	image->facts.flags |= OP_IMAGE_PYTHON;
	if ((size_t)(image - tally->session.images) < tally->first_new_image)
		tally->first_new_image = image - tally->session.images;
	return image;
}

static void take_image(struct tally *tally, const struct op_image_record *record)
{
	tally_explain_image(tally, record->cookie, &record->facts, record->name);
}

/* As near as matters to the size of its record. */
static size_t symbol_size(const char *name)
{
	return sizeof(struct op_symbol_record) + strlen(name);
}

/* Names that came twice, or went with their image, leave room. */
static void recount_symbol_bytes(struct tally *tally)
{
	tally->symbol_bytes = 0;
	for (size_t i = 0; i < tally->session.nr_images; i++) {
		const struct op_image *image = &tally->session.images[i];

		for (size_t j = 0; image->facts.kind != OP_IMAGE_ANON && j < image->nr_symbols; j++)
			tally->symbol_bytes += symbol_size(image->symbols[j].name);
	}
}

static void take_symbol(struct tally *tally, const struct op_symbol_record *record)
{
	uint32_t number = image_of(tally, record->cookie);

	if (number == SHRUNK_IMAGE)
		return;
	if (tally->symbol_bytes > MAX_SYMBOL_BYTES) {
		op_session_add_note(
			&tally->session,
			"the kernel's names reached their limit of 16 MB, and later functions have none. Give --vmlinux, or restart the daemon");
		return;
	}
	tally->symbol_bytes += symbol_size(record->name);
	op_image_add_symbol(&tally->session.images[number], record->offset, record->size,
			    record->name);
}

static void take_stats(struct tally *tally, const struct op_record *record)
{
	struct op_interval interval;

	ledger_take_stats(&tally->ledger, record, &tally->session.run);
	if (ledger_end_interval(&tally->ledger, &tally->session, &interval) &&
	    (tally->is_timed || tally->options->timeline))
		op_timeline_add_interval(&tally->timeline, &interval);
}

static void take_task(struct tally *tally, const struct op_task_record *record)
{
	tasks_add(&tally->tasks, &tally->session, record);
	forget_last_context(tally);
}

static void take_mark(struct tally *tally, const struct op_mark_record *record)
{
	tally->is_timed = true;
	op_timeline_add_mark(&tally->timeline, record->ns, record->text);
}

static void take_other(struct tally *tally, const struct op_record *record)
{
	if (record->type == OP_RECORD_SETUP)
		take_setup(tally, (const void *)record);
	else if (record->type == OP_RECORD_COUNTERS)
		take_counters(tally, (const void *)record);
	else if (record->type == OP_RECORD_IMAGE)
		take_image(tally, (const void *)record);
	else if (record->type == OP_RECORD_SYMBOL)
		take_symbol(tally, (const void *)record);
	else if (record->type == OP_RECORD_TASK && tally->tasks.count < image_budget(tally))
		take_task(tally, (const void *)record);
	else if (record->type == OP_RECORD_THREAD_NAME && tally->tasks.count < image_budget(tally))
		tasks_add_named_thread(&tally->tasks, &tally->session, (const void *)record);
	else if (record->type == OP_RECORD_CODE &&
		 tally->codes.bytes < table_budget(tally->options))
		codes_add(&tally->codes, (const void *)record);
	else if (record->type == OP_RECORD_MARK || record->type == OP_RECORD_SNAPSHOT)
		take_mark(tally, (const void *)record);
	else if (record->type == OP_RECORD_STATS)
		take_stats(tally, record);
	else if (record->type == OP_RECORD_CHARGE)
		ledger_take_charge(&tally->ledger, record);
	else if (record->type == OP_RECORD_SPEEDS)
		ledger_take_speeds(&tally->ledger, (const void *)record, &tally->session.run);
	else if (record->type == OP_RECORD_NOTE)
		op_session_add_note(&tally->session, ((const struct op_note_record *)record)->text);
}

static bool is_left_to_caller(struct tally *tally, const struct op_sample_record *sample)
{
	if (tally->leaves_copies && op_sample_copy(sample))
		return true;
	if (!tally->until_check || --tally->until_check)
		return false;
	tally->until_check = OP_CHECKED_ONE_IN;
	return true;
}

const struct op_record *tally_read(struct tally *tally, struct op_stream_reader *reader)
{
	uint32_t separate = stored_separations(tally);
	bool is_plain = !separate && !tally->until_check && !tally->session.run.depth;

	for (;;) {
		bool can_repeat = tally->seen.slots && !reader->swapped && !reader->failed;
		const struct op_record *record;

		if (can_repeat && is_plain && tally->is_timed)
			count_repeats(tally, reader, 0, FLAT | TIMED);
		else if (can_repeat && is_plain)
			count_repeats(tally, reader, 0, FLAT);
		else if (can_repeat && tally->is_timed)
			count_repeats(tally, reader, separate, COUNTS_DOWN | TIMED);
		else if (can_repeat && separate)
			count_repeats(tally, reader, separate, COUNTS_DOWN);
		else if (can_repeat)
			count_repeats(tally, reader, 0, COUNTS_DOWN);
		record = op_stream_next(reader);
		if (!record)
			return NULL;
		if (record->type != OP_RECORD_SAMPLE) {
			take_other(tally, record);
			return record;
		}
		if (is_left_to_caller(tally, (const void *)record))
			return record;
		tally_add_sample(tally, (const void *)record);
	}
}

bool tally_is_empty(const struct tally *tally)
{
	return !tally->weight && ledger_is_saved(&tally->ledger);
}

void tally_clear(struct tally *tally)
{
	op_timeline_seal(&tally->timeline, &tally->session);
	op_session_drop_tables(&tally->session);
	op_strings_free(&tally->session.wait_texts);
	tally->session.wait_texts = (struct op_strings){ 0 };
	seen_clear(&tally->seen);
	forget_last_context(tally);
	tally->weight = 0;
	ledger_mark_saved(&tally->ledger);
	recount_symbol_bytes(tally);
}

bool tally_has_many_images(const struct tally *tally)
{
	size_t many = image_budget(tally) / 4 * 3;

	return tally->session.nr_images > many || tally->tasks.count > many ||
	       tally->codes.bytes > table_budget(tally->options) / 2;
}

void tally_forget_old_images(struct tally *tally)
{
	struct op_image *images = tally->session.images;
	size_t count = tally->session.nr_images;
	uint64_t *cookies = tally->cookies;

	tasks_forget_old(&tally->tasks, &tally->session);
	forget_last_context(tally);
	codes_forget_old(&tally->codes);
	tally->session.images = NULL;
	tally->session.nr_images = 0;
	tally->cookies = NULL;
	tally->first_new_image = 0;
	op_index_free(&tally->cookie_index);
	memset(tally->recent, 0, sizeof(tally->recent));
	for (size_t i = 0; i < count; i++) {
		uint32_t kind = images[i].facts.kind;
		bool comes_again =
			kind == OP_IMAGE_FILE || kind == OP_IMAGE_ANON ||
			(kind == OP_IMAGE_MODULE && images[i].facts.flags & OP_IMAGE_NO_IDENTITY) ||
			(kind == OP_IMAGE_UNKNOWN && cookies[i] >= OP_COOKIE_FIRST_DYNAMIC);

		/* The newer half stays, for samples that are still on their way. */
		if (kind == OP_IMAGE_SCRIPT || (comes_again && i < count / 2))
			op_image_free(&images[i]);
		else
			append_image(tally, cookies[i], &images[i]);
	}
	free(images);
	free(cookies);
}
