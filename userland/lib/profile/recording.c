// SPDX-License-Identifier: GPL-2.0
#include "profile/recording.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "profile/dates.h"
#include "profile/sleeps.h"
#include "tar/tar.h"

char *op_session_dir(const struct op_options *options, const struct op_specification *specification)
{
	const struct op_words *archive = &specification->values[OP_TAG_ARCHIVE];

	if (archive->count)
		return op_strdup(archive->items[0]);
	if (options->session_dir)
		return op_strdup(options->session_dir);
	return realpath(OP_LOCAL_SESSION_DIR, NULL) ?: op_strdup(OP_DEFAULT_SESSION_DIR);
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
	char *path = op_format("%s/" OP_ARCHIVE_MARK_FILE, archive), mark[256] = "";
	int fd = op_input_open(path, error);

	free(path);
	if (fd >= 0 && op_close_and_return(fd, read(fd, mark, sizeof(mark) - 1)) > 0 &&
	    strtoul(mark + strcspn(mark, "0123456789"), NULL, 10) > OP_ARCHIVE_VERSION)
		return op_fail(error,
			       "%s was written by a newer oparchive: this one reads version %d",
			       archive, OP_ARCHIVE_VERSION);
	return 0;
}

static bool has_file(const char *directory, const char *name, struct stat *status)
{
	char *path = op_format("%s/%s", directory, name);
	bool found = !op_input_stat(path, status) && S_ISREG(status->st_mode);

	free(path);
	return found;
}

/* The session directory that a user may have meant by @given, which is not one; or NULL. */
static char *guess_session_dir(const char *given)
{
	static const struct {
		const char *sign;
		const char *way;
	} guesses[] = {
		{ "current/" OP_SESSION_FILE, ".." },
		{ OP_SESSION_FILE, "../.." },
		{ OP_LOCAL_SESSION_DIR "/" OP_CURRENT_FILE, OP_LOCAL_SESSION_DIR },
	};
	struct stat status;

	for (size_t i = 0; i < ARRAY_SIZE(guesses); i++) {
		char *path, *clean;

		if (!has_file(given, guesses[i].sign, &status))
			continue;
		path = op_format("%s/%s", given, guesses[i].way);
		clean = op_clean_path(path);
		free(path);
		return clean;
	}
	return NULL;
}

bool op_hides_newer_session(const char *session_dir)
{
	struct stat local, system;

	return has_file(OP_DEFAULT_SESSION_DIR, OP_CURRENT_FILE, &system) &&
	       (!has_file(session_dir, OP_CURRENT_FILE, &local) ||
		local.st_mtime < system.st_mtime);
}

static int explain_absence(const struct op_recording *recording, const char *directory,
			   const struct op_specification *specification, struct op_error *error)
{
	const char *advice = "Record one with opcontrol or operf, or give --session-dir.";
	char *meant = guess_session_dir(recording->session_dir);
	struct stat status;

	if (meant) {
		op_fail(error,
			"No sample file found: there is no profile in %s. Name the directory that holds samples/: --session-dir=%s",
			directory, meant);
		free(meant);
		return -1;
	}
	if (specification->values[OP_TAG_SESSION].count)
		advice = "opcontrol --save=NAME makes a named session.";
	else if (specification->values[OP_TAG_ARCHIVE].count)
		advice =
			"An archive is a directory that oparchive wrote, or one file; a saved session in it needs session:NAME.";
	else if (has_file(recording->session_dir, "lock", &status))
		advice = "The daemon has saved nothing yet: run opcontrol --dump.";
	return op_fail(error, "No sample file found: there is no profile in %s. %s", directory,
		       advice);
}

static int read_session(struct op_session *session, const char *directory, struct op_error *error)
{
	char *path = op_format("%s/" OP_SESSION_FILE, directory);
	int fd = op_input_open(path, error), result = -1;
	struct op_error cause;

	if (fd >= 0)
		result = op_close_and_return(fd, op_session_read(session, fd, &cause));
	if (fd >= 0 && result)
		op_fail(error, "%s: %s", path, cause.text);
	free(path);
	return result;
}

static int load_one(struct op_recording *recording, const char *directory, struct op_filter *filter,
		    bool is_for_window, struct op_error *error)
{
	struct op_session session = { 0 };
	int result = read_session(&session, directory, error), cause = errno;

	if (result || !op_filter_admits(filter, &session.run)) {
		op_session_free(&session);
		errno = cause;
		return result;
	}
	if (session.damage)
		op_words_take(
			&recording->damage,
			op_format("the profile in %s is damaged, and only part of it is shown: %s",
				  directory, session.damage));
	/* A window's sleeps are judged later, against these totals as they were stored. */
	if (!is_for_window)
		op_judge_sleeps(&session, NULL, &session);
	if (!recording->first_session)
		recording->first_session = op_strdup(directory);
	return op_add_part(&recording->parts, &recording->session, &session, error);
}

