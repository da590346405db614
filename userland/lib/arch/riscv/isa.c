// SPDX-License-Identifier: GPL-2.0
#include "arch/riscv/riscv.h"

#define A0 10

/* li a7, NUMBER; ecall */
static const struct op_sequence signal_returns[] = {
	OP_SEQUENCE("\x93\x08\xb0\x08\x73\x00\x00\x00"),
	{ 0 },
};

static const struct op_sequence thread_exits[] = {
	OP_SEQUENCE("\x93\x08\xd0\x05\x73\x00\x00\x00"),
	{ 0 },
};

/* Both sizes of nop, and zeros. */
static const struct op_sequence paddings[] = {
	OP_SEQUENCE("\x13\x00\x00\x00"),
	OP_SEQUENCE("\x01\x00"),
	OP_SEQUENCE("\x00\x00"),
	{ 0 },
};

static bool may_begin_pair(const uint8_t *bytes)
{
	return (bytes[0] & 3) == 3;
}

/* c.sdsp ra, or sd ra with sp as its base. */
static inline bool may_store_link(const uint8_t *bytes, bool compact)
{
	uint32_t word = op_le32(bytes);

	(void)compact;
	return (word & 0xe07f) == 0xe006 || (word & 0x01fff07f) == 0x00113023;
}

static uint64_t find_link_store(const struct op_point *point, uint64_t from, uint64_t floor,
				struct op_instruction *store)
{
	return op_scan_for_link_store(point, from, floor, store, may_store_link);
}

const struct op_isa op_isa_riscv64 = {
	.target = &op_target_riscv,
	.abi = OP_ABI_RISCV64,
	.elf_class = ELFCLASS64,
	.word = 8,
	.sp = OP_RISCV_SP,
	.lr = OP_RISCV_RA,
	.kept = { OP_RISCV_FP, OP_RISCV_S1 },
	.exception_register = A0,
	.record_below_fp = OP_RISCV_RECORD_SIZE,
	/* A variadic function keeps its arguments above it. */
	.record_floats = true,
	.signal_returns = signal_returns,
	.thread_exits = thread_exits,
	.follows_call = op_follows_decoded_call,
	.find_fp_use = op_find_riscv_fp_use,
	.find_callee = op_find_decoded_callee,

	.decode = op_decode_riscv,
	.find_link_store = find_link_store,
	.alignment = { 2 },
	.longest_call = 4,
	.may_begin_pair = { may_begin_pair },
	.has_zero_register = true,
	.makes_room_first = true,
	.stub_registers = 1U << OP_RISCV_T1 | 1U << OP_RISCV_T3,
	.paddings = { paddings },
};
