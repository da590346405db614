// SPDX-License-Identifier: GPL-2.0
/* Copying the files that a profile's reports would read. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/progress.h"
#include "oparchive.h"
#include "profile/sessions.h"
#include "profile/source_file.h"
#include "report/table.h"

#define MAX_INLINED 64

static bool is_path(const void *words, uint32_t item, const void *path)
{
	return !strcmp(((const struct op_words *)words)->items[item], path);
}

static uint64_t hash_path(const void *words, uint32_t item)
{
	return op_hash_text(0, ((const struct op_words *)words)->items[item]);
}

/* False if @path has been claimed before. */
static bool claim(struct archive *archive, const char *path)
{
	if (op_index_find(&archive->seen_index, op_hash_text(0, path), is_path, &archive->seen,
			  path) != OP_NOT_FOUND)
		return false;
	op_words_add(&archive->seen, path);
	op_index_add(&archive->seen_index, archive->seen.count - 1, hash_path, &archive->seen);
	return true;
}

static int create(const struct archive *archive, const char *path)
{
	struct op_error error;
	int fd;

	if (op_make_parents(path, strlen(archive->directory), &error))
		op_die("%s", error.text);
	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		op_die("cannot write %s: %s", path, strerror(errno));
	return fd;
}

static void __attribute__((noreturn)) give_up(const char *action, const char *path)
{
	op_die("cannot %s %s: %s. The archive is not complete.", action, path, strerror(errno));
}

static void copy(struct archive *archive, const char *from, const char *to)
{
	static char buffer[1 << 16];
	struct op_error error;
	struct stat status;
	int in = op_open_regular(from, 0, &error), out;
	ssize_t got;

	if (in < 0)
		op_die("%s", error.text);
	out = create(archive, to);
	while ((got = read(in, buffer, sizeof(buffer))) > 0) {
		if (op_write_all(out, buffer, got))
			give_up("write", to);
		archive->bytes += got;
	}
	if (got < 0 || fstat(in, &status))
		give_up("read", from);
	/* opannotate warns of a source that is newer than its program. */
	futimens(out, (struct timespec[]){ status.st_atim, status.st_mtim });
	if (close(out))
		give_up("write", to);
	close(in);
}

static void add_file(struct archive *archive, const char *from, const char *to)
{
	char *printable = op_printable(from);

	if (archive->only_lists)
		puts(printable);
	else
		copy(archive, from, to);
	free(printable);
}

static void add_binary(struct archive *archive, struct op_binary *binary)
{
	const char *const paths[] = {
		[OP_ARCHIVED_FILE] = op_binary_path(binary),
		[OP_ARCHIVED_DEBUG] = op_binary_debug_path(binary),
		[OP_ARCHIVED_SHARED_DEBUG] = op_binary_shared_debug_path(binary),
	};

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		char *to = op_archived_path(archive->directory, op_binary_image(binary), i);

		if (paths[i] && claim(archive, to)) {
			add_file(archive, paths[i], to);
			archive->nr_binaries++;
		}
		free(to);
	}
}

/* The stored frames count, and not the traces': checking a stack reads the images that it drops. */
static void add_binaries(struct archive *archive, const struct op_profile *profile)
{
	const struct op_session *session = &profile->session;
	bool *used = op_calloc(session->nr_images, sizeof(*used));

	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_stack *stack =
			op_stack_at(&session->stacks, profile->traces[i].stored);

		for (size_t frame = 0; frame < stack->nr_frames; frame++)
			used[stack->frames[frame].image] = true;
	}
	for (size_t i = 0; i < session->nr_images; i++) {
		op_progress("Copying programs", i, session->nr_images);
		if (used[i])
			add_binary(archive, profile->binaries[i]);
	}
	op_progress_end();
	free(used);
}

static void add_source(struct archive *archive, const struct op_profile *profile, const char *name)
{
	char *to = name ? op_archived_source(archive->directory, name) : NULL;
	struct op_source_file source = { 0 };
	struct op_error error;

	if (to && claim(archive, to)) {
		if (op_source_file_read(&source, profile, name, &error)) {
			archive->nr_missing_sources++;
			if (profile->search.verbose)
				op_warn("%s", error.text);
		} else {
			add_file(archive, source.path, to);
			archive->nr_sources++;
		}
	}
	op_source_file_free(&source);
	free(to);
}

static void add_sources(struct archive *archive, struct op_profile *profile)
{
	for (size_t i = 0; i < profile->nr_functions; i++)
		add_source(archive, profile, op_function_line(profile, i).file);
	for (size_t i = 0; i < profile->nr_locations; i++) {
		const struct op_location *location = &profile->locations[i];
		struct op_inlined chain[MAX_INLINED];
		size_t length = 0;

		op_progress("Copying sources", i, profile->nr_locations);
		add_source(archive, profile, op_location_line(profile, i).file);
		if (location->in_file)
			length = op_binary_inlined(profile->binaries[location->image],
						   location->address, chain, MAX_INLINED);
		while (length--)
			add_source(archive, profile, chain[length].line.file);
	}
	op_progress_end();
}

void begin_archive(struct archive *archive)
{
	char *path;
	int fd;

	if (archive->only_lists) {
		archive->directory = "";
		return;
	}
	path = op_format("%s/" OP_ARCHIVE_MARK_FILE, archive->directory);
	fd = create(archive, path);
	if (dprintf(fd, "oprofile archive %d\n", OP_ARCHIVE_VERSION) < 0 || close(fd))
		give_up("write", path);
	free(path);
}

void add_files(struct archive *archive, struct op_profile *profile)
{
	add_binaries(archive, profile);
	if (!archive->omits_sources)
		add_sources(archive, profile);
}

void end_archive(struct archive *archive)
{
	if (archive->nr_missing_sources)
		op_warn("%zu sources could not be read: give --search-dirs, or --verbose to name them.",
			archive->nr_missing_sources);
	if (!archive->only_lists)
		printf("Archived the profile with %zu ELF files and %zu sources (%.1f MB).\n",
		       archive->nr_binaries, archive->nr_sources, archive->bytes / 1048576.0);
	op_close_output(stdout, NULL);
	op_index_free(&archive->seen_index);
	op_words_free(&archive->seen);
}
