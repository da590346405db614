// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "directory.h"
#include "jit_map.h"
#include "jit_names.h"
#include "session/packed.h"

/* Some filesystems keep times to two seconds. */
#define CLOCK_SLACK 2
#define TMPFS_MAGIC 0x01021994
#define RAMFS_MAGIC 0x858458f6
/* A session has room for few notes, and others matter more. */
#define MAX_NOTES_BEFORE (OP_MAX_NOTES / 2)
#define MAX_CONTAINERS 64

/* A process with a /tmp or pids of its own. Its maps are its own and its parent's; -1 for none. */
static struct container {
	struct op_image_facts facts;
	int tmp;
	int maps[2];
} containers[MAX_CONTAINERS];
static size_t nr_containers;

/* A map that may hold a process's names: its own, or that of the one it was forked from. */
struct wanted_map {
	const struct op_image_facts *facts;
	char name[32];
	/* When the map's process began. */
	uint64_t began;
};

static bool is_open_in(uint32_t tgid, const struct stat *file)
{
	char *path = op_format("/proc/%" PRIu32 "/fd", tgid);
	DIR *descriptors = opendir(path);
	const struct dirent *entry;
	struct stat status;
	bool found = false;

	while (descriptors && !found && (entry = readdir(descriptors))) {
		char target[16] = "";

		/* Any other file may be on a filesystem that has stopped answering. */
		found = readlinkat(dirfd(descriptors), entry->d_name, target, 10) == 10 &&
			!strcmp(target, "/tmp/perf-") &&
			!fstatat(dirfd(descriptors), entry->d_name, &status, 0) &&
			status.st_dev == file->st_dev && status.st_ino == file->st_ino;
	}
	if (descriptors)
		closedir(descriptors);
	free(path);
	return found;
}

/* A file in memory can seem older than the boot only if the clock has been set since. */
static bool shows_clock_step(int fd, const struct stat *status)
{
	struct timespec uptime;
	struct statfs system;

	clock_gettime(CLOCK_BOOTTIME, &uptime);
	return !fstatfs(fd, &system) &&
	       (system.f_type == TMPFS_MAGIC || (uint32_t)system.f_type == RAMFS_MAGIC) &&
	       status->st_ctime + CLOCK_SLACK < time(NULL) - uptime.tv_sec;
}

/* Why the map at @fd will not do, as a clause; or NULL. */
static const char *find_fault(int fd, const struct wanted_map *wanted)
{
	struct stat status;

	if (fstat(fd, &status))
		return strerror(errno);
	if (status.st_uid != wanted->facts->uid && status.st_uid)
		return "it belongs to another user";
	if (status.st_size > MAX_JIT_MAP_BYTES)
		return "it is larger than 256 MB";
	if (status.st_mtime + CLOCK_SLACK < (int64_t)wanted->began &&
	    !shows_clock_step(fd, &status) && !is_open_in(wanted->facts->tgid, &status))
		return "it is older than the process, so another of that number may have left it. If the clock was set since, touch it";
	return NULL;
}

static void note_refusal(struct op_session *session, const char *name, const char *why)
{
	char *note = op_format("/tmp/%s was not used: %s", name, why);

	if (session->nr_notes < MAX_NOTES_BEFORE)
		op_session_add_note(session, note);
	free(note);
}

/* Takes over @fd. */
static FILE *accept_map(struct op_session *session, int fd, const struct wanted_map *wanted)
{
	const char *fault;

	if (fd < 0)
		return NULL;
	fault = find_fault(fd, wanted);
	if (!fault)
		return fdopen(fd, "r");
	note_refusal(session, wanted->name, fault);
	close(fd);
	return NULL;
}

static FILE *open_map_in(struct op_session *session, int directory, const struct wanted_map *wanted)
{
	struct stat status;
	int fd;

	if (directory < 0)
		return NULL;
	fd = open_plain_file(directory, wanted->name, O_RDONLY);
	if (fd < 0 && !fstatat(directory, wanted->name, &status, AT_SYMLINK_NOFOLLOW))
		note_refusal(session, wanted->name, "it is a link, or not a regular file");
	close(directory);
	return accept_map(session, fd, wanted);
}

static void name_map(char name[32], uint32_t pid)
{
	snprintf(name, 32, "perf-%" PRIu32 ".map", pid);
}

static int open_tmp_of(uint32_t tgid)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/root/tmp", tgid);
	return open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static const struct container *container_of(const struct op_image_facts *facts)
{
	for (size_t i = 0; i < nr_containers; i++) {
		if (containers[i].facts.tgid == facts->tgid &&
		    containers[i].facts.time == facts->time)
			return &containers[i];
	}
	return NULL;
}

static bool is_our_tmp(int tmp)
{
	struct stat theirs, ours;

	return !fstat(tmp, &theirs) && !stat("/tmp", &ours) && theirs.st_dev == ours.st_dev &&
	       theirs.st_ino == ours.st_ino;
}

void hold_container(const struct op_image_facts *facts)
{
	int tmp = nr_containers < MAX_CONTAINERS && !container_of(facts) ?
			  open_tmp_of(facts->tgid) :
			  -1;

	if (tmp >= 0 && facts->inner_tgid == facts->tgid && is_our_tmp(tmp))
		close(tmp);
	else if (tmp >= 0)
		containers[nr_containers++] = (struct container){ *facts, tmp, { -1, -1 } };
}

