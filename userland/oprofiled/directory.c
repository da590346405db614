// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "directory.h"

#define MAX_LINKS 8

static int walk(int at, const char *path, bool create, int links_left);

/* The link is checked and read through one descriptor, so it cannot be swapped between. */
static int follow(int directory, int link, uid_t owner, int links_left)
{
	char target[PATH_MAX];
	ssize_t length;

	errno = ELOOP;
	if (!links_left || (owner && owner != geteuid()))
		return -1;
	length = readlinkat(link, "", target, sizeof(target) - 1);
	if (length < 0)
		return -1;
	target[length] = '\0';
	return walk(directory, target, false, links_left - 1);
}

static int enter(int directory, const char *name, bool create, int links_left)
{
	int fd = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;

	if (fd < 0 && errno == ENOENT && create &&
	    (!mkdirat(directory, name, 0755) || errno == EEXIST))
		fd = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return -1;
	if (fstat(fd, &status))
		return op_close_and_return(fd, -1);
	if (S_ISLNK(status.st_mode))
		return op_close_and_return(fd, follow(directory, fd, status.st_uid, links_left));
	errno = ENOTDIR;
	return S_ISDIR(status.st_mode) ? fd : op_close_and_return(fd, -1);
}

static int walk(int at, const char *path, bool create, int links_left)
{
	int fd = openat(at, *path == '/' ? "/" : ".", O_PATH | O_CLOEXEC);
	char *copy = op_strdup(path), *rest = copy;

	while (fd >= 0 && rest) {
		const char *name = strsep(&rest, "/");

		if (*name)
			fd = op_close_and_return(fd, enter(fd, name, create, links_left));
	}
	free(copy);
	return fd;
}

int open_directory(int at, const char *path, bool create)
{
	int fd = walk(at, path, create, MAX_LINKS);

	/* Opened again, as a descriptor for a path alone cannot be flushed or locked. */
	return fd < 0 ? -1 : op_close_and_return(fd, openat(fd, ".", O_RDONLY | O_CLOEXEC));
}

const char *path_fault(void)
{
	return errno == ELOOP ? "it leads through another user's link" : strerror(errno);
}

int open_session_directory(const char *session_dir, const char *below, struct op_error *error)
{
	char *path = op_format("%s%s%s", session_dir, *below ? "/" : "", below);
	int fd = open_directory(AT_FDCWD, path, true);

	if (fd < 0)
		op_fail(error, "cannot use %s: %s", path, path_fault());
	free(path);
	return fd;
}

int open_plain_file(int directory, const char *name, int flags)
{
	int fd = openat(directory, name, flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
			0644);
	struct stat status;

	if (fd < 0)
		return -1;
	errno = EINVAL;
	if (fstat(fd, &status) || !S_ISREG(status.st_mode) || status.st_nlink > 1)
		return op_close_and_return(fd, -1);
	return fd;
}

int replace_file(int directory, const char *name, const char *text)
{
	int fd;

	unlinkat(directory, name, 0);
	fd = open_plain_file(directory, name, O_WRONLY | O_CREAT | O_EXCL);
	return fd < 0 ? -1 : op_close_and_return(fd, op_write_all(fd, text, strlen(text)));
}

int read_text(int directory, const char *path, char *text, size_t size)
{
	int fd = open_plain_file(directory, path, O_RDONLY);
	ssize_t length = fd < 0 ? -1 : op_close_and_return(fd, read(fd, text, size - 1));

	text[length < 0 ? 0 : length] = '\0';
	return length;
}
