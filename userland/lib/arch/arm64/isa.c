// SPDX-License-Identifier: GPL-2.0
#include "arch/arm/arm.h"
#include "arch/arm64/arm64.h"

/* stp x16, x30, [sp, #-16]! */
#define ARM64_PLT_PUSH 0xa9bf7bf0
#define ARM64_PLT_HEADER_WORDS 5

#define RET 0xd65f03c0
/* Such as nop and bti. */
#define HINT 0xd503201f
#define HINT_NUMBER 0xfe0
#define MAX_HINTS 3
#define ADD_IMMEDIATE 0x3ffc00

/* Go's record lies just below its stack pointer. */
#define GO_SAVE_FP 0xf81f83fd /* stur x29, [sp, #-8] */
#define GO_POINT_FP 0xd10023fd /* sub x29, sp, #8 */
#define GO_RESTORE_FP 0xf85f83fd /* ldur x29, [sp, #-8] */
#define GO_RESTORE_BOTH 0xa97ffbfd /* ldp x29, x30, [sp, #-8] */
#define GO_POINT_FP_BACK 0x910003fd /* add x29, sp, #N */

/* Each loads the number of sigreturn or rt_sigreturn, and enters the kernel. */
static const struct op_sequence signal_returns[] = {
	OP_SEQUENCE("\x68\x11\x80\xd2\x01\x00\x00\xd4"),
	{ 0 },
};

/* The exit system call, which clone() makes when a thread's function returns. */
static const struct op_sequence thread_exits[] = {
	OP_SEQUENCE("\xa8\x0b\x80\xd2\x01\x00\x00\xd4"),
	{ 0 },
};

/* glibc's __startcontext: nop or bti, then "mov x0, x19". */
static const struct op_sequence fiber_exits[] = {
	OP_SEQUENCE("\x1f\x20\x03\xd5\xe0\x03\x13\xaa"),
	OP_SEQUENCE("\x5f\x24\x03\xd5\xe0\x03\x13\xaa"),
	{ 0 },
};

/* nop, and zeros. */
static const struct op_sequence paddings[] = {
	OP_SEQUENCE("\x1f\x20\x03\xd5"),
	OP_SEQUENCE("\x00\x00\x00\x00"),
	{ 0 },
};

/* 0 where there is no code. */
static uint32_t instruction_at(const struct op_point *point, uint64_t address)
{
	size_t available;
	const uint8_t *bytes = op_text_at(point, address, &available);

	return bytes && available >= 4 ? op_le32(bytes) : 0;
}

/* The PLT's header has no table, and leaves what it pushes for the lazy binder to pop. */
static bool rule_from_plt_header(const struct op_point *point, struct op_rule *rule)
{
	if (point->in_call)
		return false;
	for (size_t done = 0; done < ARM64_PLT_HEADER_WORDS; done++) {
		if (instruction_at(point, point->resume - 4 * done) == ARM64_PLT_PUSH) {
			*rule = op_entry_rule(point->isa);
			rule->cfa.offset = done ? 16 : 0;
			return true;
		}
	}
	return false;
}

static enum op_fp_use find_go_fp_use(const struct op_point *point)
{
	uint32_t last = instruction_at(point, point->resume - 4);
	uint32_t next = instruction_at(point, point->resume);

	if (next == GO_SAVE_FP || next == GO_POINT_FP || last == GO_RESTORE_BOTH ||
	    (last & ~ADD_IMMEDIATE) == GO_POINT_FP_BACK)
		return OP_FP_CALLERS;
	return last == GO_RESTORE_FP ? OP_FP_LACKING : OP_FP_OWN_RECORD;
}

static enum op_callee find_callee(const struct op_point *point, uint64_t address)
{
	struct op_instruction call;

	if (address % 4 || !op_decode(point, address, false, &call) || call.action != OP_CALLS)
		return OP_CALLEE_NONE;
	for (int i = 0; call.target && i < MAX_HINTS; i++, call.target += 4) {
		if ((instruction_at(point, call.target) & ~HINT_NUMBER) != HINT)
			break;
	}
	return call.target && instruction_at(point, call.target) == RET ? OP_CALLEE_EMPTY :
									  OP_CALLEE_OTHER;
}

static inline bool may_store_link(const uint8_t *bytes, bool compact)
{
	uint32_t word = op_le32(bytes);

	(void)compact;
	return op_bits(word, 5, 5) == 31 &&
	       (op_bits(word, 0, 5) == 30 || op_bits(word, 10, 5) == 30);
}

static uint64_t find_link_store(const struct op_point *point, uint64_t from, uint64_t floor,
				struct op_instruction *store)
{
	return op_scan_for_link_store(point, from, floor, store, may_store_link);
}

const struct op_isa op_isa_arm64 = {
	.target = &op_target_arm64,
	.abi = OP_ABI_ARM64,
	.word = 8,
	.sp = 31,
	.lr = 30,
	.kept = { 29, 19 },
	.signs_returns = true,
	.record_floats = true,
	.go_has_stale_records = true,
	.signal_returns = signal_returns,
	.thread_exits = thread_exits,
	.fiber_exits = fiber_exits,
	.follows_call = op_follows_decoded_call,
	.find_fp_use = op_find_arm_fp_use,
	.rule_from_stub = rule_from_plt_header,
	.find_go_fp_use = find_go_fp_use,
	.find_callee = find_callee,

	.decode = op_decode_arm64,
	.find_link_store = find_link_store,
	.alignment = { 4 },
	.longest_call = 4,
	.stub_registers = 1U << 16 | 1U << 17,
	.paddings = { paddings },
};
