// SPDX-License-Identifier: GPL-2.0
/* Writes a one-file profile, as root, in a directory where other users may have laid traps. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/child.h"
#include "base/paths.h"
#include "directory.h"
#include "pack.h"
#include "tar/format.h"
#include "timeline/format.h"

#define MAX_LINKS 8
#define PROC_SUPER_MAGIC 0x9fa0

struct output {
	/* The last directory of its path, and its name there. */
	int directory;
	char name[NAME_MAX + 1];
	/* A device, a pipe, or an open descriptor: it is written to, and not replaced. */
	bool is_stream;
	/* What takes the name's place once it is whole. */
	char partial[48];
	int fd;
};

/* The sessions in a directory, or just the one called @only; or else one session's bytes. */
struct contents {
	DIR *samples;
	const char *only;
	const uint8_t *bytes;
	size_t size;
};

static const char zeros[2 * OP_TAR_BLOCK];

static int fail_with_errno(struct op_error *error)
{
	return op_fail(error, "%s", path_fault());
}

/* The user or group that ran sudo; else -1, which chown() leaves as it is. */
static uint32_t invoking_id(const char *variable)
{
	uint64_t id;

	return getenv(variable) && op_parse_number(getenv(variable), &id) ? id : UINT32_MAX;
}

static int enter_parent(struct output *output, const char *path, struct op_error *error)
{
	const char *name = op_base_name(path);
	char *parent = op_format("%.*s", (int)(name - path), path);
	int directory = open_directory(output->directory, parent, false);

	free(parent);
	if (directory < 0)
		return fail_with_errno(error);
	if (output->directory >= 0)
		close(output->directory);
	output->directory = directory;
	if (snprintf(output->name, sizeof(output->name), "%s", *name ? name : ".") > NAME_MAX)
		return op_fail(error, "%s", strerror(ENAMETOOLONG));
	return 0;
}

/* Only the kernel can follow the link of /proc that /dev/stdout leads to. */
static bool is_in_proc(int fd)
{
	struct statfs system;

	return !fstatfs(fd, &system) && system.f_type == PROC_SUPER_MAGIC;
}

/* Leaves in output->fd a descriptor for the path alone, of what is there now; or -1. */
static int resolve(struct output *output, const char *path, struct op_error *error)
{
	char target[PATH_MAX];
	struct stat status;

	*output = (struct output){ .directory = AT_FDCWD, .fd = -1 };
	for (int links = 0; links <= MAX_LINKS; links++) {
		ssize_t length;

		if (enter_parent(output, path, error))
			return -1;
		output->fd =
			openat(output->directory, output->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
		if (output->fd < 0 || fstat(output->fd, &status))
			return errno == ENOENT ? 0 : fail_with_errno(error);
		if (S_ISDIR(status.st_mode))
			return op_fail(error, "%s", strerror(EISDIR));
		if (S_ISREG(status.st_mode))
			return 0;
		errno = ELOOP;
		if (status.st_uid != geteuid() && S_ISLNK(status.st_mode))
			return fail_with_errno(error);
		if (status.st_uid != geteuid() && status.st_uid != invoking_id("SUDO_UID") &&
		    S_ISFIFO(status.st_mode))
			return op_fail(error, "it is another user's pipe");
		output->is_stream = !S_ISLNK(status.st_mode) || is_in_proc(output->fd);
		if (output->is_stream)
			return 0;
		length = op_close_and_return(
			output->fd, readlinkat(output->fd, "", target, sizeof(target) - 1));
		output->fd = -1;
		if (length < 0)
			return fail_with_errno(error);
		target[length] = '\0';
		path = target;
	}
	return op_fail(error, "%s", strerror(ELOOP));
}

/* Through the descriptor that was checked, so that nothing can be swapped in. */
static int open_stream(struct output *output)
{
	char path[32];

	if (is_in_proc(output->directory))
		return openat(output->directory, output->name, O_WRONLY | O_TRUNC | O_CLOEXEC);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", output->fd);
	return open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
}

/* It is as private as the session. */
static int create_partial(struct output *output)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	snprintf(output->partial, sizeof(output->partial), ".operf.%d.%ld", (int)getpid(),
		 (long)now.tv_nsec);
	return openat(output->directory, output->partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		      0600);
}

static int replace_name(const struct output *output, int fd)
{
	/* Some filesystems have no owners. */
	if (fchown(fd, invoking_id("SUDO_UID"), invoking_id("SUDO_GID")) && errno != EPERM)
		return -1;
	if (fsync(fd) && errno != EINVAL)
		return -1;
	return renameat(output->directory, output->partial, output->directory, output->name);
}

static int add_member(int tar, int session, const char *session_name, const char *name)
{
	int fd = openat(session, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), result;
	struct op_tar_header header;
	char path[sizeof(header.name)], bytes[16384];
	struct stat status;

	if (fd < 0)
		return errno == ENOENT ? 0 : -1;
	errno = ENAMETOOLONG;
	if (snprintf(path, sizeof(path), "samples/%s/%s", session_name, name) >=
		    (int)sizeof(path) ||
	    fstat(fd, &status))
		return op_close_and_return(fd, -1);
	header = op_tar_header_for(REGTYPE, path, status.st_size, status.st_mtime);
	result = op_write_all(tar, &header, sizeof(header));
	for (off_t left = status.st_size; !result && left;) {
		ssize_t got =
			read(fd, bytes, left < (off_t)sizeof(bytes) ? (size_t)left : sizeof(bytes));

		if (!got)
			errno = EIO;
		result = got > 0 ? op_write_all(tar, bytes, got) : -1;
		left -= got;
	}
	return op_close_and_return(
		fd, result ?: op_write_all(tar, zeros, op_tar_padding(status.st_size)));
}

