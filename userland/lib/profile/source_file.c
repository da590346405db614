// SPDX-License-Identifier: GPL-2.0
#include "profile/source_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"
#include "session/format.h"
#include "tar/tar.h"

char *op_archived_source(const char *archive, const char *name)
{
	char *sources = op_format("%s/sources", archive), *path = op_path_inside(sources, name);

	free(sources);
	return path;
}

static void try_path(struct op_source_file *source, char *path)
{
	struct stat status;

	if (!source->path && !op_input_stat(path, &status))
		source->path = path;
	else
		free(path);
}

static void try_search_dirs(struct op_source_file *source, const struct op_options *options,
			    const char *name)
{
	for (size_t i = 0; i < options->search_dirs.count; i++)
		try_path(source, op_format("%s/%s", options->search_dirs.items[i], name));
}

static void find(struct op_source_file *source, const struct op_profile *profile, const char *name)
{
	const struct op_options *options = profile->options;

	for (size_t i = 0; i < profile->recording.archives.count; i++)
		try_path(source, op_archived_source(profile->recording.archives.items[i], name));
	for (size_t i = 0; i < options->base_dirs.count; i++) {
		char *base = op_clean_path(options->base_dirs.items[i]);
		size_t length = strlen(base);

		if (!strncmp(name, base, length) && name[length] == '/')
			try_search_dirs(source, options, name + length + 1);
		free(base);
	}
	try_search_dirs(source, options, name);
	if (profile->options->search.root)
		try_path(source, op_path_under(profile->options->search.root, name));
	try_path(source, op_strdup(name));
	/* A tree that has moved still holds the end of the path. The longest end wins. */
	for (const char *slash = name; *slash && (slash = strchr(slash + 1, '/'));)
		try_search_dirs(source, options, slash + 1);
}

static int read_all(struct op_source_file *source, int fd, struct op_error *error)
{
	struct stat *status = &source->status;
	ssize_t got = 1;

	if (fstat(fd, status) || status->st_size > OP_MAX_SOURCE_BYTES)
		return op_fail(error, "%s is larger than the limit of %d MB", source->path,
			       OP_MAX_SOURCE_BYTES >> 20);
	source->bytes = op_calloc(status->st_size + 1, 1);
	while (got > 0 && source->size < (size_t)status->st_size) {
		got = read(fd, source->bytes + source->size, status->st_size - source->size);
		source->size += got > 0 ? got : 0;
	}
	return got < 0 ? op_fail(error, "cannot read %s: %s", source->path, strerror(errno)) : 0;
}

static int read_found(struct op_source_file *source, struct op_error *error)
{
	int fd = op_input_open(source->path, error), result;

	if (fd < 0)
		return -1;
	result = read_all(source, fd, error);
	close(fd);
	return result;
}

static const struct op_object *find_script(const struct op_profile *profile, const char *name)
{
	for (size_t i = 0; i < profile->images.nr_objects; i++) {
		if (profile->images.objects[i].kind == OP_IMAGE_SCRIPT &&
		    !strcmp(profile->images.objects[i].name, name))
			return &profile->images.objects[i];
	}
	return NULL;
}

/* Any process can give its code any file name, which must not get other files into a report. */
static int check_is_python(const struct op_source_file *source, struct op_error *error)
{
	const char *suffix = strrchr(source->path, '.');

	if ((suffix && !strcmp(suffix, ".py")) ||
	    (!strncmp(source->bytes, "#!", 2) &&
	     memmem(source->bytes, strcspn(source->bytes, "\n"), "python", strlen("python"))))
		return 0;
	return op_fail(
		error,
		"%s is not shown, as neither its name nor its first line says that it is Python",
		source->path);
}

int op_source_file_read(struct op_source_file *source, const struct op_profile *profile,
			const char *name, struct op_error *error)
{
	const struct op_object *script = find_script(profile, name);

	if (script && script->named_file)
		return op_source_file_read_path(source, script->named_file, error);
	*source = (struct op_source_file){ 0 };
	find(source, profile, name);
	if (!source->path)
		return op_fail(error, "the source %s could not be found: give --search-dirs", name);
	if (read_found(source, error))
		return -1;
	return script ? check_is_python(source, error) : 0;
}

int op_source_file_read_path(struct op_source_file *source, const char *path,
			     struct op_error *error)
{
	*source = (struct op_source_file){ .path = op_strdup(path) };
	return read_found(source, error);
}

void op_source_file_free(struct op_source_file *source)
{
	free(source->path);
	free(source->bytes);
	*source = (struct op_source_file){ 0 };
}

/* gcc and clang end a line at LF, at CR LF, and at a lone CR. */
bool op_source_file_next_line(const struct op_source_file *source, struct op_source_line *line)
{
	const char *start =
		line->text ? line->text + line->length + line->ending_length : source->bytes;
	const char *end = source->bytes + source->size, *at = start;

	while (at < end && *at != '\n' && *at != '\r')
		at++;
	*line = (struct op_source_line){ start, at - start, at < end };
	if (end - at >= 2 && !memcmp(at, "\r\n", 2))
		line->ending_length = 2;
	return start < end;
}

static bool is_ascii(const char *text)
{
	while (*text && !(*text & 0x80))
		text++;
	return !*text;
}

/* A function or a class begins on a line that has its name, or on its first decorator. */
static bool could_begin_at(const struct op_source_file *source, uint64_t number,
			   const char *qualified_name)
{
	const char *dot = strrchr(qualified_name, '.'), *name = dot ? dot + 1 : qualified_name;
	struct op_source_line line = { 0 };

	/* The compiler makes some names up, and the source may be in any encoding. */
	if (!number || strchr(name, '<') || !strcmp(name, "__annotate__") || !is_ascii(name))
		return true;
	while (number--) {
		if (!op_source_file_next_line(source, &line))
			return false;
	}
	return line.text[strspn(line.text, " \t\f")] == '@' ||
	       memmem(line.text, line.length, name, strlen(name));
}

/* The checksum cannot show an edit between a process's start and the recording, but lines may. */
bool op_script_has_changed(const struct op_profile *profile, const char *name,
			   const struct op_source_file *source)
{
	uint32_t crc;

	if (!find_script(profile, name))
		return false;
	crc = op_crc32((const uint8_t *)source->bytes, source->size);
	for (size_t i = 0; i < profile->images.count; i++) {
		const struct op_image *image = &profile->recording.session.images[i];

		if (image->facts.kind != OP_IMAGE_SCRIPT || strcmp(image->name, name))
			continue;
		if (image->facts.size &&
		    (image->facts.size != source->size || image->facts.source_crc != crc))
			return true;
		for (size_t j = 0; j < image->nr_symbols; j++) {
			if (!could_begin_at(source, image->symbols[j].offset / OP_SCRIPT_LINES,
					    image->symbols[j].name))
				return true;
		}
	}
	return false;
}
