// SPDX-License-Identifier: GPL-2.0
/* The part of loading that reads many one-file profiles: those that are named, or whole trees. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/progress.h"
#include "profile/file_tree.h"
#include "profile/recording.h"
#include "profile/sleeps.h"
#include "tar/tar.h"

/* Enough for the run and its labels, unless those are very long. */
#define HEAD_BYTES 1024

struct loader {
	struct op_recording *recording;
	struct op_filter *filter;
	bool needs_callers;
	/* Of the profiles that have been added. */
	uint64_t *identities;
	struct op_index index;
	/* The builds that recording.archives has the files of. */
	struct op_strings archived;
	size_t nr_found;
	size_t nr_repeated;
	struct op_error *error;
};

static uint64_t hash_identity(const void *loader, uint32_t item)
{
	return ((const struct loader *)loader)->identities[item];
}

static bool is_identity(const void *loader, uint32_t item, const void *identity)
{
	return hash_identity(loader, item) == *(const uint64_t *)identity;
}

static bool is_repeat(struct loader *loader, const struct op_session *session)
{
	uint64_t identity = op_identify_session(session);
	size_t count = loader->index.used;

	if (op_index_find(&loader->index, identity, is_identity, loader, &identity) != OP_NOT_FOUND)
		return true;
	*op_append(loader->identities, count) = identity;
	op_index_add(&loader->index, count - 1, hash_identity, loader);
	return false;
}

/* Even a flat report of Python, or of waits, looks further up the stack. */
static bool may_have_python(const struct op_session *session)
{
	for (size_t i = 0; i < session->nr_images; i++) {
		const struct op_image_facts *facts = &session->images[i].facts;

		if (facts->kind == OP_IMAGE_SCRIPT || facts->kind == OP_IMAGE_ANON ||
		    facts->flags & OP_IMAGE_PYTHON)
			return true;
	}
	return false;
}

/* New paths keep coming for as long as files do, but the sampled instructions soon repeat. */
static void drop_callers(struct op_session *session)
{
	struct op_stack_table whole = session->stacks;

	if (may_have_python(session))
		return;
	session->stacks = (struct op_stack_table){ 0 };
	op_stacks_reserve(&session->stacks, whole.nr_stacks);
	for (struct op_stack *stack = op_stack_at(&whole, 0), *next; stack; stack = next) {
		next = op_stack_next(&whole, stack);
		if (!op_is_elapsed_time(
			    &session->events[session->contexts[stack->context].event])) {
			stack->nr_frames = 1;
			stack->nr_kernel = !!stack->nr_kernel;
			stack->end = OP_END_NOT_WALKED;
			stack->unwound = 0;
		}
		op_stacks_add(&session->stacks, stack);
	}
	op_stacks_free(&whole);
}

static void leave_out(struct loader *loader, const char *why)
{
	op_words_take(&loader->recording->damage, op_format("%s. It is left out.", why));
}

/* Runs of one build each bring a copy of it, and one is enough. */
static void keep_archive(struct loader *loader, const char *path, const struct op_session *session)
{
	size_t known = loader->archived.count;
	struct op_error error;

	for (size_t i = 0; i < session->nr_images; i++)
		op_strings_take(&loader->archived,
				op_archived_path("", &session->images[i], OP_ARCHIVED_FILE));
	if (loader->archived.count == known)
		return;
	if (op_tar_mount(path, &error))
		op_words_add(&loader->recording->damage, error.text);
	else
		op_words_add(&loader->recording->archives, path);
}

/* Frees @bytes. Part of a profile would pass for a cheap run, so a damaged one is left out whole. */
static int add_bytes(struct loader *loader, const char *path, uint8_t *bytes, size_t size,
		     bool is_archive)
{
	struct op_recording *recording = loader->recording;
	struct op_error cause, why;
	struct op_session session;
	int result = op_session_decode_in_order(&session, bytes, size, &cause);

	free(bytes);
	if (result || session.damage) {
		op_fail(&why, "%s cannot be read: %s", path, result ? cause.text : session.damage);
		leave_out(loader, why.text);
	} else if (op_filter_admits(loader->filter, &session.run)) {
		if (is_archive)
			keep_archive(loader, path, &session);
		if (is_repeat(loader, &session)) {
			loader->nr_repeated++;
		} else {
			op_judge_sleeps(&session, NULL, &session);
			if (!loader->needs_callers)
				drop_callers(&session);
			return op_add_part(&recording->parts, &recording->session, &session,
					   loader->error);
		}
	}
	op_session_free(&session);
	return 0;
}