static int add_bytes(int tar, const uint8_t *bytes, size_t size)
{
	struct op_tar_header header =
		op_tar_header_for(REGTYPE, "samples/current/" OP_SESSION_FILE, size, time(NULL));

	return op_write_all(tar, &header, sizeof(header)) ?:
		       op_write_all(tar, bytes, size)	  ?:
		       op_write_all(tar, zeros, op_tar_padding(size));
}

static int write_tar(int tar, const struct contents *contents)
{
	const char *only = contents->only;
	DIR *samples = contents->samples;
	const struct dirent *entry;
	int result = samples ? 0 : add_bytes(tar, contents->bytes, contents->size);

	while (!result && samples && (entry = readdir(samples))) {
		const char *name = entry->d_name;
		int session;

		if (*name == '.' || (only && strcmp(name, only)))
			continue;
		session = open_directory(dirfd(samples), name, false);
		if (session < 0)
			result = errno == ENOTDIR ? 0 : -1;
		else
			result = op_close_and_return(
				session, add_member(tar, session, name, OP_SESSION_FILE) ?:
						 add_member(tar, session, name, OP_TIMELINE_FILE));
	}
	return result ?: op_write_all(tar, zeros, sizeof(zeros));
}

/* The recorder has no zlib, and boards have gzip even where their tar cannot call it. */
static int compress_into(int fd, const struct contents *contents, struct op_error *error)
{
	char *const argv[] = { "gzip", "-c", NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], cause, status;
	pid_t gzip;

	if (pipe2(ends, O_CLOEXEC))
		return fail_with_errno(error);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
	cause = posix_spawnp(&gzip, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[0]);
	/* Without gzip, or the memory to run it, the tar is written as it is. Reports read both. */
	if (cause)
		gzip = 0;
	cause = write_tar(gzip ? ends[1] : fd, contents) ? errno : 0;
	close(ends[1]);
	if (gzip && (waitpid(gzip, &status, 0) < 0 || status))
		return op_fail(error, "gzip failed");
	errno = cause;
	return cause ? fail_with_errno(error) : 0;
}

int pack_bytes(int fd, const uint8_t *bytes, size_t size, struct op_error *error)
{
	return compress_into(fd, &(struct contents){ .bytes = bytes, .size = size }, error);
}

/* Only the recorder's own files come this way: the first member is the session. */
int unpack_session(int fd, struct op_session *session, size_t table_limit, struct op_error *error)
{
	static const char *const argv[] = { "gzip", "-dc", NULL };
	struct op_tar_header header = { 0 };
	struct op_child gzip = { 0 };
	uint8_t *bytes = NULL;
	size_t size = 0;
	FILE *tar;
	int result;

	if (pread(fd, header.name, 1, 0) == 1 && *header.name == 's')
		tar = fdopen(dup(fd), "r");
	else
		tar = op_child_start(&gzip, argv, fd, true) ? NULL : gzip.output;
	if (tar && fread(&header, sizeof(header), 1, tar)) {
		header.size[sizeof(header.size) - 1] = '\0';
		size = strtoul(header.size, NULL, 8) % OP_MAX_SESSION_BYTES;
		bytes = op_calloc(size, 1);
		size = fread(bytes, 1, size, tar);
	}
	if (tar && gzip.pid)
		op_child_finish(&gzip);
	else if (tar)
		fclose(tar);
	result = op_session_decode_within(session, table_limit, bytes, size, error);
	free(bytes);
	return result;
}

/* With no @samples, only tries whether the file can be made. */
static int write_output(struct output *output, const struct contents *samples,
			struct op_error *error)
{
	int fd, result;

	if (output->is_stream && !samples)
		return 0;
	fd = output->is_stream ? open_stream(output) : create_partial(output);
	if (fd < 0)
		return fail_with_errno(error);
	result = samples ? compress_into(fd, samples, error) : 0;
	if (samples && !output->is_stream && !result && replace_name(output, fd))
		result = fail_with_errno(error);
	if (!output->is_stream && (result || !samples))
		unlinkat(output->directory, output->partial, 0);
	return op_close_and_return(fd, result);
}

static int write_path(const char *path, const struct contents *samples, struct op_error *error)
{
	struct output output;
	int result = resolve(&output, path, error) ?: write_output(&output, samples, error);

	close(output.fd);
	return op_close_and_return(output.directory, result);
}

int check_output(const char *path, struct op_error *error)
{
	return write_path(path, NULL, error);
}

int pack_sessions(const char *path, const char *session_dir, const char *only,
		  struct op_error *error)
{
	int directory = open_session_directory(session_dir, "samples", error), result;
	DIR *samples = directory < 0 ? NULL : fdopendir(directory);
	const struct contents contents = { .samples = samples, .only = only };

	signal(SIGPIPE, SIG_IGN);
	if (!samples)
		return fail_with_errno(error);
	result = strcmp(path, "-") ? write_path(path, &contents, error) :
				     compress_into(STDOUT_FILENO, &contents, error);
	closedir(samples);
	return result;
}
