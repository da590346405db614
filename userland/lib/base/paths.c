// SPDX-License-Identifier: GPL-2.0
#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40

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

char *op_path_inside(const char *directory, const char *name)
{
	char *absolute = op_format("/%s", name), *clean = op_clean_path(absolute);
	char *path = op_format("%s%s", directory, clean);

	free(clean);
	free(absolute);
	return path;
}

int op_make_parents(const char *path, size_t given, struct op_error *error)
{
	char *copy = op_strdup(path);
	int result = 0;

	for (char *slash = copy; !result && *slash && (slash = strchr(slash + 1, '/'));) {
		int flags = (size_t)(slash - copy) <= given ? 0 : AT_SYMLINK_NOFOLLOW;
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
