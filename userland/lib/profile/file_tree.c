// SPDX-License-Identifier: GPL-2.0
#include "profile/file_tree.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/strings.h"

struct walk {
	const struct op_words *skipped;
	op_visit_fn *visit;
	void *data;
	/* Links are followed, so each directory is entered only once. */
	struct op_strings entered;
};

static bool has_suffix(const char *name)
{
	return !strcmp(strrchr(name, '.') ?: "", ".op");
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool is_new(struct walk *walk, DIR *directory)
{
	size_t known = walk->entered.count;
	struct stat status;

	return fstat(dirfd(directory), &status) ||
	       op_strings_take(&walk->entered, op_format("%jx %jx", (uintmax_t)status.st_dev,
							 (uintmax_t)status.st_ino)) == known;
}

static void list_names(const struct walk *walk, DIR *directory, struct op_words *names)
{
	const struct dirent *entry;

	while ((entry = readdir(directory))) {
		if (*entry->d_name != '.' &&
		    (entry->d_type != DT_REG || has_suffix(entry->d_name)) &&
		    !(walk->skipped && op_words_have(walk->skipped, entry->d_name)))
			op_words_add(names, entry->d_name);
	}
	if (names->count)
		qsort(names->items, names->count, sizeof(*names->items), by_name);
}

static int enter(struct walk *walk, const char *path, bool is_named)
{
	DIR *directory = opendir(path);
	struct op_words names = { 0 };
	int result = 0;

	if (!directory && errno == ENOTDIR)
		return is_named || has_suffix(path) ? walk->visit(walk->data, path, 0) : 0;
	/* A spool's files come and go. */
	if (!directory)
		return errno == ENOENT && !is_named ? 0 : walk->visit(walk->data, path, errno);
	if (is_new(walk, directory))
		list_names(walk, directory, &names);
	closedir(directory);
	for (size_t i = 0; !result && i < names.count; i++) {
		char *below = op_format("%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/",
					names.items[i]);

		result = enter(walk, below, false);
		free(below);
	}
	op_words_free(&names);
	return result;
}

int op_walk_profiles(const char *path, const struct op_words *skipped, op_visit_fn *visit,
		     void *data)
{
	struct walk walk = { skipped, visit, data, { 0 } };
	int result = enter(&walk, path, true);

	op_strings_free(&walk.entered);
	return result;
}
