// SPDX-License-Identifier: GPL-2.0
/* What is MIPS16, what is MIPS32, and what is data that lies among MIPS16 code. */
#include "arch/mips/mips.h"

#define MODE_SAMPLE_WORDS 8
#define LITERAL_REACH 1024
#define MAX_CASE_DISTANCE (1 << 16)
/* From the instruction that takes a table's address to the table. */
#define MAX_SWITCH_BYTES 16

#define ADDIU_PC 0x01
#define LOAD_HALF 0x11
#define LOAD_PC 0x16

/* A bit for each opcode that no MIPS32 program has. Half of all MIPS16 code reads as one of them. */
#define NOT_MIPS32                                                                    \
	(0xfULL << 0x18 | 1ULL << 0x1e | 1ULL << 0x27 | 3ULL << 0x2c | 1ULL << 0x34 | \
	 3ULL << 0x36 | 7ULL << 0x3a | 3ULL << 0x3e)

/* It looks no further than a jump, as the next function may be of the other kind. */
static bool reads_as_mips16(const uint8_t *bytes, size_t size, bool big_endian)
{
	for (size_t at = 0; at < 4 * MODE_SAMPLE_WORDS && at + 4 <= size; at += 4) {
		uint32_t word = op_u32_at(bytes + at, big_endian);

		if (NOT_MIPS32 >> (word >> 26) & 1)
			return true;
		/* jr, and b. */
		if ((word & 0xfc1fffff) == 8 || word >> 16 == 0x1000)
			break;
	}
	return false;
}

bool op_mips_looks_compact(const struct op_point *point)
{
	const struct op_symbol *symbol = op_binary_symbol(point->binary, op_point_address(point));
	size_t available;
	const uint8_t *bytes = op_text_at(point, point->resume, &available);

	if (point->resume % 4)
		return true;
	if (symbol)
		return symbol->compact;
	return bytes && reads_as_mips16(bytes, available, point->isa->big_endian);
}

bool op_mips_guess_compact(const struct op_section *section, size_t at, bool was_compact)
{
	(void)was_compact;
	if ((section->address + at) % 4 || section->marks[at] & OP_MARK_COMPACT)
		return true;
	return reads_as_mips16(section->bytes + at, section->size - at, section->isa->big_endian);
}

/* The address that the instruction in these four bytes counts from the pc, if it has @opcode; or 0. */
static uint32_t pc_relative(const uint8_t *bytes, uint32_t address, uint32_t opcode,
			    bool big_endian)
{
	uint32_t first = op_mips16_at(bytes, big_endian), second;

	if (first >> 11 == opcode)
		return (address & ~3U) + 4 * (first & 0xff);
	second = op_mips16_at(bytes + 2, big_endian);
	if (first >> 11 != OP_MIPS16_EXTEND || second >> 11 != opcode)
		return 0;
	return (address & ~3U) + op_mips16_immediate(first, second);
}

bool op_mips_is_literal_pool(const struct op_point *point)
{
	size_t reach = point->resume < LITERAL_REACH ? point->resume & ~3U : LITERAL_REACH;
	uint32_t pool = (point->resume + 3) & ~3U;
	const uint8_t *bytes;

	if (!point->compact ||
	    (pool != point->resume && !op_resumes_with(point, point->isa->paddings[true])))
		return false;
	while (!(bytes = op_bytes_before(point, reach)) && reach)
		reach = reach / 8 * 4;
	for (size_t at = 0; bytes && at + 4 <= reach; at += 2) {
		if (pc_relative(bytes + at, point->resume - reach + at, LOAD_PC,
				point->isa->big_endian) == pool)
			return true;
	}
	return false;
}

static void mark_data(const struct op_section *section, size_t at, size_t size)
{
	while (size--)
		op_mark(section, section->address + at++, OP_MARK_DATA);
}

/* It holds distances from itself, and ends where the nearest case after it begins. */
static size_t mark_switch_table(const struct op_section *section, size_t table, size_t width)
{
	bool big_endian = section->isa->big_endian;
	size_t end = section->size, furthest = 0;

	for (size_t at = table; at + width <= end; at += width) {
		const uint8_t *entry = section->bytes + at;
		int32_t distance = width == 2 ? (int16_t)op_mips16_at(entry, big_endian) :
						(int32_t)op_u32_at(entry, big_endian);
		size_t target = table + (distance & ~1);

		if (distance < -MAX_CASE_DISTANCE || distance > MAX_CASE_DISTANCE ||
		    target >= section->size || (target >= table && target <= at))
			break;
		mark_data(section, at, width);
		if (target > at && target < end)
			end = target;
		furthest = target > furthest ? target : furthest;
	}
	return furthest;
}

size_t op_mips_mark_data(const struct op_section *section, size_t at, bool compact)
{
	bool big_endian = section->isa->big_endian;
	uint32_t address = section->address + at, literal, table;
	size_t width = 4;

	if (!compact || at + MAX_SWITCH_BYTES > section->size)
		return 0;
	literal = pc_relative(section->bytes + at, address, LOAD_PC, big_endian);
	if (literal > address)
		mark_data(section, literal - section->address, 4);
	table = pc_relative(section->bytes + at, address, ADDIU_PC, big_endian);
	if (table <= address || table - address > MAX_SWITCH_BYTES)
		return 0;
	for (size_t next = at; next < at + (table - address); next += 2) {
		if (op_mips16_at(section->bytes + next, big_endian) >> 11 == LOAD_HALF)
			width = 2;
	}
	return mark_switch_table(section, table - section->address, width);
}

/* A position-independent function that needs its GOT begins by working out where that is. */
void op_mips_mark_starts(const struct op_section *section)
{
	bool big_endian = section->isa->big_endian;

	for (size_t at = -section->address % 4; at + 12 <= section->size; at += 4) {
		const uint8_t *bytes = section->bytes + at;

		/* lui gp; addiu gp; addu gp, gp, t9 */
		if (op_u32_at(bytes + 8, big_endian) == 0x0399e021 &&
		    op_u32_at(bytes, big_endian) >> 16 == 0x3c1c)
			section->marks[at] |= OP_MARK_START;
		/* li v0; addiu v1, pc; sll v0, 16 */
		else if (op_mips16_at(bytes + 10, big_endian) == 0x3240 &&
			 (op_mips16_at(bytes + 6, big_endian) & 0xffe0) == 0x0b00 &&
			 (op_mips16_at(bytes + 2, big_endian) & 0xffe0) == 0x6a00)
			section->marks[at] |= OP_MARK_START | OP_MARK_COMPACT;
	}
}