/* The files too, as whatever removes a container may delete them. */
void hold_new_maps(void)
{
	for (struct container *held = containers; held < containers + nr_containers; held++) {
		const uint32_t pids[] = { held->facts.inner_tgid, held->facts.parent_tgid };
		char name[32];

		for (size_t i = 0; i < ARRAY_SIZE(pids); i++) {
			if (held->maps[i] >= 0 || !pids[i])
				continue;
			name_map(name, pids[i]);
			held->maps[i] = open_plain_file(held->tmp, name, O_RDONLY);
		}
	}
}

void release_ended_containers(void)
{
	for (size_t i = nr_containers; i--;) {
		struct container *held = &containers[i];

		if (!kill(held->facts.tgid, 0))
			continue;
		close(held->tmp);
		for (size_t j = 0; j < ARRAY_SIZE(held->maps); j++) {
			if (held->maps[j] >= 0)
				close(held->maps[j]);
		}
		*held = containers[--nr_containers];
	}
}

static FILE *open_held_map(struct op_session *session, const struct container *held,
			   bool is_parents, const struct wanted_map *wanted)
{
	FILE *map = open_map_in(session, fcntl(held->tmp, F_DUPFD_CLOEXEC, 0), wanted);
	int fd = held->maps[is_parents];

	if (map || fd < 0 || lseek(fd, 0, SEEK_SET))
		return map;
	return accept_map(session, fcntl(fd, F_DUPFD_CLOEXEC, 0), wanted);
}

static FILE *open_map(struct op_session *session, const struct op_image_facts *facts, uint32_t pid,
		      uint64_t began)
{
	const struct container *held = container_of(facts);
	struct wanted_map wanted = { facts, .began = began };
	FILE *map;

	name_map(wanted.name, pid);
	map = held ? open_held_map(session, held, pid != facts->inner_tgid, &wanted) :
		     open_map_in(session, open_tmp_of(facts->tgid), &wanted);
	if (map || facts->inner_tgid != facts->tgid)
		return map;
	return open_map_in(session, open_directory(AT_FDCWD, "/tmp", false), &wanted);
}

static int by_value(const void *first, const void *second)
{
	uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;

	return (a > b) - (a < b);
}

/* Returns how many are left. */
static size_t sort_distinct(uint64_t *keys, size_t count)
{
	size_t distinct = 0;

	if (count)
		qsort(keys, count, sizeof(*keys), by_value);
	for (size_t i = 0; i < count; i++) {
		if (!i || keys[i] != keys[i - 1])
			keys[distinct++] = keys[i];
	}
	return distinct;
}

/* Each distinct frame in anonymous code, as its image number above its offset, in order. */
static uint64_t *list_anonymous_frames(const struct op_session *session, size_t *count)
{
	uint64_t *keys = NULL;
	size_t listed = 0, distinct = 0;

	op_for_every_stack(stack, &session->stacks) {
		for (size_t i = 0; i < stack->nr_frames; i++) {
			struct op_frame frame = stack->frames[i];

			if (session->images[frame.image].facts.kind == OP_IMAGE_ANON)
				*op_append(keys, listed) =
					(uint64_t)frame.image << OP_OFFSET_BITS | frame.offset;
		}
		/* Most frames repeat, and all of them might not fit in memory. */
		if (listed > 2 * distinct + OP_MAX_FRAMES)
			distinct = listed = sort_distinct(keys, listed);
	}
	*count = sort_distinct(keys, listed);
	return keys;
}

/* If so, the map that is there now may be the later process's. */
static bool pid_was_reused(const struct op_session *session, const struct op_image_facts *facts)
{
	for (size_t i = 0; i < session->nr_images; i++) {
		const struct op_image_facts *other = &session->images[i].facts;

		if (other->kind == OP_IMAGE_ANON && other->tgid == facts->tgid &&
		    other->time > facts->time)
			return true;
	}
	return false;
}

static void name_image(struct op_session *session, struct op_image *image, const uint64_t *offsets,
		       size_t nr_offsets)
{
	const struct op_image_facts *facts = &image->facts;
	FILE *maps[] = { open_map(session, facts, facts->inner_tgid, facts->time),
			 facts->parent_tgid ?
				 open_map(session, facts, facts->parent_tgid, facts->parent_time) :
				 NULL };
	bool reused = (maps[0] || maps[1]) && pid_was_reused(session, facts);
	char name[32];

	while ((maps[0] || maps[1]) && image->nr_symbols)
		free(image->symbols[--image->nr_symbols].name);
	for (size_t i = 0; i < ARRAY_SIZE(maps); i++) {
		if (maps[i] && !reused)
			read_jit_map(maps[i], image, offsets, nr_offsets);
		if (maps[i])
			fclose(maps[i]);
	}
	name_map(name, facts->inner_tgid);
	if (reused)
		note_refusal(session, name, "a later process had the same number");
}

void name_jit_code(struct op_session *session)
{
	uint64_t *keys = NULL;
	size_t count = 0, end;

	for (size_t i = 0; i < session->nr_images; i++) {
		if (session->images[i].facts.kind == OP_IMAGE_ANON) {
			keys = list_anonymous_frames(session, &count);
			break;
		}
	}
	for (size_t first = 0; first < count; first = end) {
		uint64_t image = keys[first] >> OP_OFFSET_BITS;

		for (end = first; end < count && keys[end] >> OP_OFFSET_BITS == image; end++)
			keys[end] &= OP_OFFSET_MASK;
		name_image(session, &session->images[image], keys + first, end - first);
	}
	free(keys);
}
