/* SPDX-License-Identifier: GPL-2.0 */
/* The two kinds of Protocol Buffers field that pprof's format uses. */
#ifndef OP_PROTOBUF_H
#define OP_PROTOBUF_H

#include "base/base.h"

/* A zeroed one is empty. */
struct op_message {
	uint8_t *bytes;
	size_t size;
};

/* With no field number, for packed lists. */
void op_put_varint(struct op_message *message, uint64_t value);
void op_put_number(struct op_message *message, unsigned int field, uint64_t value);
void op_put_bytes(struct op_message *message, unsigned int field, const void *bytes, size_t size);
/* Leaves @part empty. */
void op_put_message(struct op_message *message, unsigned int field, struct op_message *part);

/* Writes @message in gzip's format, and leaves it empty. */
void op_write_compressed(struct op_message *message, FILE *out);

#endif
