// SPDX-License-Identifier: GPL-2.0
/* A session's events, images, contexts, counts and notes. */
#include <stdlib.h>
#include <string.h>

#include "session/session.h"

void op_session_init(struct op_session *session)
{
	*session = (struct op_session){ 0 };
	op_run_copy(&session->run, &(struct op_run){ 0 });
}

static void free_run(struct op_run *run)
{
	free(run->cpu_type);
	free(run->cpu_name);
	free(run->machine);
	free(run->vmlinux);
	free(run->image_filter);
	free(run->command);
	free(run->host);
	free(run->labels);
}

void op_run_copy(struct op_run *to, const struct op_run *from)
{
	struct op_run copy = *from;

	copy.cpu_type = op_strdup(from->cpu_type ?: "");
	copy.cpu_name = op_strdup(from->cpu_name ?: "");
	copy.machine = op_strdup(from->machine ?: "");
	copy.vmlinux = op_strdup(from->vmlinux ?: "");
	copy.image_filter = op_strdup(from->image_filter ?: "");
	copy.command = op_strdup(from->command ?: "");
	copy.host = op_strdup(from->host ?: "");
	copy.labels = op_strdup(from->labels ?: "");
	free_run(to);
	*to = copy;
}

static void free_event(struct op_event *event)
{
	free(event->name);
	free(event->description);
	free(event->mask_description);
	free(event->source);
	free(event->interrupt);
}

void op_image_free(struct op_image *image)
{
	for (size_t i = 0; i < image->nr_symbols; i++)
		free(image->symbols[i].name);
	free(image->symbols);
	free(image->contents);
	free(image->name);
}

void op_session_free(struct op_session *session)
{
	free_run(&session->run);
	for (size_t i = 0; i < session->nr_events; i++)
		free_event(&session->events[i]);
	for (size_t i = 0; i < session->nr_images; i++)
		op_image_free(&session->images[i]);
	for (size_t i = 0; i < session->nr_stats; i++)
		free(session->stats[i].name);
	for (size_t i = 0; i < session->nr_notes; i++)
		free(session->notes[i]);
	free(session->events);
	free(session->images);
	free(session->contexts);
	free(session->paces);
	free(session->intervals);
	free(session->stats);
	free(session->notes);
	free(session->damage);
	op_strings_free(&session->task_names);
	op_strings_free(&session->wait_texts);
	op_stacks_free(&session->stacks);
	op_index_free(&session->image_index);
	op_index_free(&session->context_index);
	*session = (struct op_session){ 0 };
}

static bool same_event(const struct op_event *a, const struct op_event *b)
{
	return !strcmp(a->name, b->name) && a->count == b->count && a->unit_mask == b->unit_mask &&
	       a->extra == b->extra && a->kernel == b->kernel && a->user == b->user &&
	       !strcmp(a->source, b->source) && !strcmp(a->interrupt, b->interrupt) &&
	       (a->count || a->period_ns == b->period_ns);
}

uint32_t op_session_add_event(struct op_session *session, const struct op_event *event)
{
	struct op_event *copy;

	for (size_t i = 0; i < session->nr_events; i++) {
		struct op_event *known = &session->events[i];

		if (!same_event(known, event))
			continue;
		if (known->number == OP_EVENT_NUMBER_UNKNOWN) {
			known->number = event->number;
			known->unit = event->unit ?: known->unit;
		}
		if (event->turns > known->turns) {
			known->turns = event->turns;
			known->turn_ns = event->turn_ns;
		}
		known->is_for_metrics &= event->is_for_metrics;
		return i;
	}
	copy = op_append(session->events, session->nr_events);
	*copy = *event;
	copy->name = op_strdup(event->name);
	copy->description = op_strdup(event->description);
	copy->mask_description = op_strdup(event->mask_description);
	copy->source = op_strdup(event->source);
	copy->interrupt = op_strdup(event->interrupt);
	return session->nr_events - 1;
}

/* The facts that tell one image from another of the same name. */
static struct op_image_facts identity_of(const struct op_image_facts *facts)
{
	struct op_image_facts identity = *facts;
	bool has_identity = facts->build_id_size || facts->text_hash;

	identity.flags &= ~(OP_IMAGE_DELETED | OP_IMAGE_PYTHON);
	if (facts->kind == OP_IMAGE_FILE)
		identity.obstacle = identity.obstacle_detail = 0;
	if (facts->kind == OP_IMAGE_SCRIPT)
		identity.uid = 0;
	memset(identity.build_id + facts->build_id_size, 0, OP_MAX_BUILD_ID - facts->build_id_size);
	if (facts->kind == OP_IMAGE_FILE && has_identity)
		identity.size = identity.time = 0;
	if (facts->kind == OP_IMAGE_KERNEL || (facts->kind == OP_IMAGE_MODULE && has_identity))
		identity.base = 0;
	return identity;
}

static uint64_t hash_image(const struct op_image *image)
{
	union {
		struct op_image_facts facts;
		uint64_t words[sizeof(struct op_image_facts) / sizeof(uint64_t)];
	} identity = { identity_of(&image->facts) };
	uint64_t hash = op_hash_text(0, image->name);

	for (size_t i = 0; i < ARRAY_SIZE(identity.words); i++)
		hash = op_hash_word(hash, identity.words[i]);
	return hash;
}

static uint64_t hash_image_item(const void *session, uint32_t i)
{
	return hash_image(&((const struct op_session *)session)->images[i]);
}

static bool image_matches(const void *session, uint32_t i, const void *key)
{
	const struct op_image *a = &((const struct op_session *)session)->images[i], *b = key;
	struct op_image_facts first = identity_of(&a->facts), second = identity_of(&b->facts);

	return !strcmp(a->name, b->name) && !memcmp(&first, &second, sizeof(first));
}

