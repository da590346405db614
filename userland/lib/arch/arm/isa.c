// SPDX-License-Identifier: GPL-2.0
#include "arch/arm/arm.h"

#define A32_MOV_LR_PC 0xe1a0e00f
#define LITERAL_REACH 1024
#define KNOWN_BLOCKS 128
#define THUMB_SAMPLE_WORDS 16
#define HELPER_CMPXCHG64 0xf60
#define HELPER_MEMORY_BARRIER 0xfa0

/* Each loads the number of sigreturn or rt_sigreturn, and enters the kernel. */
static const struct op_sequence signal_returns[] = {
	OP_SEQUENCE("\x77\x70\xa0\xe3\x00\x00\x00\xef"),
	OP_SEQUENCE("\xad\x70\xa0\xe3\x00\x00\x00\xef"),
	OP_SEQUENCE("\x4f\xf0\x77\x07\x00\xdf"),
	OP_SEQUENCE("\x4f\xf0\xad\x07\x00\xdf"),
	{ 0 },
};

/* The exit system call, which clone() makes when a thread's function returns. */
static const struct op_sequence thread_exits[] = {
	OP_SEQUENCE("\x01\x70\xa0\xe3\x00\x00\x00\xef"),
	OP_SEQUENCE("\x4f\xf0\x01\x07\x00\xdf"),
	OP_SEQUENCE("\x01\x27\x00\xdf"),
	{ 0 },
};

/* glibc's __startcontext: "movs r0, r4". */
static const struct op_sequence fiber_exits[] = {
	OP_SEQUENCE("\x04\x00\xb0\xe1"),
	{ 0 },
};

/* Forms of nop, and zeros. */
static const struct op_sequence a32_paddings[] = {
	OP_SEQUENCE("\x00\xf0\x20\xe3"),
	OP_SEQUENCE("\x00\x00\xa0\xe1"),
	OP_SEQUENCE("\x00\x00\x00\x00"),
	{ 0 },
};

/* All but the first, which is wide, also align a pool of constants. */
static const struct op_sequence thumb_paddings[] = {
	OP_SEQUENCE("\xaf\xf3\x00\x80"),
	OP_SEQUENCE("\x00\xbf"),
	OP_SEQUENCE("\xc0\x46"),
	OP_SEQUENCE("\x00\x00"),
	{ 0 },
};

/* Before blx existed, an indirect call was "mov lr, pc" and a jump. */
static bool follows_call(const struct op_point *point)
{
	const uint8_t *bytes;

	if (op_follows_decoded_call(point))
		return true;
	bytes = op_bytes_before(point, 8);
	return !(point->resume % (point->compact ? 2 : 4)) && bytes &&
	       op_le32(bytes) == A32_MOV_LR_PC;
}

/* Where the instruction at @bytes loads a constant from, counted from its aligned pc; or -1. */
static inline int32_t literal_offset(const uint8_t *bytes, bool thumb)
{
	uint32_t word = op_le32(bytes);

	if (!thumb)
		return (word & 0x0fff0000) == 0x059f0000 ? (int32_t)(word & 0xfff) : -1;
	if ((word & 0xf800) == 0x4800)
		return 4 * (word & 0xff);
	return (word & 0xffff) == 0xf8df ? (int32_t)op_bits(word, 16, 12) : -1;
}

/* One byte rules out most instructions: both Thumb loads have these bits in their second. */
static inline bool may_load_literal(const uint8_t *bytes, bool thumb)
{
	return thumb ? (bytes[1] & 0x48) == 0x48 : bytes[2] == 0x9f;
}

/* The words that one block of code loads as constants, from itself and from the next block. */
struct literals {
	/* The number of its op_text; 0 if that has none, or the slot is free. */
	uint32_t text;
	/* Its address, with the lowest bit set for Thumb. */
	uint32_t block;
	uint32_t words[2 * LITERAL_REACH / 4 / 32];
};

static inline __attribute__((always_inline)) void
find_literals(struct literals *found, const struct op_text *text, uint32_t block, bool thumb)
{
	const unsigned int step = thumb ? 2 : 4;
	int64_t offset = (int64_t)block - (int64_t)text->start, left = text->size - offset - 3;
	uint32_t at = offset < 0 ? (-offset + 3) & ~3 : 0;
	uint32_t end = left < 0 ? 0 : left < LITERAL_REACH ? left : LITERAL_REACH;

	for (const uint8_t *bytes = text->bytes + (offset + at); at < end;
	     at += step, bytes += step) {
		int32_t ahead = may_load_literal(bytes, thumb) ? literal_offset(bytes, thumb) : -1;
		uint32_t target = ((at + 2 * step) & ~3U) + ahead;

		if (ahead >= 0 && !(target % 4) && target < 2 * LITERAL_REACH)
			found->words[target / 4 / 32] |= 1U << target / 4 % 32;
	}
}

