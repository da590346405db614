// SPDX-License-Identifier: GPL-2.0
/* Any bytes, taken for a stream, make a session that reads back whole and with the same total. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver/stream.h"
#include "userland/oprofiled/save.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void tally_bytes(struct tally *tally, const uint8_t *data, size_t size)
{
	int fd = memfd_create("stream", 0);
	struct op_stream_reader reader;

	if (op_write_all(fd, data, size) || lseek(fd, 0, SEEK_SET))
		abort();
	op_stream_init(&reader);
	while (!reader.failed && op_stream_fill(&reader, fd) > 0) {
		while (tally_read(tally, &reader))
			;
	}
	op_stream_free(&reader);
	close(fd);
}

static void check_bytes(const uint8_t *bytes, size_t size, uint64_t weight)
{
	struct op_session session;
	struct op_error error;

	if (op_session_decode(&session, bytes, size, &error) || session.damage)
		abort();
	op_for_each_stack(stack, &session.stacks)
		weight -= stack->count;
	if (weight)
		abort();
	op_session_free(&session);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* Limits so low that a short input reaches them. */
	const struct options options = { .vmlinux = "",
					 .image_filter = "",
					 .separate = OP_SEPARATE_THREAD | OP_SEPARATE_CPU,
					 .memory_limit = 16384,
					 .timeline_limit = 65536,
					 .disk_limit = 2048 };
	struct op_session session;
	struct tally tally;
	uint8_t *bytes;

	tally_init(&tally, &options);
	tally_bytes(&tally, data, size);
	op_session_init(&session);
	tally_complete_names(&tally);
	bytes = merge_tally(&session, &tally, &size);
	check_bytes(bytes, size, tally.weight);
	tally_clear(&tally);
	tally_forget_old_images(&tally);
	free(bytes);
	op_session_free(&session);
	tally_free(&tally);
	return 0;
}
