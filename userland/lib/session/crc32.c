// SPDX-License-Identifier: GPL-2.0
/* The CRC-32 of zlib, which the recorder cannot link. */
#include "session/numbers.h"

#define REFLECTED_POLYNOMIAL 0xedb88320

/* Table N is for a byte that has N more after it, so four can be taken at a time. */
static uint32_t tables[4][256];

static void make_tables(void)
{
	for (uint32_t byte = 0; byte < 256; byte++) {
		uint32_t entry = byte;

		for (int bit = 0; bit < 8; bit++)
			entry = entry >> 1 ^ (entry & 1 ? REFLECTED_POLYNOMIAL : 0);
		tables[0][byte] = entry;
	}
	for (size_t n = 1; n < 4; n++) {
		for (size_t byte = 0; byte < 256; byte++)
			tables[n][byte] =
				tables[n - 1][byte] >> 8 ^ tables[0][tables[n - 1][byte] & 0xff];
	}
}

uint32_t op_crc32(const uint8_t *bytes, size_t size)
{
	const uint32_t *first = tables[3], *second = tables[2], *third = tables[1];
	const uint8_t *end = bytes + size, *last_word = bytes + size / 4 * 4;
	uint32_t crc = UINT32_MAX;

	if (!tables[0][255])
		make_tables();
#pragma GCC unroll 4
	for (; bytes != last_word; bytes += 4) {
		crc ^= op_get_le32(bytes);
		crc = first[crc & 0xff] ^ second[crc >> 8 & 0xff] ^ third[crc >> 16 & 0xff] ^
		      tables[0][crc >> 24];
	}
	while (bytes != end)
		crc = crc >> 8 ^ tables[0][(crc ^ *bytes++) & 0xff];
	return ~crc;
}
