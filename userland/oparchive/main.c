// SPDX-License-Identifier: GPL-2.0
/* oparchive: a profile, and the files that its reports need, in one directory or file. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"
#include "oparchive.h"
#include "report/table.h"

enum {
	NO_SOURCES = OP_FIRST_TOOL_OPTION,
	ONE_FILE
};

static const char usage[] =
	"usage: oparchive -o DIR|--file=FILE [OPTION...] [SPECIFICATION...]\n"
	"Copies a profile, with its programs, debug files and sources, into DIR or FILE.\n"
	"Any machine can then read it: opreport archive:DIR, or opreport FILE\n"
	"  -o --output-directory=DIR  a new or empty directory\n"
	"  --file=FILE                one compressed file; - is standard output\n"
	"  -l --list-files            only list the files that would be copied\n"
	"  --no-sources               leave the sources out\n"
	"  --search-dirs=DIRS  --base-dirs=DIRS   where the sources are\n"
	"Samples and files:\n";

static const struct option long_options[] = {
	{ "output-directory", required_argument, NULL, 'o' },
	{ "file", required_argument, NULL, ONE_FILE },
	{ "list-files", no_argument, NULL, 'l' },
	{ "no-sources", no_argument, NULL, NO_SOURCES },
	{ 0 },
};

static void take(void *data, int option, const char *value)
{
	struct archive *archive = data;

	if (option == 'o')
		archive->directory = value;
	else if (option == ONE_FILE)
		archive->file = value;
	archive->only_lists |= option == 'l';
	archive->omits_sources |= option == NO_SOURCES;
}

static bool has_entry(const char *directory, const char *name)
{
	char *path = op_format("%s/%s", directory, name);
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

static bool is_empty(const char *directory)
{
	DIR *stream = opendir(directory);
	const struct dirent *entry;
	bool empty = true;

	if (!stream && errno != ENOENT)
		op_die("cannot use %s: %s", directory, strerror(errno));
	while (stream && empty && (entry = readdir(stream)))
		empty = !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..");
	if (stream)
		closedir(stream);
	return empty;
}

/* Sessions are written last, so an archive without one was cut short, and can be finished. */
static void check_directory(const char *directory)
{
	if (!directory || !*directory)
		op_die("give the archive's directory with -o DIR, or use --file=FILE or --list-files");
	if (!is_empty(directory) &&
	    (!has_entry(directory, OP_ARCHIVE_MARK_FILE) || has_entry(directory, "samples")))
		op_die("%s is not empty: an archive needs a directory of its own", directory);
}

/* A timeline holds every sample, so it goes only with a session that was selected whole. */
static void add_timeline(struct archive *archive, const struct op_profile *profile,
			 const char *stored_as)
{
	char *from = op_format("%s/" OP_TIMELINE_FILE, profile->recording.first_session);
	char *name = op_format("./samples/%s/" OP_TIMELINE_FILE, stored_as);
	struct stat status;

	if (!op_input_stat(from, &status)) {
		if (profile->nr_traces == profile->recording.session.stacks.nr_stacks &&
		    !profile->recording.timeline.nr_moments) {
			int fd = open_to_copy(from, &status);

			store_file(archive, name, from, fd, &status);
			close(fd);
		} else {
			op_warn("the timeline is left out, as it holds samples that were not selected.");
		}
	}
	free(name);
	free(from);
}

/* Drops the stacks that the specification did not select. This ends the use of the traces. */
static void keep_selected(struct op_profile *profile)
{
	struct op_session *session = &profile->recording.session;
	struct op_stack_table selected = { 0 };

	op_for_each_trace(trace, profile)
		op_stacks_add(&selected, op_trace_stack(profile, trace));
	op_stacks_free(&session->stacks);
	session->stacks = selected;
	if (session->damage) {
		char *note = op_format("this profile was damaged before it was archived: %s",
				       session->damage);

		op_session_add_note(session, note);
		free(note);
	}
	if (!profile->images.hides_kernel && !strcmp(session->run.vmlinux, "none"))
		session->run.vmlinux[0] = '\0';
}

