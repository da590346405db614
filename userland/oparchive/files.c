// SPDX-License-Identifier: GPL-2.0
/* Copying the files that a profile's reports would read. */
#include <stdlib.h>

#include "base/paths.h"
#include "base/progress.h"
#include "oparchive.h"
#include "profile/source_file.h"

#define MAX_INLINED 64

/* False if @path has been claimed before. */
static bool claim(struct archive *archive, const char *path)
{
	size_t count = archive->seen.count;

	return op_strings_add(&archive->seen, path) == count;
}

static void add_file(struct archive *archive, const char *from, const char *to)
{
	char *printable = op_printable(from);

	if (archive->only_lists)
		puts(printable);
	else
		store_file(archive, to, from);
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
		char *to = op_archived_path(".", op_binary_image(binary), i);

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
	char *to = name ? op_archived_source(".", name) : NULL;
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

void add_files(struct archive *archive, struct op_profile *profile)
{
	add_binaries(archive, profile);
	if (!archive->omits_sources)
		add_sources(archive, profile);
}
