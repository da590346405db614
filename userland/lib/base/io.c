// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/base.h"

static int not_regular(const char *path, struct op_error *error)
{
	errno = EINVAL;
	return op_fail(error, "%s is not a regular file", path);
}

int op_open_regular(const char *path, int extra_flags, struct op_error *error)
{
	struct stat status;
	int fd;

	/* Before, because opening a device acts on it; after, in case of a swap. */
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return not_regular(path, error);
	fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | extra_flags);
	if (fd < 0)
		return op_fail(error, "cannot open %s: %s", path, strerror(errno));
	if (fstat(fd, &status) || !S_ISREG(status.st_mode)) {
		close(fd);
		return not_regular(path, error);
	}
	return fd;
}

int op_write_all(int fd, const void *data, size_t size)
{
	while (size) {
		ssize_t written = write(fd, data, size);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return -1;
		data = (const char *)data + written;
		size -= written;
	}
	return 0;
}

int op_close_and_return(int fd, int result)
{
	int cause = errno;

	close(fd);
	errno = cause;
	return result;
}
