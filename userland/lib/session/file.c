// SPDX-License-Identifier: GPL-2.0
/* A session on disk. Plain reads and writes only: JFFS2 refuses shared writable maps. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "session/session.h"

#define PARTIAL_FILE OP_SESSION_FILE ".new"

uint8_t *op_read_whole(int fd, size_t *size, struct op_error *error)
{
	struct stat status;
	ssize_t got = 1;
	uint8_t *bytes;

	if (fstat(fd, &status)) {
		op_fail(error, "%s", strerror(errno));
		return NULL;
	}
	errno = EFBIG;
	if (status.st_size > OP_MAX_SESSION_BYTES) {
		op_fail(error, "larger than the limit of %d MB", OP_MAX_SESSION_BYTES >> 20);
		return NULL;
	}
	bytes = op_calloc(status.st_size, 1);
	for (*size = 0; *size < (size_t)status.st_size && got > 0; *size += got) {
		got = read(fd, bytes + *size, status.st_size - *size);
		if (got < 0) {
			op_fail(error, "%s", strerror(errno));
			free(bytes);
			return NULL;
		}
	}
	return bytes;
}

int op_session_read_within(struct op_session *session, size_t table_limit, int fd,
			   struct op_error *error)
{
	size_t size;
	uint8_t *bytes = op_read_whole(fd, &size, error);
	int result = -1;

	if (bytes)
		result = op_session_decode_within(session, table_limit, bytes, size, error);
	else
		op_session_init(session);
	free(bytes);
	return result;
}

static int write_partial_file(const uint8_t *bytes, size_t size, int directory_fd)
{
	int fd, cause;

	unlinkat(directory_fd, PARTIAL_FILE, 0);
	fd = openat(directory_fd, PARTIAL_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return -1;
	/* EINVAL: the filesystem has nothing to flush. */
	if (!op_write_all(fd, bytes, size) && (!fsync(fd) || errno == EINVAL))
		return close(fd);
	cause = errno;
	close(fd);
	errno = cause;
	return -1;
}

int op_session_store(const uint8_t *bytes, size_t size, int directory_fd, struct op_error *error)
{
	if (write_partial_file(bytes, size, directory_fd) ||
	    renameat(directory_fd, PARTIAL_FILE, directory_fd, OP_SESSION_FILE)) {
		int cause = errno;

		unlinkat(directory_fd, PARTIAL_FILE, 0);
		errno = cause;
		return op_fail(error, "%s", strerror(cause));
	}
	/* Not a failure if this fails: the samples are in place, and a retry would double them. */
	fsync(directory_fd);
	return 0;
}

int op_session_save(const struct op_session *session, int directory_fd, struct op_error *error)
{
	size_t size;
	uint8_t *bytes = op_session_encode(session, &size);
	int result = op_session_store(bytes, size, directory_fd, error);

	free(bytes);
	return result;
}
