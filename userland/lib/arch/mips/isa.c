// SPDX-License-Identifier: GPL-2.0
#include "arch/mips/mips.h"

/* move t7, ra, as or and as addu; and jalr t9 */
#define KEEP_LINK 0x03e07825
#define KEEP_LINK_BY_SUM 0x03e07821
#define CALL_T9 0x0320f809
#define A0 4
#define MAX_BINDER_STUB_WORDS 8

/* li v0, NUMBER; syscall. The arguments are the two bytes of the number. */
#define BIG_CALL(high, low) OP_SEQUENCE("\x24\x02" high low "\x00\x00\x00\x0c")
#define LITTLE_CALL(high, low) OP_SEQUENCE(low high "\x02\x24\x0c\x00\x00\x00")

/* These are by byte order, with little-endian first. */
static const struct op_sequence signal_returns[2][3] = {
	{ LITTLE_CALL("\x10", "\x17"), LITTLE_CALL("\x10", "\x61") },
	{ BIG_CALL("\x10", "\x17"), BIG_CALL("\x10", "\x61") },
};

/* musl's clone() has "move a0, v0" between its call and the exit. */
static const struct op_sequence thread_exits[2][3] = {
	{ LITTLE_CALL("\x0f", "\xa1"), OP_SEQUENCE("\x25\x20\x40\x00\xa1\x0f\x02\x24") },
	{ BIG_CALL("\x0f", "\xa1"), OP_SEQUENCE("\x00\x40\x20\x25\x24\x02\x0f\xa1") },
};

static const struct op_sequence mips16_paddings[2][3] = {
	{ OP_SEQUENCE("\x00\x65"), OP_SEQUENCE("\x00\x00") },
	{ OP_SEQUENCE("\x65\x00"), OP_SEQUENCE("\x00\x00") },
};

static const struct op_sequence mips32_paddings[] = {
	OP_SEQUENCE("\x00\x00\x00\x00"),
	{ 0 },
};

static inline bool decode(const uint8_t *bytes, size_t available, uint64_t address, bool compact,
			  struct op_instruction *instruction, bool big_endian)
{
	if (compact && available >= 2)
		op_decode_mips16(op_mips16_at(bytes, big_endian),
				 available >= 4 ? op_mips16_at(bytes + 2, big_endian) : 0, address,
				 instruction);
	else if (available >= 4)
		op_decode_mips32(op_u32_at(bytes, big_endian), address, instruction);
	return instruction->size <= available;
}

/* sw ra; or save with ra, perhaps after a prefix. */
static inline bool may_store_link(const uint8_t *bytes, bool compact, bool big_endian)
{
	if (!compact)
		return op_u32_at(bytes, big_endian) >> 16 == 0xafbf;
	if (bytes[!big_endian] >> 3 == OP_MIPS16_EXTEND)
		bytes += 2;
	return (op_mips16_at(bytes, big_endian) & 0xffc0) == 0x64c0;
}

static uint32_t word_at(const struct op_point *point, uint64_t address)
{
	size_t available;
	const uint8_t *bytes = op_text_at(point, address, &available);

	return bytes && available >= 4 ? op_u32_at(bytes, point->isa->big_endian) : 0;
}

/* The stubs follow the last function, whose own end must not be taken for their start. */
static bool may_be_in_stub(const struct op_point *point, uint64_t address)
{
	struct op_instruction instruction;

	return op_decode(point, address, false, &instruction) && instruction.action <= OP_LOADS &&
	       instruction.base != OP_MIPS_SP;
}

/* A stub calls the lazy binder with the return address in t7, and that call does not return. */
static bool rule_from_binder_stub(const struct op_point *point, struct op_rule *rule)
{
	bool keeps_link = false;

	for (int i = -3; !point->in_call && !point->compact && i < MAX_BINDER_STUB_WORDS; i++) {
		uint32_t word = word_at(point, point->resume + 4 * i);

		if (word == CALL_T9 && i >= 0 && keeps_link) {
			*rule = op_entry_rule(point->isa);
			return true;
		}
		if (word == KEEP_LINK || word == KEEP_LINK_BY_SUM)
			keeps_link = true;
		else if (i >= 0 && !may_be_in_stub(point, point->resume + 4 * i))
			break;
	}
	return false;
}

/* A frame pointer marks the bottom of its frame, and leads to nothing. */
static enum op_fp_use find_fp_use(const struct op_point *point, struct op_rule *rule)
{
	(void)point;
	(void)rule;
	return OP_FP_LACKING;
}

#define DEFINE_ISA(name, is_big)                                                                 \
	static bool decode_##name(const uint8_t *bytes, size_t available, uint64_t address,      \
				  bool compact, struct op_instruction *instruction)              \
	{                                                                                        \
		return decode(bytes, available, address, compact, instruction, is_big);          \
	}                                                                                        \
                                                                                                 \
	static bool may_begin_pair_##name(const uint8_t *bytes)                                  \
	{                                                                                        \
		return bytes[!is_big] >> 3 == OP_MIPS16_EXTEND ||                                \
		       bytes[!is_big] >> 3 == OP_MIPS16_JAL;                                     \
	}                                                                                        \
                                                                                                 \
	static inline bool may_store_link_##name(const uint8_t *bytes, bool compact)             \
	{                                                                                        \
		return may_store_link(bytes, compact, is_big);                                   \
	}                                                                                        \
                                                                                                 \
	static uint64_t find_link_store_##name(const struct op_point *point, uint64_t from,      \
					       uint64_t floor, struct op_instruction *store)     \
	{                                                                                        \
		return op_scan_for_link_store(point, from, floor, store, may_store_link_##name); \
	}                                                                                        \
                                                                                                 \
	const struct op_isa op_isa_##name = {                                                    \
		.target = &op_target_mips,                                                       \
		.abi = OP_ABI_MIPS32,                                                            \
		.elf_class = ELFCLASS32,                                                         \
		.big_endian = is_big,                                                            \
		.word = 4,                                                                       \
		.sp = OP_MIPS_SP,                                                                \
		.lr = OP_MIPS_RA,                                                                \
		.kept = { OP_MIPS_FP, OP_MIPS_S1 },                                              \
		.exception_register = A0,                                                        \
		.compact_flag = OP_COPY_COMPACT,                                                 \
		.has_no_records = true,                                                          \
		.stand_in_machine = EM_ARM,                                                      \
		.signal_returns = signal_returns[is_big],                                        \
		.thread_exits = thread_exits[is_big],                                            \
		.follows_call = op_follows_decoded_call,                                         \
		.find_fp_use = find_fp_use,                                                      \
		.rule_from_stub = rule_from_binder_stub,                                         \
		.looks_compact = op_mips_looks_compact,                                          \
		.find_callee = op_find_decoded_callee,                                           \
		.mark_starts = op_mips_mark_starts,                                              \
		.decode = decode_##name,                                                         \
		.find_link_store = find_link_store_##name,                                       \
		.alignment = { 4, 2 },                                                           \
		.longest_call = 8,                                                               \
		.may_begin_pair = { NULL, may_begin_pair_##name },                               \
		.has_zero_register = true,                                                       \
		.makes_room_first = true,                                                        \
		.stub_registers = 1U << OP_MIPS_T9,                                              \
		.paddings = { mips32_paddings, mips16_paddings[is_big] },                        \
		.is_literal_pool = op_mips_is_literal_pool,                                      \
		.guess_compact = op_mips_guess_compact,                                          \
		.mark_data = op_mips_mark_data,                                                  \
	}

DEFINE_ISA(mips, true);
DEFINE_ISA(mipsel, false);