/* Calls lie close together, so each block is read once for many of them. */
static bool block_loads_from(const struct op_point *point, uint32_t block, uint32_t pool)
{
	static struct literals known[KNOWN_BLOCKS];
	const struct op_text *text = point->text;
	struct literals *found = &known[(block / LITERAL_REACH + text->number) % KNOWN_BLOCKS];
	uint32_t word = (pool - block) / 4;

	if (!text->number || found->text != text->number ||
	    found->block != (block | point->compact)) {
		*found = (struct literals){ .text = text->number, .block = block | point->compact };
		if (point->compact)
			find_literals(found, text, block, true);
		else
			find_literals(found, text, block, false);
	}
	return found->words[word / 32] >> word % 32 & 1;
}

static bool is_literal_pool(const struct op_point *point)
{
	uint32_t pool = (point->resume + 3) & ~3U, block = pool - pool % LITERAL_REACH;

	if (pool != point->resume && !op_resumes_with(point, thumb_paddings + 1))
		return false;
	/* That also makes point->text the segment's. */
	if (!op_bytes_before(point, 4))
		return false;
	return block_loads_from(point, block, pool) ||
	       (block && block_loads_from(point, block - LITERAL_REACH, pool));
}

/* Sessions keep no Thumb bit. Nearly every A32 instruction has the condition "always". */
static bool looks_like_thumb(const struct op_point *point)
{
	const struct op_symbol *symbol = op_binary_symbol(point->binary, op_point_address(point));
	size_t available, nr_words = 0, nr_always = 0;
	const uint8_t *bytes;

	if (point->resume % 4)
		return true;
	if (symbol)
		return symbol->compact;
	bytes = op_text_at(point, point->resume - 2 * THUMB_SAMPLE_WORDS, &available);
	for (; bytes && nr_words < THUMB_SAMPLE_WORDS && 4 * nr_words + 4 <= available; nr_words++)
		nr_always += bytes[4 * nr_words + 3] >> 4 == 0xe;
	return 2 * nr_always < nr_words;
}

static inline bool may_store_link(const uint8_t *bytes, bool thumb)
{
	uint32_t word = op_le32(bytes);

	if (!thumb)
		return op_bits(word, 16, 5) == OP_ARM_SP;
	return (word & 0xff00) == 0xb500 || (word & 0xe81f) == (0xe800 | OP_ARM_SP);
}

static uint64_t find_link_store(const struct op_point *point, uint64_t from, uint64_t floor,
				struct op_instruction *store)
{
	return op_scan_for_link_store(point, from, floor, store, may_store_link);
}

static bool is_vpush_or_vpop(uint32_t word)
{
	return (word & 0x0fbf0e00) == 0x0d2d0a00 || (word & 0x0fbf0e00) == 0x0cbd0a00;
}

static bool is_thumb_vpush_or_vpop(const uint8_t *bytes)
{
	return bytes[1] >> 4 == 0xe && is_vpush_or_vpop(op_le16(bytes) << 16 | op_le16(bytes + 2));
}

/*
 * A task's first floating-point instruction after a context switch traps, and the kernel then
 * holds a pc that is past it, or in Thumb half way through it, though it has not run.
 */
static bool may_be_unfinished(const struct op_point *point)
{
	size_t available;
	const uint8_t *bytes = op_text_at(point, point->resume - 4, &available);

	return bytes && available >= 6 &&
	       ((!(point->resume % 4) && is_vpush_or_vpop(op_le32(bytes))) ||
		is_thumb_vpush_or_vpop(bytes) || is_thumb_vpush_or_vpop(bytes + 2));
}

/* Only the 64-bit exchange uses the stack, and how it does so depends on the kernel's build. */
static bool rule_in_helper(uint64_t offset, struct op_rule *rule)
{
	if (offset > HELPER_CMPXCHG64 && offset < HELPER_MEMORY_BARRIER)
		return false;
	*rule = op_entry_rule(&op_isa_arm);
	return true;
}

const struct op_isa op_isa_arm = {
	.target = &op_target_arm,
	.abi = OP_ABI_ARM,
	.word = 4,
	.sp = OP_ARM_SP,
	.lr = OP_ARM_LR,
	.kept = { 11, OP_ARM_THUMB_FP },
	.compact_flag = OP_COPY_COMPACT,
	.signal_returns = signal_returns,
	.thread_exits = thread_exits,
	.fiber_exits = fiber_exits,
	.follows_call = follows_call,
	.find_fp_use = op_find_arm_fp_use,
	.rule_from_table = op_rule_from_exidx,
	.rule_in_helper = rule_in_helper,
	.looks_compact = looks_like_thumb,
	.may_be_unfinished = may_be_unfinished,
	.mark_starts = op_mark_exidx_starts,

	.decode = op_decode_arm,
	.find_link_store = find_link_store,
	.alignment = { 4, 2 },
	.longest_call = 4,
	.pc = OP_ARM_PC,
	/* In an APCS frame. */
	.sp_copy = OP_ARM_IP,
	.pushes_link = true,
	.stub_registers = 1U << OP_ARM_IP,
	.paddings = { a32_paddings, thumb_paddings },
	.is_literal_pool = is_literal_pool,
	.guess_compact = op_guess_thumb,
	.mark_data = op_mark_arm_data,
};
