// SPDX-License-Identifier: GPL-2.0
/* Reaching the members of a tar by path. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/paths.h"
#include "tar/format.h"

struct mount {
	char *path;
	/* The folder in the tar that holds samples/, with its slash; usually empty. */
	char *top;
	struct op_tar_contents contents;
	int store;
};

static struct mount *mounts;
static size_t nr_mounts;

int op_open_temporary(struct op_error *error)
{
	const char *directory = getenv("TMPDIR") ?: "/tmp";
	char *path = op_format("%s/oprofile-XXXXXX", directory);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		op_fail(error, "cannot make a temporary file in %s: %s", directory,
			strerror(errno));
	else
		unlink(path);
	free(path);
	return fd;
}

/* The length of what precedes "samples/NAME/profile" at the end of @name; or -1. */
static ssize_t top_length(const char *name)
{
	const char *file = op_base_name(name), *slash;
	ssize_t length;

	if (file == name || strcmp(file, "profile"))
		return -1;
	slash = memrchr(name, '/', file - 1 - name);
	length = slash ? slash - name - (ssize_t)strlen("samples") : -1;
	if (length < 0 || strncmp(name + length, "samples", strlen("samples")) ||
	    (length && name[length - 1] != '/'))
		return -1;
	return length;
}

static size_t count_slashes(const char *name)
{
	size_t count = 0;

	for (; *name; name++)
		count += *name == '/';
	return count;
}

/* The outermost session directory, or the first of several. */
static int find_top(struct mount *mount, struct op_error *error)
{
	const struct op_strings *names = &mount->contents.names;
	const char *best = NULL, *rival = NULL;

	for (size_t i = 0; i < names->count; i++) {
		const char *name = names->items[i];

		if (top_length(name) < 0)
			continue;
		if (!best || count_slashes(name) < count_slashes(best)) {
			best = name;
			rival = NULL;
		} else if (count_slashes(name) == count_slashes(best) &&
			   strncmp(name, best, top_length(best))) {
			rival = name;
		}
	}
	if (!best)
		return op_fail(error, "%s is not a profile: it holds no samples/NAME/profile",
			       mount->path);
	mount->top = op_format("%.*s", (int)top_length(best), best);
	if (rival)
		op_warn("%s holds several session directories: %s is read, and not %.*s.",
			mount->path, mount->top, (int)top_length(rival), rival);
	return 0;
}

static void free_mount(struct mount *mount)
{
	op_strings_free(&mount->contents.names);
	free(mount->contents.members);
	free(mount->top);
	free(mount->path);
}

static int fill(struct mount *mount, int in, struct op_error *error)
{
	struct op_error cause;

	if (op_tar_unpack(&mount->contents, in, mount->store, &cause))
		return op_fail(error, "%s %s", mount->path, cause.text);
	return find_top(mount, error);
}

int op_tar_mount(const char *path, struct op_error *error)
{
	struct mount mount = { 0 };
	int in;

	for (size_t i = 0; i < nr_mounts; i++) {
		if (!strcmp(mounts[i].path, path))
			return 0;
	}
	mount.store = op_open_temporary(error);
	if (mount.store < 0)
		return -1; /* cppcheck-suppress memleak */
	mount.path = op_strdup(path);
	in = open(path, O_RDONLY | O_CLOEXEC);
	if (in < 0 ? op_fail(error, "cannot open %s: %s", path, strerror(errno)) :
		     fill(&mount, in, error)) {
		free_mount(&mount);
		return op_close_and_return(mount.store, -1);
	}
	*op_append(mounts, nr_mounts) = mount;
	return 0;
}

void op_tar_unmount(const char *path)
{
	for (struct mount *mount = mounts; mount < mounts + nr_mounts; mount++) {
		if (strcmp(mount->path, path))
			continue;
		close(mount->store);
		free_mount(mount);
		*mount = mounts[--nr_mounts];
		return;
	}
}