uint32_t op_session_add_image(struct op_session *session, const struct op_image_facts *facts,
			      const char *name)
{
	struct op_image key = { .facts = *facts, .name = (char *)name };
	uint32_t i = op_index_find(&session->image_index, hash_image(&key), image_matches, session,
				   &key);

	if (i != OP_NOT_FOUND) {
		struct op_image_facts *known = &session->images[i].facts;

		known->base = facts->base;
		/* A file may have been stored before it was looked into. */
		if (facts->kind == OP_IMAGE_FILE && facts->flags & OP_IMAGE_PYTHON) {
			known->flags |= OP_IMAGE_PYTHON;
			known->obstacle = facts->obstacle;
			known->obstacle_detail = facts->obstacle_detail;
		}
		return i;
	}
	key.name = op_strdup(name);
	*op_append(session->images, session->nr_images) = key;
	op_index_add(&session->image_index, session->nr_images - 1, hash_image_item, session);
	return session->nr_images - 1;
}

static uint64_t hash_context(const struct op_context *context)
{
	uint64_t hash = op_hash_word(context->cpu ^ context->counters << 16,
				     (uint64_t)context->tgid << 32 | context->tid);

	hash = op_hash_word(hash + context->state + (context->python_gap << 8) +
				    (context->thinning << 16) +
				    ((uint64_t)context->ancestors << 32),
			    (uint64_t)context->process_name << 32 | context->thread_name);
	hash += context->objects[OP_AWAITED].text + (context->objects[OP_HELD].text << 16);
	return op_hash_word(hash, (uint64_t)context->event << 32 | context->application);
}

static uint64_t hash_context_item(const void *session, uint32_t i)
{
	return hash_context(&((const struct op_session *)session)->contexts[i]);
}

static bool context_matches(const void *session, uint32_t i, const void *key)
{
	return !memcmp(&((const struct op_session *)session)->contexts[i], key,
		       sizeof(struct op_context));
}

uint32_t op_session_add_context(struct op_session *session, const struct op_context *context)
{
	uint32_t i = op_index_find(&session->context_index, hash_context(context), context_matches,
				   session, context);

	if (i != OP_NOT_FOUND)
		return i;
	session->paces = op_grow(session->paces, session->nr_contexts, sizeof(*session->paces));
	*op_append(session->contexts, session->nr_contexts) = *context;
	op_index_add(&session->context_index, session->nr_contexts - 1, hash_context_item, session);
	return session->nr_contexts - 1;
}

double op_context_period_ns(const struct op_session *session, uint32_t context)
{
	const struct op_event *event = &session->events[session->contexts[context].event];
	uint32_t cycle_fs = op_mean_cycle_fs(&session->paces[context]);

	if (event->unit != OP_UNIT_CYCLES || !cycle_fs)
		return event->period_ns;
	return (double)event->count * cycle_fs / 1e6;
}

uint32_t op_session_add_task_name(struct op_session *session, const char *name)
{
	return *name ? op_strings_add(&session->task_names, name) + 1 : 0;
}

const char *op_session_task_name(const struct op_session *session, uint32_t number)
{
	return number ? session->task_names.items[number - 1] : "";
}

uint32_t op_session_add_wait_text(struct op_session *session, const char *text)
{
	return *text ? op_strings_add(&session->wait_texts, text) + 1 : 0;
}

const char *op_session_wait_text(const struct op_session *session, uint32_t number)
{
	return number ? session->wait_texts.items[number - 1] : "";
}

struct op_wait_object op_session_add_wait_kind(struct op_session *session, const char *text)
{
	char *kind = op_format("%.*s " OP_UNLISTED_OBJECTS, (int)strcspn(text, " "), text);

	return (struct op_wait_object){ .text = op_strings_take(&session->wait_texts, kind) + 1 };
}

void op_session_add_note(struct op_session *session, const char *text)
{
	for (size_t i = 0; i < session->nr_notes; i++) {
		if (!strcmp(session->notes[i], text))
			return;
	}
	if (session->nr_notes < OP_MAX_NOTES)
		*op_append(session->notes, session->nr_notes) = op_strdup(text);
}

static struct op_named_count *find_stat(const struct op_session *session, const char *name)
{
	for (size_t i = 0; i < session->nr_stats; i++) {
		if (!strcmp(session->stats[i].name, name))
			return &session->stats[i];
	}
	return NULL;
}

void op_session_add_stat(struct op_session *session, const char *name, uint64_t value)
{
	struct op_named_count *stat = find_stat(session, name);

	if (!stat) {
		stat = op_append(session->stats, session->nr_stats);
		stat->name = op_strdup(name);
	}
	stat->value += value;
}

uint64_t op_session_stat(const struct op_session *session, const char *name)
{
	const struct op_named_count *stat = find_stat(session, name);

	return stat ? stat->value : 0;
}

/* A user's task can take the name, but it has a program. */
bool op_is_idle(const struct op_session *session, const struct op_context *context)
{
	const char *name = op_session_task_name(session, context->process_name);

	return session->images[context->application].facts.kind == OP_IMAGE_KERNEL &&
	       !context->ancestors &&
	       (!strcmp(name, "swapper") || !strncmp(name, "swapper/", strlen("swapper/")));
}

bool op_has_wall_time(const struct op_session *session)
{
	for (size_t i = 0; i < session->nr_events; i++) {
		if (session->events[i].unit == OP_UNIT_WALL_TIME)
			return true;
	}
	return false;
}
