// SPDX-License-Identifier: GPL-2.0
#include "profile/parts.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "profile/audit.h"
#include "profile/labels.h"
#include "session/numbers.h"
#include "tar/tar.h"

/* A few parts need no file, which a board may have no room for. */
#define MOST_PENDING (256 << 10)
/* Speeds that are measured differ a little from one start to the next. */
#define SPEED_PRECISION 50

static struct op_share share_of(const struct op_session *session, const struct op_stack *stack,
				const uint32_t *words)
{
	size_t word = (const uint64_t *)stack - session->stacks.words;
	double ns = stack->count * op_context_period_ns(session, stack->context);

	return (struct op_share){ words ? words[op_stack_id(word)] : word, stack->count,
				  fmin(ns + 0.5, OP_MOST_NS) };
}

static int write_pending(struct op_parts *parts, struct op_error *error)
{
	if (!parts->file)
		parts->file = op_open_temporary(error);
	if (parts->file < 0)
		return -1;
	if (op_write_all(parts->file, parts->pending, parts->nr_pending))
		return op_fail(error, "cannot write a temporary file: %s. Set TMPDIR",
			       strerror(errno));
	parts->nr_written += parts->nr_pending;
	parts->nr_pending = 0;
	return 0;
}

/* @words is as op_session_merge_listed() gives it, or NULL if @session is the sum. */
static int store_shares(struct op_parts *parts, struct op_part *part,
			const struct op_session *session, const uint32_t *words,
			struct op_error *error)
{
	uint8_t *at;

	parts->pending =
		op_realloc(parts->pending,
			   parts->nr_pending + session->stacks.nr_stacks * 3 * OP_MAX_LEB128, 1);
	at = parts->pending + parts->nr_pending;
	op_for_each_stack(stack, &session->stacks) {
		struct op_share share = share_of(session, stack, words);

		at = op_put_leb128(op_put_leb128(op_put_leb128(at, share.stack), share.count),
				   share.ns);
	}
	part->offset = parts->nr_written + parts->nr_pending;
	part->size = at - parts->pending - parts->nr_pending;
	parts->nr_pending += part->size;
	return parts->nr_pending > MOST_PENDING ? write_pending(parts, error) : 0;
}

struct op_share *op_read_shares(const struct op_parts *parts, const struct op_session *sum,
				size_t number, size_t *count)
{
	const struct op_part *part = &parts->items[number];
	struct op_share *shares;
	struct op_input in;
	uint8_t *bytes;

	*count = 0;
	/* A lone part is the sum, even once that has become a window of its timeline. */
	if (parts->count == 1) {
		shares = op_calloc(sum->stacks.nr_stacks, sizeof(*shares));
		op_for_each_stack(stack, &sum->stacks)
			shares[(*count)++] = share_of(sum, stack, NULL);
		return shares;
	}
	bytes = op_realloc(NULL, part->size, 1);
	if (part->offset >= parts->nr_written)
		memcpy(bytes, parts->pending + (part->offset - parts->nr_written), part->size);
	else if (pread(parts->file, bytes, part->size, part->offset) != (ssize_t)part->size)
		op_die("cannot read a temporary file: %s", strerror(errno));
	shares = op_realloc(NULL, part->size / 3, sizeof(*shares));
	for (in = (struct op_input){ bytes, bytes + part->size, false }; op_has_more(&in);
	     ++*count) {
		shares[*count].stack = op_get_u32(&in);
		shares[*count].count = op_get_u64(&in);
		shares[*count].ns = op_get_u64(&in);
	}
	free(bytes);
	return shares;
}

static void set_text(char **text, char *new_text)
{
	free(*text);
	*text = new_text;
}

static void keep_if_same(char **text, const char *other, const char *otherwise)
{
	if (strcmp(*text, other))
		set_text(text, op_strdup(otherwise));
}

/* The sum's run says only what is true of every part. */
static void merge_runs(struct op_run *sum, const struct op_run *run, const char *labels,
		       size_t nr_hosts)
{
	uint64_t ended = run->ended ?: run->started;

	set_text(&sum->labels, op_compare_labels(sum->labels, labels, true));
	if (nr_hosts > 1)
		set_text(&sum->host, op_format("%zu hosts", nr_hosts));
	keep_if_same(&sum->cpu_name, run->cpu_name, "several kinds");
	keep_if_same(&sum->cpu_type, run->cpu_type, "");
	keep_if_same(&sum->machine, run->machine, "");
	keep_if_same(&sum->command, run->command, "");
	if (llabs((long long)sum->cpu_khz - run->cpu_khz) > sum->cpu_khz / SPEED_PRECISION)
		sum->cpu_khz = 0;
	sum->ended = sum->ended ?: sum->started;
	if (ended > sum->ended)
		sum->ended = ended;
	if (run->started && (!sum->started || run->started < sum->started))
		sum->started = run->started;
	if (run->python > sum->python)
		sum->python = run->python;
	sum->rotation = sum->rotation ?: run->rotation;
}

static void count_as_one_profile(struct op_session *session)
{
	if (!op_session_stat(session, OP_STAT_NAME_PROFILES))
		op_session_add_stat(session, OP_STAT_NAME_PROFILES, 1);
}

