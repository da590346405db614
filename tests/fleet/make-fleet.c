// SPDX-License-Identifier: GPL-2.0
/*
 * make-fleet <SCRIPT: writes one-file profiles as a rotation does. Each line is
 *
 *   PATH STARTED TEMPLATE SECONDS SAMPLES SEED HOST [KEY=VALUE...]
 *
 * The file has SAMPLES drawn at random from the session file TEMPLATE, or if that is 0 all of it.
 * Lines that agree from TEMPLATE to SEED share one draw, which is compressed once. They are still
 * different profiles, each of which a reader must unpack, decode and add.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/paths.h"
#include "session/numbers.h"
#include "session/session.h"
#include "tar/format.h"

#define GZIP_WRAPPER 16

struct bytes {
	uint8_t *data;
	size_t size;
};

/* All that follows the run's two sections, with the end of the tar apart. */
struct body {
	struct bytes packed;
	size_t size;
};

static struct op_strings template_names, body_names;
static struct op_session *templates;
static struct body *bodies;

static struct bytes compress_member(const void *data, size_t size)
{
	static z_stream stream;
	struct bytes packed = { op_calloc(size + 256, 1), 0 };

	if (stream.state ? deflateReset(&stream) :
			   deflateInit2(&stream, 6, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, 8, 0))
		op_die("zlib cannot start");
	stream.next_in = (uint8_t *)data;
	stream.avail_in = size;
	stream.next_out = packed.data;
	stream.avail_out = size + 256;
	if (deflate(&stream, Z_FINISH) != Z_STREAM_END)
		op_die("zlib failed");
	packed.size = stream.total_out;
	return packed;
}

static struct op_session *load_template(const char *path)
{
	size_t known = template_names.count;
	uint32_t number = op_strings_add(&template_names, path);
	struct op_error error;

	if (number < known)
		return &templates[number];
	if (op_session_read(op_append(templates, known), open(path, O_RDONLY), &error))
		op_die("%s: %s", path, error.text);
	/* make-session gives no unit. */
	for (size_t i = 0; i < templates[number].nr_events; i++) {
		struct op_event *event = &templates[number].events[i];

		if (!event->unit && event->period_ns)
			event->unit = OP_UNIT_CYCLES;
	}
	return &templates[number];
}

/* Leaves the template's counts as they were. */
static void draw(struct op_session *session, struct op_session *template, uint64_t samples,
		 uint64_t seed)
{
	size_t count = template->stacks.nr_stacks, nth = 0;
	uint64_t *counts = op_calloc(count, sizeof(*counts)), total = 0, random = seed;
	uint64_t *ends = op_calloc(count, sizeof(*ends)), *drawn = op_calloc(count, sizeof(*drawn));

	op_for_each_stack(stack, &template->stacks) {
		counts[nth] = stack->count;
		ends[nth++] = total += stack->count;
	}
	for (uint64_t i = 0; i < samples; i++) {
		uint64_t place = (random = op_hash_word(op_hash_word(random, i), seed)) % total;
		size_t low = 0, high = count - 1;

		while (low < high) {
			size_t middle = (low + high) / 2;

			if (ends[middle] > place)
				high = middle;
			else
				low = middle + 1;
		}
		drawn[low]++;
	}
	nth = 0;
	op_for_each_stack(stack, &template->stacks)
		stack->count = (samples ? drawn : counts)[nth++];
	op_session_merge(session, template);
	nth = 0;
	op_for_each_stack(stack, &template->stacks)
		stack->count = counts[nth++];
	free(drawn);
	free(ends);
	free(counts);
}

/* The file's header, and the sections of the run and its origin. */
static size_t head_size(const uint8_t *bytes)
{
	size_t size = FILE_HEADER_SIZE;

	for (int section = 0; section < 2; section++)
		size += SECTION_HEADER_SIZE + op_get_le32(bytes + size + SECTION_MARK_SIZE);
	return size;
}

static struct body make_body(struct op_session *template, uint64_t seconds, uint64_t samples,
			     uint64_t seed)
{
	struct op_session session;
	struct body body;
	uint8_t *bytes;
	size_t size;

	op_session_init(&session);
	session.run.ended = 1;
	draw(&session, template, samples, seed);
	for (size_t i = 0; i < session.nr_stats; i++)
		session.stats[i].value = 0;
	op_session_add_stat(&session, OP_STAT_NAME_ENABLED_NS, seconds * OP_NS_A_SECOND);
	op_session_add_stat(&session, "sample_received", op_session_counted_weight(&session));
	bytes = op_session_encode(&session, &size);
	body.size = size - head_size(bytes);
	body.packed = compress_member(bytes + head_size(bytes), body.size);
	op_session_free(&session);
	free(bytes);
	return body;
}

static void write_member(int fd, const void *data, size_t size)
{
	struct bytes packed = compress_member(data, size);

	if (op_write_all(fd, packed.data, packed.size))
		op_die("cannot write: %s", strerror(errno));
	free(packed.data);
}

static void write_file(const char *path, const struct op_run *run, const struct body *body)
{
	static const char zeros[3 * OP_TAR_BLOCK];
	struct op_session empty = { .run = *run };
	struct op_error error;
	size_t size;
	uint8_t *bytes = op_session_encode(&empty, &size), *head;
	struct op_tar_header header;
	int fd;

	size = head_size(bytes);
	header = op_tar_header_for(REGTYPE, "samples/current/profile", size + body->size,
				   run->ended);
	head = op_calloc(sizeof(header) + size, 1);
	memcpy(mempcpy(head, &header, sizeof(header)), bytes, size);
	if (op_make_parents(path, strlen(path), &error))
		op_die("%s", error.text);
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	write_member(fd, head, sizeof(header) + size);
	op_write_all(fd, body->packed.data, body->packed.size);
	write_member(fd, zeros, op_tar_padding(size + body->size) + 2 * OP_TAR_BLOCK);
	close(fd);
	free(head);
	free(bytes);
}

static char *word(char **rest)
{
	return strsep(rest, " ") ?: "";
}

static void obey(char *rest)
{
	const char *path = word(&rest);
	uint64_t started = strtoull(word(&rest), NULL, 10);
	const char *name = word(&rest);
	struct op_session *template = load_template(name);
	unsigned long seconds = atol(word(&rest)), samples = atol(word(&rest)),
		      seed = atol(word(&rest));
	size_t known = body_names.count;
	uint32_t body = op_strings_take(&body_names,
					op_format("%s %lu %lu %lu", name, seconds, samples, seed));
	struct op_run run = template->run;

	if (body == known)
		*op_append(bodies, known) = make_body(template, seconds, samples, seed);
	run.host = word(&rest);
	run.labels = op_format("%s%s", rest ?: "", rest ? " " : "");
	for (char *space = run.labels; (space = strchr(space, ' '));)
		*space = '\n';
	run.started = started;
	run.ended = started + seconds;
	run.rotation = seconds;
	run.boot = op_hash_text(0, run.host);
	run.boot_ms = started * 1000;
	write_file(path, &run, &bodies[body]);
	free(run.labels);
}

int main(void)
{
	char line[8192];

	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		obey(line);
	}
	return 0;
}