/* A file with no mark is only a session, whose binaries are looked for as usual. */
static int open_one_file(struct op_recording *recording, struct op_error *error)
{
	const char *path = recording->session_dir;
	struct stat status;

	if (stat(path, &status) || S_ISDIR(status.st_mode))
		return 0;
	if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
		return op_fail(error, "%s is neither a directory nor a file", path);
	if (!strcmp(op_base_name(path), OP_SESSION_FILE) && S_ISREG(status.st_mode) &&
	    !op_is_tar(path))
		return op_fail(
			error,
			"%s is only part of a session: name the directory that holds samples/",
			path);
	if (op_tar_mount(path, error))
		return -1;
	recording->is_archive = has_file(path, OP_ARCHIVE_MARK_FILE, &status);
	return 0;
}

static int load_sessions(struct op_recording *recording,
			 const struct op_specification *specification, struct op_filter *filter,
			 bool has_window, size_t *nr_found, struct op_error *error)
{
	struct op_words names = { 0 }, directories = { 0 };
	int result = 0;

	recording->is_archive = specification->values[OP_TAG_ARCHIVE].count;
	if (open_one_file(recording, error) ||
	    (recording->is_archive && check_archive(recording->session_dir, error)))
		return -1;
	if (recording->is_archive)
		op_words_add(&recording->archives, recording->session_dir);
	op_list_sessions(&names, &directories, recording->session_dir, specification);
	if (!directories.count)
		result = op_fail(error, "No sample file found: session-exclude: leaves no session");
	for (size_t i = 0; !result && i < directories.count; i++) {
		result = load_one(recording, directories.items[i], filter, has_window, error);
		if (result && errno == ENOENT)
			explain_absence(recording, directories.items[i], specification, error);
	}
	*nr_found = directories.count;
	op_words_free(&directories);
	op_words_free(&names);
	return result;
}

static int explain_none_chosen(const struct op_recording *recording, const struct op_filter *filter,
			       size_t nr_found, struct op_error *error)
{
	char *since, *until;

	if (!op_filter_is_set(filter))
		return op_fail(error, "No sample file found: %s",
			       recording->damage.count ? recording->damage.items[0] :
							 "none is there");
	since = op_format_date(" since %F %T", filter->since ?: INT64_MAX);
	until = op_format_date(" until %F %T", filter->until);
	op_fail(error, "No sample file found: of %zu profiles, none%s is%s%s%s. %s", nr_found,
		filter->labels->count ? " with those labels" : "",
		filter->has_dates ? " of the time" : " there", since, until,
		recording->damage.count ?
			recording->damage.items[0] :
			"opreport --by=day and --by=label:KEY list what there is.");
	free(until);
	free(since);
	return -1;
}

int op_load_recording(struct op_recording *recording, const struct op_options *options,
		      const struct op_specification *specification, struct op_error *error)
{
	bool has_window = options->needs_timeline || op_specification_has_window(specification);
	bool needs_one = has_window || specification->values[OP_TAG_SESSION].count;
	const struct op_words *files = &specification->values[OP_TAG_ARCHIVE];
	const struct op_words top = { &recording->session_dir, 1 };
	struct op_filter filter;
	size_t nr_found = 0;

	*recording = (struct op_recording){ .session_dir = op_session_dir(options, specification),
					    .parts.keeps_shares = options->keeps_parts };
	op_filter_init(&filter, specification);
	if (files->count > 1 && needs_one)
		return op_fail(error, "session: and timelines go with one file at a time");
	if (!needs_one &&
	    (files->count > 1 || op_may_be_tree(recording->session_dir, options, &filter)) &&
	    op_load_collection(recording, files->count ? files : &top, options, &filter, &nr_found,
			       error))
		return -1;
	if (nr_found || files->count > 1)
		recording->first_session = op_strdup(recording->session_dir);
	else if (load_sessions(recording, specification, &filter, has_window, &nr_found, error))
		return -1;
	if (filter.nr_undated)
		op_words_take(
			&recording->damage,
			op_format(
				"%zu profiles are left out, as their board's clock had not been set.",
				filter.nr_undated));
	if (!recording->parts.count)
		return explain_none_chosen(recording, &filter, nr_found, error);
	recording->audit = op_audit_session(&recording->session);
	if (has_window && recording->parts.count > 1)
		return op_fail(error, "a timeline is read from one session at a time");
	return has_window ? op_load_window(recording, specification, error) : 0;
}

void op_recording_free(struct op_recording *recording)
{
	op_session_free(&recording->session);
	op_timeline_free(&recording->timeline);
	op_parts_free(&recording->parts);
	op_words_free(&recording->archives);
	op_words_free(&recording->damage);
	free(recording->session_dir);
	free(recording->first_session);
}
