// SPDX-License-Identifier: GPL-2.0
#include "export/protobuf.h"

#include <limits.h>
#include <stdlib.h>
#include <zlib.h>

#define WIRE_VARINT 0
#define WIRE_BYTES 2
#define GZIP_WRAPPER 16
#define MEMORY_LEVEL 8

static void empty(struct op_message *message)
{
	free(message->bytes);
	*message = (struct op_message){ 0 };
}

void op_put_varint(struct op_message *message, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*op_append(message->bytes, message->size) = value | 0x80;
	*op_append(message->bytes, message->size) = value;
}

void op_put_number(struct op_message *message, unsigned int field, uint64_t value)
{
	op_put_varint(message, field << 3 | WIRE_VARINT);
	op_put_varint(message, value);
}

void op_put_bytes(struct op_message *message, unsigned int field, const void *bytes, size_t size)
{
	op_put_varint(message, field << 3 | WIRE_BYTES);
	op_put_varint(message, size);
	for (size_t i = 0; i < size; i++)
		*op_append(message->bytes, message->size) = ((const uint8_t *)bytes)[i];
}

void op_put_message(struct op_message *message, unsigned int field, struct op_message *part)
{
	op_put_bytes(message, field, part->bytes, part->size);
	empty(part);
}

void op_write_compressed(struct op_message *message, FILE *out)
{
	z_stream stream = { .next_in = message->bytes, .avail_in = message->size };
	static uint8_t block[16384];
	int status;

	if (message->size > INT_MAX)
		op_die("the profile is over the format's limit of 2 GB");
	status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
			      MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
	while (status == Z_OK) {
		stream.next_out = block;
		stream.avail_out = sizeof(block);
		status = deflate(&stream, Z_FINISH);
		fwrite(block, 1, sizeof(block) - stream.avail_out, out);
	}
	if (status != Z_STREAM_END)
		op_die("cannot compress the profile: %s", zError(status));
	deflateEnd(&stream);
	empty(message);
}
