// SPDX-License-Identifier: GPL-2.0
/* By mode bits, as only root could ask the kernel on another user's behalf. A doubt is a refusal. */
#include "profile/access.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "tar/tar.h"

/* @bit is S_IROTH or S_IXOTH. Of the user's groups, only that of their program is known. */
static bool permits(const char *path, const struct stat *status, struct op_user user, mode_t bit)
{
	mode_t needed = status->st_gid == user.gid ? bit << 3 : bit << 3 | bit;

	if (status->st_uid == user.uid)
		return status->st_mode & bit << 6;
	return (status->st_mode & needed) == needed &&
	       lgetxattr(path, "system.posix_acl_access", NULL, 0) <= 0;
}

/*
 * Whether @user could reach and read the file, given the first @open_length bytes of @path. The
 * walk is by descriptors and follows no link, so a directory cannot be swapped behind it.
 */
static bool can_read(char *path, size_t open_length, const struct stat *file, struct op_user user)
{
	int fd = open("/", O_PATH | O_CLOEXEC);
	bool allowed = fd >= 0, is_last = false;
	struct stat status;

	for (char *end = path; allowed && !is_last;) {
		const char *name = end + 1;

		end = strchrnul(name, '/');
		is_last = !*end;
		*end = '\0';
		fd = op_close_and_return(fd, openat(fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
		allowed = fd >= 0 && !fstat(fd, &status) &&
			  ((size_t)(end - path) <= open_length ||
			   permits(path, &status, user, is_last ? S_IROTH : S_IXOTH));
		*end = is_last ? '\0' : '/';
	}
	if (fd >= 0)
		close(fd);
	return allowed && status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

/* The length of @directory's real path if @path lies in it and that is over @most; or @most. */
static size_t longer_prefix(size_t most, const char *path, const char *directory)
{
	char *real = directory ? realpath(directory, NULL) : NULL;
	size_t length = real ? strlen(real) : 0;

	if (length > most && !strncmp(path, real, length) && path[length] == '/')
		most = length;
	free(real);
	return most;
}

/* The way to a directory that the command line names is not the program's choice. */
static size_t named_length(const struct op_profile *profile, const char *path)
{
	const struct op_words *search_dirs = &profile->options->search_dirs;
	size_t length = longer_prefix(0, path, profile->options->search.root);
	struct op_words image_dirs = { 0 };

	op_words_add_list(&image_dirs, profile->options->search.image_path ?: "");
	for (size_t i = 0; i < image_dirs.count; i++)
		length = longer_prefix(length, path, image_dirs.items[i]);
	for (size_t i = 0; i < search_dirs->count; i++)
		length = longer_prefix(length, path, search_dirs->items[i]);
	op_words_free(&image_dirs);
	return length;
}

int op_check_may_copy(const struct op_profile *profile, uint32_t image, const char *path,
		      const struct stat *status, struct op_error *error)
{
	const char *program = profile->recording.session.images[image].name;
	struct op_user authors[OP_MAX_AUTHORS];
	size_t count = op_binary_authors(profile->images.binaries[image], authors);
	char *real = realpath(path, NULL);
	/* A member of a one-file archive has no path of its own. */
	bool is_archived = real ? longer_prefix(0, real, op_archive_dir(&profile->recording)) :
				  op_is_in_tar(path);
	int result = 0;

	for (const struct op_user *user = authors; !is_archived && user < authors + count; user++) {
		if (!user->uid || user->uid == geteuid() ||
		    (real && can_read(real, named_length(profile, real), status, *user)))
			continue;
		if (user->uid == OP_NO_USER)
			result = op_fail(
				error,
				"%s is left out, as not everyone may read it, and the owner of %s is not known: name its directory with --search-dirs",
				path, program);
		else
			result = op_fail(error,
					 "%s is left out, as the owner of %s could not read it",
					 path, program);
	}
	free(real);
	return result;
}
