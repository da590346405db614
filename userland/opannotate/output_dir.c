// SPDX-License-Identifier: GPL-2.0
/* The files that --output-dir gets. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"
#include "opannotate.h"

static bool is_annotation(const char *path)
{
	struct op_source_file file;
	struct op_error error;
	bool found = !op_source_file_read_path(&file, path, &error) &&
		     memmem(file.bytes, file.size, INTERPRETATION, strlen(INTERPRETATION));

	op_source_file_free(&file);
	return found;
}

/* Only an earlier annotation may be replaced: the directory could be the source tree itself. */
FILE *create_copy(const char *directory, const char *path)
{
	struct op_error error;
	FILE *out;

	if (op_make_parents(path, strlen(directory), &error))
		op_die("%s", error.text);
	if (is_annotation(path))
		unlink(path);
	/* "x" follows no link. */
	out = fopen(path, "wxe");
	if (!out && errno == EEXIST)
		op_die("%s is in the way, and is not an annotation: choose another --output-dir",
		       path);
	if (!out)
		op_die("cannot write %s: %s", path, strerror(errno));
	return out;
}

static bool holds_same(const char *directory, const char *name, const struct op_source_file *source)
{
	char *path = op_format("%s/%s", directory, name);
	struct op_source_file file;
	struct op_error error;
	bool same = !op_source_file_read_path(&file, path, &error) && file.size == source->size &&
		    !memcmp(file.bytes, source->bytes, file.size);

	op_source_file_free(&file);
	free(path);
	return same;
}

/* The longest end of the absolute @name under which a search directory has @source; or NULL. */
static const char *name_in_search_dirs(const struct op_words *directories, const char *name,
				       const struct op_source_file *source)
{
	for (const char *slash = name; slash; slash = strchr(slash + 1, '/')) {
		for (size_t i = 0; i < directories->count; i++) {
			if (holds_same(directories->items[i], slash + 1, source))
				return slash;
		}
	}
	return NULL;
}

/* @name and @short_name start with a slash, which stands for @directory. */
static void make_link(const char *directory, const char *short_name, const char *name)
{
	char *path = op_format("%s%s", directory, short_name), *target = op_strdup(name + 1);
	struct op_error error;
	struct stat status;

	for (const char *slash = short_name; (slash = strchr(slash + 1, '/'));) {
		char *deeper = op_format("../%s", target);

		free(target);
		target = deeper;
	}
	if (op_make_parents(path, strlen(directory), &error)) {
		op_warn("%s", error.text);
	} else {
		if (!lstat(path, &status) && S_ISLNK(status.st_mode) && is_annotation(path))
			unlink(path);
		if (symlink(target, path))
			op_warn("cannot link %s to its annotation: %s", path, strerror(errno));
	}
	free(target);
	free(path);
}

void link_copy(struct annotation *annotation, const char *name, const struct op_source_file *source)
{
	const struct settings *settings = annotation->settings;
	char *clean = op_path_inside("", name);
	const char *short_name = name_in_search_dirs(&settings->options.search_dirs, clean, source);

	/* Of two sources with one short name, the hotter comes first and keeps it. */
	if (short_name && short_name != clean && !op_words_have(&annotation->links, short_name)) {
		op_words_add(&annotation->links, short_name);
		make_link(settings->output_dir, short_name, clean);
	}
	free(clean);
}
