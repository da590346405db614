// SPDX-License-Identifier: GPL-2.0
/* For the finder of functions: what is Thumb, what is A32, and what is data that lies among them. */
#include "arch/arm/arm.h"

#define MODE_SAMPLE_WORDS 8
#define MAX_CASE_DISTANCE (1 << 18)

/* Nearly every A32 instruction has the condition "always", and few pairs of Thumb ones seem to. */
bool op_guess_thumb(const struct op_section *section, size_t at, bool was_thumb)
{
	unsigned int nr_always = 0, nr_words = 0;

	if ((section->address + at) % 4)
		return true;
	if (section->marks[at] & (OP_MARK_CALLED | OP_MARK_COMPACT))
		return section->marks[at] & OP_MARK_COMPACT;
	for (; nr_words < MODE_SAMPLE_WORDS && at + 4 * nr_words + 4 <= section->size; nr_words++)
		nr_always += section->bytes[at + 4 * nr_words + 3] >> 4 == 0xe;
	return was_thumb ? nr_always < MODE_SAMPLE_WORDS : 2 * nr_always < nr_words;
}

static void mark_data(const struct op_section *section, size_t at, size_t size)
{
	while (size--)
		op_mark(section, section->address + at++, OP_MARK_DATA);
}

/* The first half of a wide Thumb instruction is the upper one. */
static uint32_t instruction_at(const struct op_section *section, size_t at, bool thumb)
{
	uint32_t word = at + 4 <= section->size ? op_le32(section->bytes + at) : 0;

	return thumb ? word << 16 | word >> 16 : word;
}

static size_t aligned_pc(const struct op_section *section, size_t at, bool thumb)
{
	return ((section->address + at + (thumb ? 4 : 8)) & ~3ULL) - section->address;
}

/* Only those that lie ahead: a sweep has passed the others already. */
static void mark_literals(const struct op_section *section, size_t at, bool thumb)
{
	uint32_t word = instruction_at(section, at, thumb);
	size_t pc = aligned_pc(section, at, thumb);
	uint32_t next = instruction_at(section, at + 2, thumb);

	if ((word & 0x0fbf0e00) == 0x0d9f0a00 && (!thumb || word >> 28 == 0xe))
		/* vldr */
		mark_data(section, pc + 4 * (word & 0xff), word & 0x100 ? 8 : 4);
	else if (thumb ? word >> 16 == 0xf8df : (word & 0x0fff0000) == 0x059f0000)
		mark_data(section, pc + (word & 0xfff), 4);
	else if (thumb && word >> 27 == 0x4800 >> 11)
		mark_data(section, pc + 4 * op_bits(word, 16, 8), 4);
	else if (thumb && word >> 16 == 0xe9df)
		mark_data(section, pc + 4 * (word & 0xff), 8);
	else if (thumb && word >> 27 == 0xa000 >> 11 &&
		 next >> 16 == (0xe9d0 | op_bits(word, 24, 3)))
		/* adr, then ldrd */
		mark_data(section, pc + 4 * op_bits(word, 16, 8), 8);
}

/* After tbb or tbh. The table ends where its nearest case begins. */
static size_t mark_branch_table(const struct op_section *section, size_t table, size_t width)
{
	size_t end = section->size - 1, furthest = 0;

	for (size_t at = table; at < end; at += width) {
		size_t target = table + 2 * (width == 1 ? section->bytes[at] :
							  op_le16(section->bytes + at));

		mark_data(section, at, width);
		if (target <= at)
			break;
		end = target < end ? target : end;
		furthest = target > furthest ? target : furthest;
	}
	return furthest;
}

/* Where a case lies before its switch, gcc lists distances from the table, with the Thumb bit. */
static size_t mark_word_table(const struct op_section *section, size_t table)
{
	size_t furthest = 0;

	for (size_t at = table; at + 4 <= section->size; at += 4) {
		uint32_t distance = op_le32(section->bytes + at);

		if (!(distance & 1) || distance + MAX_CASE_DISTANCE > 2 * MAX_CASE_DISTANCE)
			break;
		mark_data(section, at, 4);
		if (distance <= MAX_CASE_DISTANCE && table + distance - 1 > furthest)
			furthest = table + distance - 1;
	}
	return furthest;
}

size_t op_mark_arm_data(const struct op_section *section, size_t at, bool thumb)
{
	uint32_t word = instruction_at(section, at, thumb);

	mark_literals(section, at, thumb);
	if (thumb && (word & 0xffffffe0) == 0xe8dff000)
		return mark_branch_table(section, at + 4, word & 0x10 ? 2 : 1);
	/* "add", then "bx" to its result. */
	if (thumb && at >= 2 && (word & 0xff870000) == 0x47000000 &&
	    (op_le16(section->bytes + at - 2) & 0xff87) == (0x4400 | op_bits(word, 19, 4)))
		return mark_word_table(section, aligned_pc(section, at, thumb));
	return 0;
}
