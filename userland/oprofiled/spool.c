// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "budget.h"
#include "directory.h"
#include "log.h"
#include "pack.h"
#include "spool.h"

#define FILE_NAME "%08" PRIu32 "-%016" PRIx64 ".op"
/* An empty file, which keeps the count while the spool is empty, and across boots. */
#define COUNTER_NAME ".last-%" SCNu32
#define PARTIAL_NAME ".partial"
#define NAME_SIZE 40
/* Sizes are rounded up to this, as a disk does. */
#define BLOCK 4096

struct entry {
	uint32_t number;
	uint32_t blocks;
	uint64_t boot;
};

struct spool {
	DIR *directory;
	/* Oldest first. */
	struct entry *entries;
	size_t count;
	uint64_t blocks;
	uint32_t counter;
};

static char *name_of(const struct entry *entry, char name[NAME_SIZE])
{
	snprintf(name, NAME_SIZE, FILE_NAME, entry->number, entry->boot);
	return name;
}

static int oldest_first(const void *a, const void *b)
{
	return op_compare(((const struct entry *)a)->number, ((const struct entry *)b)->number);
}

/* Files by any other name are not ours to count or delete. */
static int open_spool(struct spool *spool, const struct options *options, struct op_error *error)
{
	int fd = open_session_directory(options->session_dir, SPOOL_DIRECTORY, error);
	const struct dirent *found;

	*spool = (struct spool){ .directory = fd < 0 ? NULL : fdopendir(fd) };
	if (!spool->directory)
		return -1;
	unlinkat(fd, PARTIAL_NAME, 0);
	while ((found = readdir(spool->directory))) {
		char name[NAME_SIZE];
		struct entry entry;
		struct stat status;

		sscanf(found->d_name, COUNTER_NAME, &spool->counter);
		if (sscanf(found->d_name, "%" SCNu32 "-%" SCNx64, &entry.number, &entry.boot) !=
			    2 ||
		    strcmp(found->d_name, name_of(&entry, name)) ||
		    fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW))
			continue;
		entry.blocks = (status.st_size + BLOCK - 1) / BLOCK;
		spool->blocks += entry.blocks;
		*op_append(spool->entries, spool->count) = entry;
	}
	if (spool->count)
		qsort(spool->entries, spool->count, sizeof(*spool->entries), oldest_first);
	return fd;
}

static void close_spool(struct spool *spool)
{
	closedir(spool->directory);
	free(spool->entries);
}

/* Room is made first, so that the bound holds while the file is being written too. */
static int store(const struct spool *spool, const struct options *options,
		 const struct entry *entry, const uint8_t *bytes, size_t size,
		 struct op_error *error)
{
	/* tar adds less than a block, and gzip never adds much. */
	uint64_t blocks = spool->blocks + (size + 2 * BLOCK - 1) / BLOCK;
	int directory = dirfd(spool->directory), fd, result;
	struct op_error cause = { "" };
	char name[NAME_SIZE];

	for (size_t i = 0; i < spool->count && blocks > options->keep / (BLOCK >> 10); i++) {
		unlinkat(directory, name_of(&spool->entries[i], name), 0);
		blocks -= spool->entries[i].blocks;
	}
	fd = openat(directory, PARTIAL_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	/* EINVAL: the filesystem has nothing to flush. */
	result = fd < 0 ||
		 op_close_and_return(fd, pack_bytes(fd, bytes, size, &cause) ||
						 (fsync(fd) && errno != EINVAL)) ||
		 renameat(directory, PARTIAL_NAME, directory, name_of(entry, name));
	if (result)
		op_fail(error, "cannot write to %s/" SPOOL_DIRECTORY ": %s", options->session_dir,
			*cause.text ? cause.text : strerror(errno));
	/* gzip does not say why it failed, and it is nearly always this. */
	result = !result ? 0 : *cause.text ? ENOSPC : errno;
	unlinkat(directory, PARTIAL_NAME, 0);
	fsync(directory);
	return result;
}

uint32_t spool_add(const struct options *options, uint64_t boot, const uint8_t *bytes, size_t size,
		   struct op_error *error)
{
	char old_name[NAME_SIZE], new_name[NAME_SIZE];
	struct entry entry = { .boot = boot };
	struct spool spool;
	int directory = open_spool(&spool, options, error), failure;

	if (directory < 0)
		return 0;
	entry.number = spool.count ? spool.entries[spool.count - 1].number : 0;
	entry.number = 1 + (entry.number > spool.counter ? entry.number : spool.counter);
	failure = store(&spool, options, &entry, bytes, size, error);
	snprintf(old_name, NAME_SIZE, COUNTER_NAME, spool.counter);
	snprintf(new_name, NAME_SIZE, COUNTER_NAME, entry.number);
	if (!failure && renameat(directory, old_name, directory, new_name))
		replace_file(directory, new_name, "");
	close_spool(&spool);
	errno = failure;
	return failure ? 0 : entry.number;
}

static bool redate(const struct spool *spool, const struct options *options,
		   const struct entry *entry, int64_t booted_ms, bool is_own)
{
	char name[NAME_SIZE];
	int fd = open_plain_file(dirfd(spool->directory), name_of(entry, name), O_RDONLY);
	struct op_session session;
	struct op_run *run = &session.run;
	struct op_error error;
	bool goes_on = true;

	/* A file that has gone, or is damaged, says nothing of the older ones. */
	if (fd < 0)
		return true;
	if (!op_close_and_return(fd, unpack_session(fd, &session, table_budget(options), &error)) &&
	    !session.damage) {
		int64_t step = (int64_t)(booted_ms + run->boot_ms) / 1000 - run->started;

		goes_on = llabs(step) >= LEAST_CLOCK_STEP_MS / 1000 &&
			  (is_own || run->started < OP_EARLIEST_DATE);
		if (goes_on) {
			uint8_t *bytes;
			size_t size;

			run->started += step;
			run->ended += step;
			bytes = op_session_encode(&session, &size);
			if (store(spool, options, entry, bytes, size, &error))
				log_line("%s", error.text);
			free(bytes);
		}
	}
	op_session_free(&session);
	return goes_on;
}

uint32_t spool_redate(const struct options *options, uint64_t boot, int64_t booted_ms,
		      uint32_t first_own, uint32_t below)
{
	const struct entry *newest = NULL;
	struct op_error ignored;
	struct spool spool;
	uint32_t number = 0;

	if (open_spool(&spool, options, &ignored) < 0)
		return 0;
	for (size_t i = 0; i < spool.count; i++) {
		if (spool.entries[i].boot == boot && spool.entries[i].number < below)
			newest = &spool.entries[i];
	}
	if (newest &&
	    redate(&spool, options, newest, booted_ms, first_own && newest->number >= first_own))
		number = newest->number;
	close_spool(&spool);
	return number;
}
