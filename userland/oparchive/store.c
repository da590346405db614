// SPDX-License-Identifier: GPL-2.0
/* Writing an archive, as a directory or as one file. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/paths.h"
#include "oparchive.h"
#include "profile/recording.h"

/* The one file is written under this name, so that a failure leaves an earlier one whole. */
static char *partial_file;

static void remove_partial_file(void)
{
	if (partial_file)
		unlink(partial_file);
}

static void stop(int number)
{
	remove_partial_file();
	signal(number, SIG_DFL);
	raise(number);
}

static void __attribute__((noreturn)) give_up(const struct archive *archive)
{
	if (archive->tar && errno == EOVERFLOW)
		op_die("cannot write %s: one file holds at most %llu GB in %d files. Use -o DIR.",
		       archive->file, OP_MAX_TAR_BYTES >> 30, OP_MAX_TAR_MEMBERS);
	op_die("cannot write %s: %s. The archive is not complete.",
	       archive->file ?: archive->directory, strerror(errno));
}

static void give_to_sudo_user(int fd)
{
	uint64_t user, group;

	if (!geteuid() && op_parse_number(getenv("SUDO_UID") ?: "", &user) &&
	    op_parse_number(getenv("SUDO_GID") ?: "", &group) && fchown(fd, user, group))
		op_warn("the file stays root's: %s", strerror(errno));
}

static int open_one_file(const char *path)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
	struct stat status;
	char *partial;
	int fd;

	if (!strcmp(path, "-"))
		return dup(STDOUT_FILENO);
	/* A pipe or a device is written to, and not replaced. */
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	partial = op_format("%s.XXXXXX", path);
	fd = mkostemp(partial, O_CLOEXEC);
	if (fd < 0) {
		free(partial);
		return -1;
	}
	partial_file = partial;
	atexit(remove_partial_file);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		if (signal(signals[i], stop) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}
	give_to_sudo_user(fd);
	return fd;
}

/* Returns the new file, or -1 for a member of the tar. */
static int begin_entry(struct archive *archive, const char *name, uint64_t size, time_t modified)
{
	struct op_error error;
	char *path;
	int fd;

	if (archive->tar) {
		if (op_tar_add(archive->tar, name, size, modified))
			give_up(archive);
		return -1;
	}
	path = op_path_inside(archive->directory, name);
	if (op_make_parents(path, strlen(archive->directory), &error))
		op_die("%s", error.text);
	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		op_die("cannot write %s: %s", path, strerror(errno));
	free(path);
	return fd;
}

static void write_entry(struct archive *archive, int fd, const void *bytes, size_t size)
{
	if (archive->tar ? op_tar_write(archive->tar, bytes, size) : op_write_all(fd, bytes, size))
		give_up(archive);
}

static void store_bytes(struct archive *archive, const char *name, const void *bytes, size_t size)
{
	int fd = begin_entry(archive, name, size, time(NULL));

	write_entry(archive, fd, bytes, size);
	if (fd >= 0 && close(fd))
		give_up(archive);
}

int open_to_copy(const char *path, struct stat *status)
{
	struct op_error error;
	int fd = op_input_open(path, &error);

	if (fd < 0)
		op_die("%s", error.text);
	if (fstat(fd, status))
		op_die("cannot read %s: %s", path, strerror(errno));
	return fd;
}

void store_file(struct archive *archive, const char *name, const char *from, int in,
		const struct stat *status)
{
	static char buffer[1 << 16];
	int out = begin_entry(archive, name, status->st_size, status->st_mtime);

	for (off_t left = status->st_size; left;) {
		ssize_t got = read(in, buffer,
				   left < (off_t)sizeof(buffer) ? (size_t)left : sizeof(buffer));

		if (got <= 0)
			op_die("cannot read %s: %s. The archive is not complete.", from,
			       got ? strerror(errno) : "it has shrunk");
		write_entry(archive, out, buffer, got);
		left -= got;
	}
	archive->bytes += status->st_size;
	if (out < 0)
		return;
	/* opannotate warns of a source that is newer than its program. */
	futimens(out, (struct timespec[]){ status->st_atim, status->st_mtim });
	if (close(out))
		give_up(archive);
}

static void save_session(const struct archive *archive, const char *name,
			 const struct op_session *session)
{
	char *directory = op_format("%s/samples/%s/", archive->directory, name);
	struct op_error error;
	int fd;

	if (op_make_parents(directory, strlen(archive->directory), &error))
		op_die("%s", error.text);
	fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		op_die("cannot open %s: %s", directory, strerror(errno));
	if (op_session_save(session, fd, &error))
		op_die("cannot write the profile in %s: %s", directory, error.text);
	close(fd);
	free(directory);
}

void store_session(struct archive *archive, const char *session_name,
		   const struct op_session *session)
{
	uint8_t *bytes;
	size_t size;
	char *name;

	if (!archive->tar) {
		save_session(archive, session_name, session);
		return;
	}
	name = op_format("./samples/%s/" OP_SESSION_FILE, session_name);
	bytes = op_session_encode(session, &size);
	store_bytes(archive, name, bytes, size);
	free(bytes);
	free(name);
}

void begin_archive(struct archive *archive)
{
	char *mark = op_format("oprofile archive %d\n", OP_ARCHIVE_VERSION);

	if (archive->file) {
		int fd = open_one_file(archive->file);

		if (fd < 0)
			op_die("cannot write %s: %s", archive->file, strerror(errno));
		if (isatty(fd))
			op_die("an archive is not text: send it to a file or a pipe");
		archive->tar = op_tar_create(fd);
	}
	store_bytes(archive, "./" OP_ARCHIVE_MARK_FILE, mark, strlen(mark));
	free(mark);
}

void end_archive(struct archive *archive)
{
	if (archive->tar && op_tar_finish(archive->tar))
		give_up(archive);
	if (partial_file && rename(partial_file, archive->file))
		give_up(archive);
	partial_file = NULL;
}
