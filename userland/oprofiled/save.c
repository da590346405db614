// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "directory.h"
#include "save.h"

#define DAMAGED_FILE OP_SESSION_FILE ".damaged"

static void add_counts(struct op_session *session, const struct tally *tally)
{
	struct op_counts counts = ledger_unsaved(&tally->ledger, &tally->session);
	uint64_t stored = counts.stats[OP_STAT_STORED];
	uint64_t weight = op_session_counted_weight(&tally->session);

	/* A capture can end before the counts that go with its last samples. */
	if (weight > stored) {
		counts.stats[OP_STAT_RECEIVED] += weight - stored;
		counts.stats[OP_STAT_STORED] = weight;
	}
	op_session_add_counts(session, &counts);
	if (stored > weight)
		op_session_add_stat(session, OP_STAT_NAME_DAEMON_LOST, stored - weight);
}

static void count_shrunk(struct op_session *session)
{
	uint64_t shrunk = 0, stated = op_session_stat(session, OP_STAT_NAME_SHRUNK);

	op_for_every_stack(stack, &session->stacks) {
		const struct op_image *leaf = &session->images[stack->frames[0].image];

		if (stack->end == OP_END_SHRUNK || (leaf->facts.kind == OP_IMAGE_UNKNOWN &&
						    !strcmp(leaf->name, OP_SHRUNK_IMAGE_NAME)))
			shrunk += stack->count;
	}
	if (shrunk > stated)
		op_session_add_stat(session, OP_STAT_NAME_SHRUNK, shrunk - stated);
}

static void drop_unused_names(struct op_session *session)
{
	struct op_session pruned;

	op_session_init(&pruned);
	pruned.stacks.limit = session->stacks.limit;
	op_run_copy(&pruned.run, &session->run);
	op_session_merge(&pruned, session);
	op_session_free(session);
	*session = pruned;
}

/* Its stacks are left all packed, or else none is and they fit. */
static size_t settle_memory(struct op_session *session)
{
	size_t images = session->nr_images * sizeof(*session->images);

	if (session->stacks.packed || charged_bytes(session) + images > session->stacks.limit)
		op_stacks_pack(&session->stacks);
	return charged_bytes(session) + images;
}

static uint8_t *encode_within_limits(struct op_session *session, const struct options *options,
				     size_t *size)
{
	static const struct op_image_facts unknown = { .kind = OP_IMAGE_UNKNOWN };
	struct op_shrink shrink = { 0 };

	if (session->wait_texts.count > OP_MAX_WAIT_TEXTS) {
		op_session_drop_rare_objects(session);
		drop_unused_names(session);
	}
	for (;;) {
		bool is_flat = shrink.stage == OP_SHRINK_DONE;

		if (settle_memory(session) <= table_budget(options) || is_flat) {
			uint8_t *bytes;

			count_shrunk(session);
			bytes = op_session_encode(session, size);
			if (is_flat || *size <= options->disk_limit)
				return bytes;
			free(bytes);
		}
		op_session_shrink(session, &shrink,
				  op_session_add_image(session, &unknown, OP_SHRUNK_IMAGE_NAME));
		drop_unused_names(session);
	}
}

uint8_t *merge_tally(struct op_session *session, struct tally *tally, size_t *size)
{
	uint32_t deepest = session->run.depth;
	uint64_t left_out;

	/* It only saves time, and its memory is wanted now. */
	seen_clear(&tally->seen);
	if (tally->session.stacks.packed)
		tally_pack(tally);
	session->stacks.limit = table_budget(tally->options);
	op_run_copy(&session->run, &tally->session.run);
	if (session->run.depth < deepest)
		session->run.depth = deepest;
	add_counts(session, tally);
	left_out = op_session_merge_listed(session, &tally->session, tally->options->image_filter,
					   NULL);
	if (left_out)
		op_session_add_stat(session, OP_STAT_NAME_IMAGE_FILTERED, left_out);
	return encode_within_limits(session, tally->options, size);
}

/* A session that does not exist yet loads as an empty one. */
static int load_stored(struct op_session *session, int directory, const struct options *options,
		       struct op_error *error)
{
	int fd = openat(directory, OP_SESSION_FILE, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct op_error cause;
	int result;

	if (fd < 0) {
		result = errno == ENOENT ? 0 : op_fail(&cause, "%s", strerror(errno));
		op_session_init(session);
	} else {
		result = op_session_read_within(session, table_budget(options), fd, &cause);
		close(fd);
	}
	if (result)
		op_fail(error,
			"cannot add to %s/" CURRENT_SESSION "/" OP_SESSION_FILE
			": %s. Put it aside with opcontrol --save=NAME, or delete it with --reset",
			options->session_dir, cause.text);
	return result;
}

int check_stored_session(struct options *options, struct op_error *error)
{
	char *path = op_format("%s/" CURRENT_SESSION, options->session_dir);
	int directory = open_directory(AT_FDCWD, path, false), result = 0;
	struct op_session session;

	/* Any other failure is explained, as it would be by a save. */
	if (directory < 0 && errno != ENOENT) {
		directory = open_session_directory(options->session_dir, CURRENT_SESSION, error);
		result = -1;
	}
	if (directory >= 0) {
		result = load_stored(&session, directory, options, error);
		make_room_for_tables(options, settle_memory(&session));
		op_session_free(&session);
		close(directory);
	}
	free(path);
	return result;
}

static void keep_damaged_file(struct op_session *session, int directory)
{
	char *note = op_format("the session was found damaged, and what was intact was kept: %s",
			       session->damage);

	/* For anyone who can get more out of it. Not every filesystem has links. */
	unlinkat(directory, DAMAGED_FILE, 0);
	if (linkat(directory, OP_SESSION_FILE, directory, DAMAGED_FILE, 0))
		op_warn("cannot keep a copy of the damaged session: %s", strerror(errno));
	op_session_add_note(session, note);
	free(note);
}

static int update_session(struct tally *tally, int directory, struct op_error *error)
{
	const char *session_dir = tally->options->session_dir;
	struct op_session session;
	struct op_error cause;
	int result = load_stored(&session, directory, tally->options, error), code = errno;

	if (!result) {
		uint8_t *bytes;
		size_t size;

		if (session.damage)
			keep_damaged_file(&session, directory);
		bytes = merge_tally(&session, tally, &size);
		tally->saved_bytes = size;
		result = op_session_store(bytes, size, directory, &cause);
		code = errno;
		if (result)
			op_fail(error, "cannot write to %s/" CURRENT_SESSION ": %s", session_dir,
				cause.text);
		free(bytes);
	}
	op_session_free(&session);
	errno = code;
	return result;
}

int save_tally(struct tally *tally, struct op_error *error)
{
	int directory = open_session_directory(tally->options->session_dir, CURRENT_SESSION, error);
	int result = 0, code;

	tally->saved_bytes = 0;
	if (directory < 0)
		return -1;
	if (!tally_is_empty(tally) || faccessat(directory, OP_SESSION_FILE, F_OK, 0))
		result = update_session(tally, directory, error);
	code = errno;
	close(directory);
	if (!result)
		tally_clear(tally);
	errno = code;
	return result;
}