/* Puts into @session what would otherwise be lost among those of other machines. */
static void prepare_to_merge(struct op_session *session)
{
	uint64_t *counts = op_calloc(session->nr_contexts, sizeof(*counts));

	count_as_one_profile(session);
	/* The sum keeps only its first event's speed. */
	op_for_each_stack(stack, &session->stacks)
		counts[stack->context] += stack->count;
	for (size_t i = 0; i < session->nr_contexts; i++) {
		const struct op_event *event = &session->events[session->contexts[i].event];
		double cycle_fs = 1e6 * op_context_period_ns(session, i) / fmax(event->count, 1);

		if (event->unit != OP_UNIT_CYCLES)
			continue;
		session->paces[i] = (struct op_pace){ 0 };
		op_pace_add(&session->paces[i], counts[i], fmin(cycle_fs + 0.5, UINT32_MAX));
	}
	free(counts);
	/* Every kernel's vDSO is recorded under one name, with no identity. */
	op_index_free(&session->image_index);
	for (struct op_image *image = session->images; image < session->images + session->nr_images;
	     image++) {
		if (image->facts.kind == OP_IMAGE_VDSO && image->contents_size)
			image->facts.time = op_crc32(image->contents, image->contents_size);
	}
}

static struct op_part describe_part(struct op_parts *parts, const struct op_session *session,
				    const char *labels)
{
	return (struct op_part){
		.date = op_run_date(&session->run),
		.ns = op_session_stat(session, OP_STAT_NAME_ENABLED_NS),
		.labels = op_strings_add(&parts->labels, labels),
		.runs = fmin(fmax(op_session_stat(session, OP_STAT_NAME_PROFILES), 1), UINT32_MAX),
		.events = UINT32_MAX,
	};
}

/* @part is NULL unless shares are kept. */
static int merge_part(struct op_parts *parts, struct op_part *part, struct op_session *sum,
		      struct op_session *session, struct op_error *error)
{
	uint32_t *words;
	int result;

	errno = EFBIG;
	if (sum->nr_images + session->nr_images > OP_MAX_IMAGES)
		return op_fail(error, "the sessions hold more than %d images", OP_MAX_IMAGES);
	if (sum->stacks.nr_words + session->stacks.nr_words > OP_MAX_STACK_BYTES / sizeof(uint64_t))
		return op_fail(
			error,
			"the profiles' stacks exceed the limit of %d MB: choose fewer, with since: or label:",
			OP_MAX_STACK_BYTES >> 20);
	prepare_to_merge(session);
	words = part ? op_calloc(op_stack_id(session->stacks.nr_words) + 1, sizeof(*words)) : NULL;
	op_session_merge_listed(sum, session, "", words);
	if (!part)
		return 0;
	part->events = 0;
	for (size_t i = 0; i < session->nr_events; i++)
		part->events |= op_event_bit(op_session_add_event(sum, &session->events[i]));
	result = store_shares(parts, part, session, words, error);
	free(words);
	return result;
}

/* A lone part stays exactly as it was stored, until a second comes. */
static int start_sum(struct op_parts *parts, struct op_session *sum, struct op_error *error)
{
	struct op_session first = *sum;
	int result;

	op_session_init(sum);
	op_run_copy(&sum->run, &first.run);
	set_text(&sum->run.labels, op_labels_of(&first.run));
	result = merge_part(parts, parts->items, sum, &first, error);
	op_session_free(&first);
	return result;
}

int op_add_part(struct op_parts *parts, struct op_session *sum, struct op_session *session,
		struct op_error *error)
{
	char *labels = op_labels_of(&session->run);
	struct op_part *part = NULL;
	int result = parts->count == 1 ? start_sum(parts, sum, error) : 0;

	op_strings_take(&parts->hosts, op_label_value(labels, "host"));
	if (parts->keeps_shares) {
		parts->items = op_grow(parts->items, parts->count, sizeof(*parts->items));
		part = &parts->items[parts->count];
		*part = describe_part(parts, session, labels);
	}
	if (!parts->count++) {
		*sum = *session;
		*session = (struct op_session){ 0 };
	} else if (!result) {
		merge_runs(&sum->run, &session->run, labels, parts->hosts.count);
		result = merge_part(parts, part, sum, session, error);
	}
	op_session_free(session);
	free(labels);
	return result;
}

void op_parts_free(struct op_parts *parts)
{
	if (parts->file > 0)
		close(parts->file);
	op_strings_free(&parts->hosts);
	op_strings_free(&parts->labels);
	free(parts->items);
	free(parts->pending);
}

uint64_t op_identify_session(const struct op_session *session)
{
	const struct op_run *run = &session->run;
	uint64_t *images = op_calloc(session->nr_images, sizeof(*images)), samples = 0;
	uint64_t hash = op_hash_word(run->boot, run->rotation ? run->boot_ms : run->started);

	hash = op_hash_text(op_hash_text(op_hash_text(hash, run->host), run->labels), run->command);
	for (size_t i = 0; i < session->nr_stats; i++)
		hash = op_hash_word(hash, session->stats[i].value);
	for (size_t i = 0; i < session->nr_images; i++) {
		const struct op_image *image = &session->images[i];

		images[i] = op_text_hash(op_hash_text(image->facts.text_hash, image->name),
					 image->facts.build_id, image->facts.build_id_size);
	}
	/* A sum, so that neither the order of the stacks nor the merging of equal ones matters. */
	op_for_each_stack(stack, &session->stacks)
		samples +=
			stack->count *
			(op_hash_word(images[stack->frames[0].image], stack->frames[0].offset) | 1);
	free(images);
	return op_hash_word(hash, samples);
}