static void add_name(struct op_words *names, const char *directory)
{
	char *path = realpath(directory, NULL) ?: op_strdup(directory);

	if (op_words_have(names, op_base_name(path)))
		op_die("two of the sessions are called %s: archive them apart", op_base_name(path));
	op_words_add(names, op_base_name(path));
	free(path);
}

/* Loads each session by itself, so that the archive can compare them. */
static struct op_profile *load_all(const struct op_options *options, struct op_words *names)
{
	const struct op_specification *all = &options->request.new;
	char *session_dir = op_session_dir(options, all);
	struct op_words sessions = { 0 }, directories = { 0 };
	struct op_profile *profiles;

	op_list_sessions(&sessions, &directories, session_dir, all);
	if (!sessions.count)
		op_die("session-exclude: leaves no session");
	profiles = op_calloc(sessions.count, sizeof(*profiles));
	for (size_t i = 0; i < sessions.count; i++) {
		struct op_specification one = *all;

		if (all->values[OP_TAG_SESSION].count)
			one.values[OP_TAG_SESSION] = (struct op_words){ &sessions.items[i], 1 };
		op_profile_load_or_exit(&profiles[i], options, &one);
		add_name(names, directories.items[i]);
	}
	op_words_free(&directories);
	op_words_free(&sessions);
	free(session_dir);
	return profiles;
}

static void summarise(const struct archive *archive)
{
	if (archive->nr_missing_sources)
		op_warn("%zu sources could not be read: give --search-dirs, or --verbose to name them.",
			archive->nr_missing_sources);
	/* The one file may itself be on standard output. */
	if (!archive->only_lists)
		fprintf(archive->file ? stderr : stdout,
			"Archived the profile with %zu ELF files and %zu sources (%.1f MB%s).\n",
			archive->nr_binaries, archive->nr_sources, archive->bytes / 1048576.0,
			archive->file ? " before compression" : "");
	op_close_output(stdout, NULL);
}

int main(int argc, char **argv)
{
	static struct op_options options;
	static struct archive archive;
	const struct op_tool tool = { usage, "o:l", long_options, take, &archive };
	struct op_words names = { 0 };
	struct op_profile *profiles;

	op_parse_options(&options, &tool, argc, argv);
	if (options.request.is_diff)
		op_die("name several sessions as session:OLD,NEW");
	if (options.threshold > 0 || options.include_symbols.count || options.exclude_symbols.count)
		op_die("an archive holds whole images: --threshold and the symbol lists do not apply");
	if (archive.file && (archive.directory || !*archive.file))
		op_die("--file needs a name, and cannot be combined with -o");
	if (!archive.only_lists && !archive.file)
		check_directory(archive.directory);
	options.detail = OP_DETAIL_STACKS;
	options.any_groups = options.no_header = options.keeps_dormant = true;
	options.keeps_holders = true;
	/* It holds kernel addresses, and perhaps files that others may not read. */
	umask(077);

	profiles = load_all(&options, &names);
	if (!archive.only_lists)
		begin_archive(&archive);
	for (size_t i = 0; i < names.count; i++)
		add_files(&archive, &profiles[i]);
	for (size_t i = 0; i < names.count && !archive.only_lists; i++) {
		bool is_also_current = names.count == 1 && strcmp(names.items[i], "current");

		add_timeline(&archive, &profiles[i], names.items[i]);
		if (is_also_current)
			add_timeline(&archive, &profiles[i], "current");
		keep_selected(&profiles[i]);
		store_session(&archive, names.items[i], &profiles[i].recording.session);
		if (is_also_current)
			store_session(&archive, "current", &profiles[i].recording.session);
	}
	for (size_t i = 0; i < names.count; i++)
		op_profile_finish(&profiles[i]);
	if (!archive.only_lists)
		end_archive(&archive);
	summarise(&archive);
	op_strings_free(&archive.seen);
	op_words_free(&names);
	free(profiles);
	return 0;
}
