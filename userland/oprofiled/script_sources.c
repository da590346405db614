// SPDX-License-Identifier: GPL-2.0
/* Any process can give its code any file name. So a child reads them, and has little time. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/privilege.h"
#include "confine.h"
#include "machine.h"
#include "python/python.h"
#include "script_sources.h"
#include "session/format.h"

#define PATIENCE_SECONDS 1
#define LARGEST_SOURCE (1 << 20)

struct identity {
	uint32_t size;
	uint32_t crc;
};

/* Files of /proc have no length, and so are never read. */
static struct identity identify(const char *path)
{
	struct identity identity = { 0 };
	struct op_error ignored;
	struct stat status;
	uint8_t *bytes;
	int fd;

	if (stat(path, &status) || !status.st_size || status.st_size > LARGEST_SOURCE)
		return identity;
	fd = op_open_regular(path, 0, &ignored);
	if (fd < 0)
		return identity;
	bytes = op_calloc(status.st_size, 1);
	if (read(fd, bytes, status.st_size) == status.st_size)
		identity = (struct identity){ status.st_size, op_crc32(bytes, status.st_size) };
	free(bytes);
	close(fd);
	return identity;
}

static void __attribute__((noreturn)) answer_for(const struct op_strings *paths, int answer)
{
	confine_child(answer, PATIENCE_SECONDS);
	if (op_drop_privilege(true))
		_exit(1);
	for (size_t i = 0; i < paths->count; i++) {
		struct identity identity = identify(paths->items[i]);

		op_write_all(answer, &identity, sizeof(identity));
	}
	_exit(0);
}

/* Fills in as many as the child answers for in time. */
static void ask_child(const struct op_strings *paths, struct identity *identities)
{
	/* One that is stuck in a filesystem. No other is started until it has gone. */
	static pid_t stuck;
	int64_t left, deadline = now_ms() + 1000 * PATIENCE_SECONDS;
	size_t done = 0, size = paths->count * sizeof(*identities);
	ssize_t got = 1;
	int ends[2];

	if ((stuck > 0 && !waitpid(stuck, NULL, WNOHANG)) || pipe2(ends, O_CLOEXEC))
		return;
	stuck = fork();
	if (!stuck)
		answer_for(paths, ends[1]);
	close(ends[1]);
	while (got > 0 && done < size && (left = deadline - now_ms()) > 0 &&
	       poll(&(struct pollfd){ .fd = ends[0], .events = POLLIN }, 1, left) > 0) {
		got = read(ends[0], (char *)identities + done, size - done);
		done += got > 0 ? got : 0;
	}
	close(ends[0]);
	if (stuck > 0 && (done == size || !got) && waitpid(stuck, NULL, 0) > 0)
		stuck = 0;
}

static bool is_unsought(const struct op_image *image)
{
	return image->facts.kind == OP_IMAGE_SCRIPT &&
	       !(image->facts.flags & OP_IMAGE_SOURCE_SOUGHT) && *image->name == '/' &&
	       !op_is_python_library(image->name);
}

void identify_script_sources(struct op_session *session)
{
	struct op_image *image, *end = session->images + session->nr_images;
	struct op_strings paths = { 0 };
	struct identity *identities;

	for (image = session->images; image < end; image++) {
		if (is_unsought(image))
			op_strings_add(&paths, image->name);
	}
	if (!paths.count)
		return;
	identities = op_calloc(paths.count, sizeof(*identities));
	ask_child(&paths, identities);
	for (image = session->images; image < end; image++) {
		if (is_unsought(image)) {
			struct identity identity = identities[op_strings_add(&paths, image->name)];

			image->facts.flags |= OP_IMAGE_SOURCE_SOUGHT;
			image->facts.size = identity.size;
			image->facts.source_crc = identity.crc;
		}
	}
	free(identities);
	op_strings_free(&paths);
}
