/* SPDX-License-Identifier: GPL-2.0 */
/* The timeline file. Documentation/internals/formats.md describes it in full. */
#ifndef OP_TIMELINE_FORMAT_H
#define OP_TIMELINE_FORMAT_H

#include <stdint.h>

#define OP_TIMELINE_FILE "timeline"
#define OP_TIMELINE_VERSION 1

/* A segment is this header, a session that holds its stacks, and its entries. */
#define SEGMENT_MAGIC "OPTIMEL\n"
#define SEGMENT_MAGIC_SIZE 8
enum {
	SEGMENT_VERSION_AT = 8,
	SEGMENT_SESSION_SIZE_AT = 12,
	SEGMENT_ENTRIES_SIZE_AT = 16,
	SEGMENT_ENTRIES_CRC_AT = 20,
	SEGMENT_SINCE_AT = 24,
	SEGMENT_HEADER_SIZE = 32,
};

/* Times are stored in ticks of 1,024 ns, which spares a 32-bit board a division. */
#define TICK_SHIFT 10

/* The low bits of an entry's first number. */
#define ENTRY_KIND_BITS 2
enum entry_kind {
	ENTRY_SAME_THREAD,
	ENTRY_ANY_SAMPLE,
	ENTRY_MARK,
	ENTRY_RESTART,
};

static inline uint64_t zigzag(int64_t value)
{
	return value < 0 ? ~(uint64_t)value * 2 + 1 : (uint64_t)value * 2;
}

static inline uint64_t unzigzag(uint64_t code)
{
	return code & 1 ? ~(code >> 1) : code >> 1;
}

#endif
