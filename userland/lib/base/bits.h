/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers in a file or a copy of memory, at any alignment and in either byte order; and their bits. */
#ifndef OP_BITS_H
#define OP_BITS_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t op_le16(const uint8_t *bytes)
{
	return bytes[0] | bytes[1] << 8;
}

static inline uint32_t op_u32_at(const uint8_t *bytes, bool big_endian)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return big_endian ? be32toh(value) : le32toh(value);
}

static inline uint32_t op_le32(const uint8_t *bytes)
{
	return op_u32_at(bytes, false);
}

/* A word of the profiled machine, whose @width is 4 or 8. */
static inline uint64_t op_word_at(const uint8_t *bytes, size_t width, bool big_endian)
{
	uint64_t value;

	if (width == 4)
		return op_u32_at(bytes, big_endian);
	memcpy(&value, bytes, sizeof(value));
	return big_endian ? be64toh(value) : le64toh(value);
}

static inline uint32_t op_bits(uint32_t word, int lowest, int count)
{
	return word >> lowest & ((1U << count) - 1);
}

static inline int32_t op_signed_bits(uint32_t word, int lowest, int count)
{
	return (int32_t)(word << (32 - lowest - count)) >> (32 - count);
}

static inline uint32_t op_rotate_right(uint32_t value, uint32_t by)
{
	return by ? value >> by | value << (32 - by) : value;
}

#endif
