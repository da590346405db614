// SPDX-License-Identifier: GPL-2.0
/* Any user may have written a map, so its size, its lines and its names are all bounded. */
#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "directory.h"
#include "jit_map.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Some filesystems keep times to two seconds. */
#define CLOCK_SLACK 2
/* Bounds the names that overlapping entries can pile on one address. */
#define SYMBOLS_PER_OFFSET 8

/* The rest of a longer line is dropped. Returns the number of bytes read. */
static size_t read_line(FILE *map, char line[MAX_JIT_LINE], size_t most)
{
	size_t length = 0, taken = 0;
	int byte;

	while (taken < most && (byte = getc_unlocked(map)) != EOF) {
		taken++;
		if (byte == '\n')
			break;
		if (length < MAX_JIT_LINE - 1)
			line[length++] = byte;
	}
	while (length && isspace((unsigned char)line[length - 1]))
		length--;
	line[length] = '\0';
	return taken;
}

static bool take_hex(char **at, uint64_t *value)
{
	*at += strspn(*at, " \t");
	if (!isxdigit((unsigned char)**at))
		return false;
	*value = strtoull(*at, at, 16);
	return **at == ' ' || **at == '\t';
}

static bool covers_any(const uint64_t *offsets, size_t count, uint64_t start, uint64_t size)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (offsets[middle] < start)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count && offsets[low] - start < size;
}

void read_jit_map(FILE *map, struct op_image *image, const uint64_t *offsets, size_t nr_offsets)
{
	size_t left = MAX_JIT_MAP_BYTES, taken;
	char line[MAX_JIT_LINE];

	for (; (taken = read_line(map, line, left)); left -= taken) {
		char *at = line + (strncmp(line, BYTE_ORDER_MARK, 3) ? 0 : 3);
		uint64_t start, size;

		if (!take_hex(&at, &start) || !take_hex(&at, &size))
			continue;
		start -= image->facts.base;
		if (!covers_any(offsets, nr_offsets, start, size))
			continue;
		op_image_add_symbol(image, start, size, at + strspn(at, " \t"));
		if (image->nr_symbols > SYMBOLS_PER_OFFSET * nr_offsets)
			op_image_sort_symbols(image);
	}
	op_image_sort_symbols(image);
}

static FILE *open_map_in(int directory, const struct op_image_facts *facts)
{
	char name[32];
	struct stat status;
	FILE *map = NULL;
	int fd;

	if (directory < 0)
		return NULL;
	snprintf(name, sizeof(name), "perf-%" PRIu32 ".map", facts->inner_tgid);
	fd = open_plain_file(directory, name, O_RDONLY);
	close(directory);
	if (fd < 0)
		return NULL;
	/* One that is older than the process was left by another of the same number. */
	if (!fstat(fd, &status) && (status.st_uid == facts->uid || !status.st_uid) &&
	    status.st_mtime + CLOCK_SLACK >= (int64_t)facts->time &&
	    status.st_size <= MAX_JIT_MAP_BYTES)
		map = fdopen(fd, "r");
	if (!map)
		close(fd);
	return map;
}

/* A process in a container has a /tmp of its own, which can be reached while it lives. */
static FILE *open_map(const struct op_image_facts *facts)
{
	char path[48];
	FILE *map;

	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/root/tmp", facts->tgid);
	map = open_map_in(open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), facts);
	if (map || facts->inner_tgid != facts->tgid)
		return map;
	return open_map_in(open_directory(AT_FDCWD, "/tmp", false), facts);
}

static int by_value(const void *first, const void *second)
{
	uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;

	return (a > b) - (a < b);
}

/* Each distinct frame in anonymous code, as its image number above its offset, in order. */
static uint64_t *list_anonymous_frames(const struct op_session *session, size_t *count)
{
	uint64_t *keys = NULL;
	size_t listed = 0;

	op_for_each_stack(stack, &session->stacks) {
		for (size_t i = 0; i < stack->nr_frames; i++) {
			struct op_frame frame = stack->frames[i];

			if (session->images[frame.image].facts.kind == OP_IMAGE_ANON)
				*op_append(keys, listed) =
					(uint64_t)frame.image << OP_OFFSET_BITS | frame.offset;
		}
	}
	if (listed)
		qsort(keys, listed, sizeof(*keys), by_value);
	*count = 0;
	for (size_t i = 0; i < listed; i++) {
		if (!i || keys[i] != keys[i - 1])
			keys[(*count)++] = keys[i];
	}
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
	FILE *map = open_map(&image->facts);

	if (!map)
		return;
	while (image->nr_symbols)
		free(image->symbols[--image->nr_symbols].name);
	if (!pid_was_reused(session, &image->facts))
		read_jit_map(map, image, offsets, nr_offsets);
	fclose(map);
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
