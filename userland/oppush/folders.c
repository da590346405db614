// SPDX-License-Identifier: GPL-2.0
#include "folders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"
#include "session/session.h"

/* A new string. Each @attempt after the first gives another name. */
static char *path_in(const char *path, const char *folder, unsigned int attempt)
{
	const char *name = op_base_name(path);

	if (attempt == 1)
		return op_format("%.*s%s/%s", (int)(name - path), path, folder, name);
	return op_format("%.*s%s/%u-%s", (int)(name - path), path, folder, attempt, name);
}

static uint8_t *read_file(const char *path, size_t *size)
{
	struct op_error ignored;
	int fd = op_open_regular(path, 0, &ignored);
	uint8_t *bytes = fd < 0 ? NULL : op_read_whole(fd, size, &ignored);

	if (fd >= 0)
		close(fd);
	return bytes;
}

static bool are_same(const char *path, const char *other)
{
	size_t size, other_size;
	uint8_t *other_bytes = read_file(other, &other_size);
	uint8_t *bytes = other_bytes ? read_file(path, &size) : NULL;
	bool same = bytes && size == other_size && !memcmp(bytes, other_bytes, size);

	free(bytes);
	free(other_bytes);
	return same;
}

bool has_copy_in(const char *path, const char *folder)
{
	char *copy = path_in(path, folder, 1);
	bool same = are_same(path, copy);

	free(copy);
	return same;
}

static int write_reason(const char *target, const char *reason)
{
	char *path = op_format("%s.reason", target), *printable = op_printable(reason);
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
		      0644);
	int result = fd < 0 ? -1 : op_close_and_return(fd, dprintf(fd, "%s\n", printable) < 0);

	free(printable);
	free(path);
	return result;
}

int file_away(const char *path, const char *folder, const char *reason, struct op_error *error)
{
	char *target = NULL;
	struct stat status;
	int result;

	for (unsigned int attempt = 1;
	     !target || (!lstat(target, &status) && !are_same(path, target)); attempt++) {
		free(target);
		target = path_in(path, folder, attempt);
	}
	/* Whoever uploads into the tree could leave a link by the folder's name. */
	result = op_make_parents(target, op_base_name(path) - path, error);
	if (!result && ((reason && write_reason(target, reason)) || rename(path, target)))
		result = op_fail(error, "cannot move %s to %s: %s", path, target, strerror(errno));
	free(target);
	return result;
}
