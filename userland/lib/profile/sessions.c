// SPDX-License-Identifier: GPL-2.0
#include "profile/sessions.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "profile/internal.h"
#include "profile/source_file.h"

#define LOCAL_SESSION_DIR "oprofile_data"

char *op_session_dir(const struct op_options *options, const struct op_specification *specification)
{
	const struct op_words *archive = &specification->values[OP_TAG_ARCHIVE];

	if (archive->count)
		return op_strdup(archive->items[0]);
	if (options->session_dir)
		return op_strdup(options->session_dir);
	return realpath(LOCAL_SESSION_DIR, NULL) ?: op_strdup(OP_DEFAULT_SESSION_DIR);
}

void op_list_sessions(struct op_words *names, struct op_words *directories, const char *session_dir,
		      const struct op_specification *specification)
{
	const struct op_words *given = &specification->values[OP_TAG_SESSION];
	const struct op_words *excluded = &specification->values[OP_TAG_SESSION_EXCLUDE];

	for (size_t i = 0; i < (given->count ?: 1); i++) {
		const char *name = given->count ? given->items[i] : "current";
		bool is_path = *name == '.' || *name == '/';
		char *directory =
			is_path ? op_strdup(name) : op_format("%s/samples/%s", session_dir, name);

		if (!op_words_have(excluded, name) && !op_words_have(directories, directory)) {
			op_words_add(names, name);
			op_words_add(directories, directory);
		}
		free(directory);
	}
}

/* A copied session directory has no mark, and reads as an archive with no files. */
static int check_archive(const char *archive, struct op_error *error)
{
	char *path = op_format("%s/" OP_ARCHIVE_MARK_FILE, archive);
	struct op_source_file mark;
	int result = 0;

	if (!op_source_file_read_path(&mark, path, error) &&
	    strtoul(mark.bytes + strcspn(mark.bytes, "0123456789"), NULL, 10) > OP_ARCHIVE_VERSION)
		result = op_fail(error,
				 "%s was written by a newer oparchive: this one reads version %d",
				 archive, OP_ARCHIVE_VERSION);
	op_source_file_free(&mark);
	free(path);
	return result;
}

static int explain_absence(const struct op_profile *profile, const char *directory,
			   const struct op_specification *specification, struct op_error *error)
{
	char *lock = op_format("%s/lock", profile->session_dir);
	const char *advice = "Record one with opcontrol or operf, or give --session-dir.";

	if (specification->values[OP_TAG_SESSION].count)
		advice = "opcontrol --save=NAME makes a named session.";
	else if (specification->values[OP_TAG_ARCHIVE].count)
		advice =
			"An archive is a directory that oparchive wrote; a saved session in it needs session:NAME.";
	else if (!access(lock, F_OK))
		advice = "The daemon has saved nothing yet: run opcontrol --dump.";
	free(lock);
	return op_fail(error, "No sample file found: there is no profile in %s. %s", directory,
		       advice);
}

static void note_damage(struct op_profile *profile, const struct op_session *session,
			const char *directory)
{
	if (session->damage)
		*op_append(profile->quality.warnings.items, profile->quality.warnings.count) =
			op_format("the profile in %s is damaged, and only part of it is shown: %s",
				  directory, session->damage);
}

static int load_one(struct op_profile *profile, const char *directory, bool is_first,
		    struct op_error *error)
{
	struct op_session other = { 0 }, *session = is_first ? &profile->session : &other;
	int result = op_session_load(session, directory, error), cause = errno;

	if (!result)
		note_damage(profile, session, directory);
	if (!result && !is_first) {
		if (profile->session.nr_images + other.nr_images > OP_MAX_IMAGES)
			result = op_fail(error, "the sessions hold more than %d images",
					 OP_MAX_IMAGES);
		else
			op_session_merge(&profile->session, &other);
		cause = EFBIG;
	}
	op_session_free(&other);
	errno = cause;
	return result;
}

int op_load_sessions(struct op_profile *profile, const struct op_specification *specification,
		     struct op_error *error)
{
	const struct op_options *options = profile->options;
	struct op_words names = { 0 }, directories = { 0 };
	int result = 0;

	if (profile->search.archive && check_archive(profile->search.archive, error))
		return -1;
	profile->session_dir = op_session_dir(options, specification);
	op_list_sessions(&names, &directories, profile->session_dir, specification);
	if (!directories.count)
		result = op_fail(error, "No sample file found: session-exclude: leaves no session");
	for (size_t i = 0; !result && i < directories.count; i++) {
		result = load_one(profile, directories.items[i], !i, error);
		if (result && errno == ENOENT)
			explain_absence(profile, directories.items[i], specification, error);
	}
	op_words_free(&directories);
	op_words_free(&names);
	if (!result && !options->session_dir && !profile->search.archive && !options->quiet) {
		char *printable = op_printable(profile->session_dir);

		fprintf(stderr, "Using %s/samples/ for samples directory.\n", printable);
		free(printable);
	}
	return result;
}