/* Each section has a checksum of its own, so the first few can be believed by themselves. */
static bool is_ruled_out(struct op_filter *filter, const char *path)
{
	uint8_t head[HEAD_BYTES];
	size_t size = op_tar_peek(path, OP_CURRENT_FILE, head, sizeof(head));
	struct op_session session;
	struct op_error ignored;
	bool is_out = !op_session_decode(&session, head, size, &ignored) && session.run.started &&
		      session.run.ended && !op_filter_admits(filter, &session.run);

	op_session_free(&session);
	return is_out;
}

static int add_file(void *data, const char *path, int failure)
{
	struct loader *loader = data;
	struct op_error cause;
	bool is_archive;
	uint8_t *bytes;
	size_t size;

	if (failure) {
		op_fail(&cause, "cannot read %s: %s", path, strerror(failure));
		leave_out(loader, cause.text);
		return 0;
	}
	op_progress_count("Reading profiles", ++loader->nr_found);
	if (op_filter_is_set(loader->filter) && is_ruled_out(loader->filter, path))
		return 0;
	bytes = op_tar_extract(path, OP_CURRENT_FILE, OP_MAX_SESSION_BYTES, &size,
			       OP_ARCHIVE_MARK_FILE, &is_archive, &cause);
	if (bytes)
		return add_bytes(loader, path, bytes, size, is_archive);
	leave_out(loader, cause.text);
	return 0;
}

/* NULL if @directory has none. */
static uint8_t *read_current(const char *directory, size_t *size)
{
	char *path = op_format("%s/" OP_CURRENT_FILE, directory);
	struct op_error ignored;
	int fd = op_open_regular(path, 0, &ignored);
	uint8_t *bytes = fd < 0 ? NULL : op_read_whole(fd, size, &ignored);

	if (fd >= 0)
		close(fd);
	free(path);
	return bytes;
}

/* The period that is still open comes last: if it closes meanwhile, it is missed and not doubled. */
static int add_tree(struct loader *loader, const char *path, bool is_one_of_several)
{
	size_t size, nr_before = loader->nr_found;
	int result = op_walk_profiles(path, NULL, add_file, loader);
	uint8_t *bytes;

	if (result || (loader->nr_found == nr_before && !is_one_of_several))
		return result;
	bytes = read_current(path, &size);
	if (bytes) {
		char *mark = op_format("%s/" OP_ARCHIVE_MARK_FILE, path);

		if (!access(mark, F_OK))
			op_words_add(&loader->recording->archives, path);
		free(mark);
		loader->nr_found++;
		return add_bytes(loader, path, bytes, size, false);
	}
	if (loader->nr_found == nr_before)
		op_words_take(&loader->recording->damage, op_format("%s holds no profile.", path));
	return 0;
}

/* Whether the session "current" is all that a report on @directory is about. */
static bool has_own_session(const char *directory)
{
	char *path = op_format("%s/" OP_CURRENT_FILE, directory);
	struct op_session session;
	uint8_t head[8 * HEAD_BYTES];
	struct op_error ignored;
	int fd = op_open_regular(path, 0, &ignored);
	ssize_t size;
	bool is_own;

	free(path);
	if (fd < 0)
		return errno != ENOENT;
	size = op_close_and_return(fd, read(fd, head, sizeof(head)));
	op_session_decode(&session, head, size < 0 ? 0 : size, &ignored);
	is_own = !session.run.rotation;
	op_session_free(&session);
	return is_own;
}

bool op_may_be_tree(const char *directory, const struct op_options *options,
		    const struct op_filter *filter)
{
	struct stat status;

	return !options->only_current && !stat(directory, &status) && S_ISDIR(status.st_mode) &&
	       (filter->has_dates || options->period || !has_own_session(directory));
}

int op_load_collection(struct op_recording *recording, const struct op_words *paths,
		       const struct op_options *options, struct op_filter *filter, size_t *nr_found,
		       struct op_error *error)
{
	struct loader loader = { recording, filter, options->detail >= OP_DETAIL_STACKS,
				 .error = error };
	int result = 0;

	for (size_t i = 0; !result && i < paths->count; i++)
		result = add_tree(&loader, paths->items[i], paths->count > 1);
	op_progress_end();
	if (loader.nr_repeated)
		op_words_take(&recording->damage,
			      op_format("%zu of the files repeat others, and count once.",
					loader.nr_repeated));
	*nr_found = loader.nr_found;
	op_strings_free(&loader.archived);
	op_index_free(&loader.index);
	free(loader.identities);
	return result;
}
