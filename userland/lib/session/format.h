/* SPDX-License-Identifier: GPL-2.0 */
/* The session file's framing. Documentation/internals/formats.md gives the payloads. */
#ifndef OP_SESSION_FORMAT_H
#define OP_SESSION_FORMAT_H

#include <stddef.h>
#include <stdint.h>

/* The magic, then a little-endian 32-bit version. */
#define FILE_MAGIC "OPSESSN\n"
#define FILE_MAGIC_SIZE 8
#define FILE_HEADER_SIZE 12

/*
 * A section is a mark, a payload length, the payload's CRC-32, a CRC-32 of those
 * twelve bytes, and the payload. The mark and the second checksum let a reader
 * find the next section after damage in time linear in the file's size.
 */
#define SECTION_MARK "\x89OPS"
#define SECTION_MARK_SIZE 4
#define SECTION_HEADER_SIZE 16

/* The first number of a payload. */
enum section_type {
	SECTION_RUN = 1,
	SECTION_EVENTS,
	SECTION_STATS,
	SECTION_NOTES,
	SECTION_IMAGE,
	SECTION_CONTEXTS,
	SECTION_STACKS,
	SECTION_END,
	SECTION_TASK_NAMES,
	SECTION_INTERVALS,
	SECTION_ORIGIN,
	SECTION_OBJECTS,
};

uint32_t op_crc32(const uint8_t *bytes, size_t size);

#endif
