// SPDX-License-Identifier: GPL-2.0
#include "symbols/paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40
#define MAX_LISTED_FILES 4000000

struct listed_file {
	char *path;
	const char *name;
};

struct listing {
	struct listing *next;
	char *directory;
	struct listed_file *files;
	size_t nr_files;
};

const char *op_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *op_clean_path(const char *path)
{
	char *clean = op_calloc(strlen(path) + 2, 1);
	bool absolute = *path == '/';
	/* ".." removes nothing before this point. */
	size_t fixed = absolute, length = absolute;

	clean[0] = '/';
	while (*(path += strspn(path, "/"))) {
		size_t size = strcspn(path, "/");
		bool up = size == 2 && !memcmp(path, "..", 2);

		if (up && length > fixed) {
			while (length > fixed && clean[--length] != '/')
				;
		} else if (!(up && absolute) && !(size == 1 && *path == '.')) {
			if (length > absolute)
				clean[length++] = '/';
			memcpy(clean + length, path, size);
			length += size;
			if (up)
				fixed = length;
		}
		path += size;
	}
	if (!length)
		clean[length++] = '.';
	clean[length] = '\0';
	return clean;
}

/* @path with the first link in it replaced by its target; NULL if it holds none. */
static char *expand_first_link(const char *root, const char *path)
{
	for (const char *end = path; *end;) {
		const char *component = end + 1;
		char target[PATH_MAX], *prefix;
		ssize_t length;

		end = strchrnul(component, '/');
		prefix = op_format("%s%.*s", root, (int)(end - path), path);
		length = readlink(prefix, target, sizeof(target));
		free(prefix);
		if (length > 0)
			return op_format("%.*s%.*s%s", *target == '/' ? 0 : (int)(component - path),
					 path, (int)length, target, end);
	}
	return NULL;
}

char *op_path_under(const char *root, const char *path)
{
	char *next, *inside = NULL, *result;

	if (!root)
		return op_strdup(path);
	next = op_format("/%s", path);
	for (int links = 0; next && links < MAX_LINKS; links++) {
		free(inside);
		inside = op_clean_path(next);
		free(next);
		next = expand_first_link(root, inside);
	}
	result = op_format("%s%s", root, inside + (*root && root[strlen(root) - 1] == '/'));
	free(next);
	free(inside);
	return result;
}

int op_make_parents(const char *path, size_t trusted, struct op_error *error)
{
	char *copy = op_strdup(path);
	int result = 0;

	for (char *slash = copy; !result && *slash && (slash = strchr(slash + 1, '/'));) {
		int flags = (size_t)(slash - copy) <= trusted ? 0 : AT_SYMLINK_NOFOLLOW;
		struct stat status;

		*slash = '\0';
		if (mkdir(copy, 0777) && errno != EEXIST)
			result = op_fail(error, "cannot create %s: %s", copy, strerror(errno));
		else if (fstatat(AT_FDCWD, copy, &status, flags) || !S_ISDIR(status.st_mode))
			result = op_fail(error, "%s is in the way: it is not a directory", copy);
		*slash = '/';
	}
	free(copy);
	return result;
}

static bool is_directory(const struct dirent *entry, const char *path)
{
	struct stat status;

	if (entry->d_type != DT_UNKNOWN)
		return entry->d_type == DT_DIR;
	return !lstat(path, &status) && S_ISDIR(status.st_mode);
}

/* Links to directories are not followed, so there are no cycles. */
static void list_directory(struct listing *listing, const char *directory)
{
	DIR *stream = opendir(directory);
	const struct dirent *entry;

	if (!stream)
		return;
	while (listing->nr_files < MAX_LISTED_FILES && (entry = readdir(stream))) {
		char *path;

		if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
			continue;
		path = op_format("%s/%s", directory, entry->d_name);
		if (is_directory(entry, path)) {
			list_directory(listing, path);
			free(path);
		} else {
			*op_append(listing->files, listing->nr_files) =
				(struct listed_file){ path, op_base_name(path) };
		}
	}
	closedir(stream);
}

static int compare_listed(const void *left, const void *right)
{
	const struct listed_file *a = left, *b = right;

	return strcmp(a->name, b->name) ?: strcmp(a->path, b->path);
}

static const struct listing *listing_of(const char *directory)
{
	static struct listing *listings;
	struct listing *listing;

	for (listing = listings; listing; listing = listing->next) {
		if (!strcmp(listing->directory, directory))
			return listing;
	}
	listing = op_calloc(1, sizeof(*listing));
	listing->directory = op_strdup(directory);
	listing->next = listings;
	listings = listing;
	list_directory(listing, directory);
	if (listing->nr_files == MAX_LISTED_FILES)
		op_warn("only the first %d files under %s are searched", MAX_LISTED_FILES,
			directory);
	if (listing->files)
		qsort(listing->files, listing->nr_files, sizeof(*listing->files), compare_listed);
	return listing;
}

const char *op_find_by_name(const char *directory, const char *name, size_t nth)
{
	const struct listing *listing = listing_of(directory);
	size_t low = 0, high = listing->nr_files;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(listing->files[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	low += nth;
	if (low >= listing->nr_files || strcmp(listing->files[low].name, name))
		return NULL;
	return listing->files[low].path;
}
