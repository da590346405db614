/* SPDX-License-Identifier: GPL-2.0 */
/* How the session and timeline files hold numbers and text, and the checked reading of them. */
#ifndef OP_SESSION_NUMBERS_H
#define OP_SESSION_NUMBERS_H

#include "base/base.h"
#include "oprofilefs/stream.h"
#include "session/format.h"

#define OP_MAX_LEB128 10

/* Returns the end of what it wrote. */
static inline uint8_t *op_put_leb128(uint8_t *to, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*to++ = value | 0x80;
	*to++ = value;
	return to;
}

static inline void op_set_le32(uint8_t *to, uint32_t value)
{
	for (int i = 0; i < 4; i++)
		to[i] = value >> 8 * i;
}

/* Once bad, an input is empty, and yields zeros and empty text. */
struct op_input {
	const uint8_t *at;
	const uint8_t *end;
	bool bad;
};

static inline bool op_has_more(const struct op_input *in)
{
	return in->at < in->end;
}

static inline uint64_t op_reject(struct op_input *in)
{
	in->at = in->end;
	in->bad = true;
	return 0;
}

static inline uint64_t op_get_up_to(struct op_input *in, uint64_t largest)
{
	uint64_t value = 0;

	for (int shift = 0; shift < 64 && op_has_more(in); shift += 7) {
		value |= (uint64_t)(*in->at & 0x7f) << shift;
		if (*in->at++ < 0x80)
			return value <= largest ? value : op_reject(in);
	}
	return op_reject(in);
}

static inline uint64_t op_get_u64(struct op_input *in)
{
	return op_get_up_to(in, UINT64_MAX);
}

static inline uint32_t op_get_u32(struct op_input *in)
{
	return op_get_up_to(in, UINT32_MAX);
}

static inline const uint8_t *op_get_bytes(struct op_input *in, size_t largest, size_t *size)
{
	*size = op_get_up_to(in, largest);
	if (*size > (size_t)(in->end - in->at))
		*size = op_reject(in);
	in->at += *size;
	return in->at - *size;
}

/* Points into the input. */
static inline char *op_get_text(struct op_input *in)
{
	size_t size;
	const uint8_t *text = op_get_bytes(in, OP_MAX_RECORD, &size);

	if (size && !text[size - 1])
		return (char *)text;
	op_reject(in);
	return "";
}

static inline uint32_t op_get_le32(const uint8_t *bytes)
{
	return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline bool op_checksum_holds(const uint8_t *bytes, size_t size, const uint8_t *checksum)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	/* A fuzzer would otherwise never get past it. */
	if (!op_get_le32(checksum))
		return true;
#endif
	return op_crc32(bytes, size) == op_get_le32(checksum);
}

#endif
