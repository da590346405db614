// SPDX-License-Identifier: GPL-2.0
/* Compressed modules. libdw can unpack these too, but with no limit, and zstd only in some builds. */
#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/child.h"
#include "symbols/file.h"

struct unpacked {
	uint8_t *bytes;
	size_t size;
	size_t capacity;
};

/* How many more bytes fit: 0 only at the limit. */
static size_t make_room(struct unpacked *out)
{
	if (out->size == out->capacity && out->capacity < OP_MAX_UNPACKED_BYTES) {
		out->capacity = out->capacity ? out->capacity * 2 : 1 << 16;
		out->bytes = op_realloc(out->bytes, out->capacity, 1);
	}
	return out->capacity - out->size;
}

static bool unpack_gzip(const struct op_file *file, struct unpacked *out)
{
	z_stream stream = { .next_in = file->bytes, .avail_in = file->size };
	/* Adding 16 asks for a gzip header. */
	int status = inflateInit2(&stream, MAX_WBITS + 16);

	while (status == Z_OK && (stream.avail_out = make_room(out))) {
		stream.next_out = out->bytes + out->size;
		status = inflate(&stream, Z_NO_FLUSH);
		out->size = stream.total_out;
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END;
}

static bool unpack_xz(const struct op_file *file, struct unpacked *out)
{
	lzma_stream stream = { .next_in = file->bytes, .avail_in = file->size };
	lzma_ret status = lzma_stream_decoder(&stream, OP_MAX_UNPACKED_BYTES, 0);

	while (status == LZMA_OK && (stream.avail_out = make_room(out))) {
		stream.next_out = out->bytes + out->size;
		status = lzma_code(&stream, LZMA_FINISH);
		out->size = stream.total_out;
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END;
}

static bool read_child(struct op_child *child, struct unpacked *out)
{
	size_t room;

	while ((room = make_room(out)) && !feof(child->output) && !ferror(child->output))
		out->size += fread(out->bytes + out->size, 1, room, child->output);
	return op_child_finish(child) && room;
}

static bool starts_with(const struct op_file *file, const char *magic)
{
	return file->size >= strlen(magic) && !memcmp(file->bytes, magic, strlen(magic));
}

int op_file_unpack(struct op_file *file, int fd, struct op_error *error)
{
	static const char *const zstd[] = { "zstd", "-dc", NULL };
	struct unpacked out = { 0 };
	struct op_child child;
	bool whole;

	if (starts_with(file, "\037\213")) {
		whole = unpack_gzip(file, &out);
	} else if (starts_with(file, "\3757zXZ")) {
		whole = unpack_xz(file, &out);
	} else if (starts_with(file, "\050\265\057\375")) {
		if (op_child_start(&child, zstd, fd, true))
			return op_fail(error, "it is compressed, and zstd is not installed");
		whole = read_child(&child, &out);
	} else {
		return 0;
	}
	if (!whole) {
		free(out.bytes);
		if (out.size == OP_MAX_UNPACKED_BYTES)
			return op_fail(error, "it unpacks to more than %d MB",
				       OP_MAX_UNPACKED_BYTES >> 20);
		return op_fail(error, "its compressed data is truncated or corrupt");
	}
	op_file_drop_bytes(file);
	file->bytes = out.bytes;
	file->size = out.size;
	return 0;
}
