// SPDX-License-Identifier: GPL-2.0
/* Finding files by name or by build ID under --image-path. */
#include <dirent.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/internal.h"

#define MAX_LISTED_FILES 4000000
/* In a larger tree, opening every file would take too long. */
#define MAX_OPENED_FILES 50000

struct listed_file {
	char *path;
	const char *name;
};

struct listing {
	struct listing *next;
	char *directory;
	struct listed_file *files;
	size_t nr_files;
	bool identified;
	struct identified_file {
		const char *path;
		uint8_t id[OP_MAX_BUILD_ID];
	} * elf_files;
	size_t nr_elf_files;
};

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

static struct listing *listing_of(const char *directory)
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

static void identify(struct listing *listing, const char *path)
{
	struct op_error error;
	int fd = op_open_regular(path, 0, &error);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	const void *id;
	ssize_t size = elf && elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &id) : 0;

	if (size > 0) {
		struct identified_file *file = op_append(listing->elf_files, listing->nr_elf_files);

		file->path = path;
		memcpy(file->id, id, size < OP_MAX_BUILD_ID ? size : OP_MAX_BUILD_ID);
	}
	elf_end(elf);
	if (fd >= 0)
		close(fd);
}

const char *op_find_by_build_id(const char *directory, const void *id, size_t size, size_t nth)
{
	struct listing *listing = listing_of(directory);

	if (!listing->identified && listing->nr_files <= MAX_OPENED_FILES) {
		elf_version(EV_CURRENT);
		for (size_t i = 0; i < listing->nr_files; i++)
			identify(listing, listing->files[i].path);
	}
	listing->identified = true;
	for (size_t i = 0; i < listing->nr_elf_files; i++) {
		if (!memcmp(listing->elf_files[i].id, id, size) && !nth--)
			return listing->elf_files[i].path;
	}
	return NULL;
}
