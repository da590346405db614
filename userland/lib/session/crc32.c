// SPDX-License-Identifier: GPL-2.0
/* The CRC-32 of zlib, which the recorder cannot link. */
#include "session/format.h"

#define REFLECTED_POLYNOMIAL 0xedb88320

uint32_t op_crc32(const uint8_t *bytes, size_t size)
{
	static uint32_t table[256];
	uint32_t crc = UINT32_MAX;

	for (uint32_t byte = table[255] ? 256 : 0; byte < 256; byte++) {
		uint32_t entry = byte;

		for (int bit = 0; bit < 8; bit++)
			entry = entry >> 1 ^ (entry & 1 ? REFLECTED_POLYNOMIAL : 0);
		table[byte] = entry;
	}
	while (size--)
		crc = crc >> 8 ^ table[(crc ^ *bytes++) & 0xff];
	return ~crc;
}