static const struct mount *mount_of(const char *path)
{
	for (size_t i = 0; i < nr_mounts; i++) {
		size_t length = strlen(mounts[i].path);

		if (!strncmp(path, mounts[i].path, length) && path[length] == '/')
			return &mounts[i];
	}
	return NULL;
}

bool op_is_in_tar(const char *path)
{
	return mount_of(path);
}

/* Sets errno if there is none. */
static const struct op_tar_member *member_called(const struct mount *mount, const char *inner)
{
	char *name = op_format("./%s%s", mount->top, inner);
	char *clean = op_clean_path(name);
	uint32_t number = op_strings_find(&mount->contents.names, clean);

	free(clean);
	free(name);
	errno = ENOENT;
	return number == OP_NOT_FOUND ? NULL : &mount->contents.members[number];
}

static const struct op_tar_member *member_at(const struct mount *mount, const char *path)
{
	return member_called(mount, path + strlen(mount->path));
}

static uint8_t *read_member(const struct mount *mount, const char *name, size_t limit, size_t *size,
			    struct op_error *error)
{
	const struct op_tar_member *member = member_called(mount, name);
	uint8_t *bytes;

	if (!member || member->size > limit) {
		op_fail(error, member ? "%s has too large a %s" : "%s holds no %s", mount->path,
			name);
		return NULL;
	}
	*size = member->size;
	bytes = op_realloc(NULL, *size, 1);
	if (pread(mount->store, bytes, *size, member->offset) == (ssize_t)*size)
		return bytes;
	op_fail(error, "cannot unpack %s: %s", mount->path, strerror(errno));
	free(bytes);
	return NULL;
}

uint8_t *op_tar_extract(const char *path, const char *name, size_t limit, size_t *size,
			const char *mark, bool *has_mark, struct op_error *error)
{
	/* Making a temporary file takes longer than unpacking a small profile into it. */
	static int store = -1;
	struct mount mount = { 0 };
	uint8_t *bytes = NULL;
	int in;

	if (store < 0)
		store = op_open_temporary(error);
	in = store < 0 ? -1 : op_open_regular(path, 0, error);
	if (in < 0)
		return NULL;
	lseek(store, 0, SEEK_SET);
	mount.store = store;
	mount.path = op_strdup(path);
	if (!fill(&mount, in, error)) {
		bytes = read_member(&mount, name, limit, size, error);
		*has_mark = member_called(&mount, mark);
	}
	free_mount(&mount);
	return bytes;
}

int op_input_stat(const char *path, struct stat *status)
{
	const struct mount *mount = mount_of(path);
	const struct op_tar_member *member;

	if (!mount)
		return stat(path, status);
	member = member_at(mount, path);
	if (!member)
		return -1;
	*status = (struct stat){ .st_mode = S_IFREG | 0400, .st_size = member->size };
	status->st_mtime = member->modified;
	return 0;
}

static int copy_member(const struct mount *mount, const struct op_tar_member *member, int fd)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT },
					  { .tv_sec = member->modified } };
	off_t at = member->offset, end = at + member->size;

	while (at < end) {
		if (sendfile(fd, mount->store, &at, end - at < 1 << 30 ? end - at : 1 << 30) <= 0)
			return -1;
	}
	futimens(fd, times);
	return lseek(fd, 0, SEEK_SET) ? -1 : 0;
}

int op_input_open(const char *path, struct op_error *error)
{
	const struct mount *mount = mount_of(path);
	const struct op_tar_member *member;
	int fd;

	if (!mount)
		return op_open_regular(path, 0, error);
	member = member_at(mount, path);
	if (!member)
		return op_fail(error, "cannot open %s: %s", path, strerror(errno));
	fd = op_open_temporary(error);
	if (fd < 0 || !copy_member(mount, member, fd))
		return fd;
	return op_close_and_return(fd,
				   op_fail(error, "cannot unpack %s: %s", path, strerror(errno)));
}
