// SPDX-License-Identifier: GPL-2.0
/* Copying the files that a profile's reports would read. */
#include <stdlib.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/progress.h"
#include "oparchive.h"
#include "profile/access.h"
#include "profile/source_file.h"

#define MAX_INLINED 64

/* A file on its way into the archive, and the image that wants it there. */
struct copy {
	const struct op_profile *profile;
	uint32_t image;
	const char *from;
	const char *to;
};

static char *refusal_key(const struct copy *copy)
{
	return op_format("%u %s", copy->image, copy->to);
}

/* A file that one program may not have is still copied for another that may. */
static bool is_settled(const struct archive *archive, const struct copy *copy)
{
	bool settled = op_strings_find(&archive->seen, copy->to) != OP_NOT_FOUND;
	char *key = settled ? NULL : refusal_key(copy);

	settled = settled || op_strings_find(&archive->refused, key) != OP_NOT_FOUND;
	free(key);
	return settled;
}

/* Returns whether it was added. The program itself needs no check, as its owner has it. */
static bool add_file(struct archive *archive, const struct copy *copy, bool is_program)
{
	struct op_error error;
	struct stat status;
	int fd = open_to_copy(copy->from, &status);
	bool allowed = is_program ||
		       !op_check_may_copy(copy->profile, copy->image, copy->from, &status, &error);
	char *printable = op_printable(copy->from);

	if (!allowed) {
		op_strings_take(&archive->refused, refusal_key(copy));
		op_warn("%s.", error.text);
	} else if (archive->only_lists) {
		puts(printable);
	} else {
		store_file(archive, copy->to, copy->from, fd, &status);
	}
	if (allowed)
		op_strings_add(&archive->seen, copy->to);
	free(printable);
	close(fd);
	return allowed;
}

static void add_binary(struct archive *archive, const struct op_profile *profile, uint32_t image)
{
	struct op_binary *binary = profile->images.binaries[image];
	const char *const paths[] = {
		[OP_ARCHIVED_FILE] = op_binary_path(binary),
		[OP_ARCHIVED_DEBUG] = op_binary_debug_path(binary),
		[OP_ARCHIVED_SHARED_DEBUG] = op_binary_shared_debug_path(binary),
	};

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		char *to = op_archived_path(".", op_binary_image(binary), i);
		const struct copy copy = { profile, image, paths[i], to };

		if (paths[i] && !is_settled(archive, &copy))
			archive->nr_binaries += add_file(archive, &copy, i == OP_ARCHIVED_FILE);
		free(to);
	}
}

/* The stored frames count, and not the traces': checking a stack reads the images that it drops. */
static void add_binaries(struct archive *archive, const struct op_profile *profile)
{
	const struct op_session *session = &profile->recording.session;
	bool *used = op_calloc(session->nr_images, sizeof(*used));

	op_for_each_trace(trace, profile) {
		const struct op_stack *stack = op_trace_stack(profile, trace);

		for (size_t frame = 0; frame < stack->nr_frames; frame++)
			used[stack->frames[frame].image] = true;
		for (size_t role = 0; role < OP_NR_OBJECT_ROLES; role++) {
			uint32_t image = session->contexts[stack->context].objects[role].image;

			if (image)
				used[image - 1] = true;
		}
	}
	for (size_t i = 0; i < session->nr_images; i++) {
		op_progress("Copying programs", i, session->nr_images);
		if (used[i])
			add_binary(archive, profile, i);
	}
	op_progress_end();
	free(used);
}

static void add_source(struct archive *archive, const struct op_profile *profile, uint32_t image,
		       const char *name)
{
	char *to = name ? op_archived_source(".", name) : NULL;
	struct copy copy = { profile, image, .to = to };
	struct op_source_file source = { 0 };
	struct op_error error;

	if (to && !is_settled(archive, &copy)) {
		if (op_source_file_read(&source, profile, name, &error)) {
			op_strings_add(&archive->seen, to);
			archive->nr_missing_sources++;
			if (profile->options->search.verbose)
				op_warn("%s", error.text);
		} else {
			copy.from = source.path;
			archive->nr_sources += add_file(archive, &copy, false);
		}
	}
	op_source_file_free(&source);
	free(to);
}

static void add_sources(struct archive *archive, struct op_profile *profile)
{
	for (size_t i = 0; i < profile->nr_locations; i++) {
		const struct op_location *location = &profile->locations[i];
		struct op_inlined chain[MAX_INLINED];
		size_t length = 0;

		op_progress("Copying sources", i, profile->nr_locations);
		add_source(archive, profile, location->image,
			   op_function_line(profile, location->function).file);
		add_source(archive, profile, location->image, op_location_line(profile, i).file);
		if (location->in_file)
			length = op_binary_inlined(profile->images.binaries[location->image],
						   location->address, chain, MAX_INLINED);
		while (length--)
			add_source(archive, profile, location->image, chain[length].line.file);
	}
	op_progress_end();
}

void add_files(struct archive *archive, struct op_profile *profile)
{
	add_binaries(archive, profile);
	if (!archive->omits_sources)
		add_sources(archive, profile);
	op_strings_free(&archive->refused);
}
