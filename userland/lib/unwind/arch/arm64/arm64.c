// SPDX-License-Identifier: GPL-2.0
#include "unwind/arch/arm64/arm64.h"

/* stp x16, x30, [sp, #-16]! */
#define ARM64_PLT_PUSH 0xa9bf7bf0
#define ARM64_PLT_HEADER_WORDS 5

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

/* The PLT's header has no table, and leaves what it pushes for the lazy binder to pop. */
static bool rule_from_plt_header(const struct op_point *point, struct op_rule *rule)
{
	if (point->in_call)
		return false;
	for (size_t done = 0; done < ARM64_PLT_HEADER_WORDS; done++) {
		size_t available;
		const uint8_t *bytes = op_text_at(point, point->resume - 4 * done, &available);

		if (bytes && available >= 4 && op_word_at(bytes) == ARM64_PLT_PUSH) {
			*rule = op_entry_rule(point->machine);
			rule->cfa.offset = done ? 16 : 0;
			return true;
		}
	}
	return false;
}

static bool decode(const uint8_t *bytes, size_t available, uint64_t address, bool thumb,
		   struct op_instruction *instruction)
{
	if (thumb || available < 4)
		return false;
	op_decode_a64(op_word_at(bytes), address, instruction);
	return true;
}

static inline bool may_store_link(uint32_t word, bool thumb)
{
	(void)thumb;
	return op_bits(word, 5, 5) == 31 &&
	       (op_bits(word, 0, 5) == 30 || op_bits(word, 10, 5) == 30);
}

static uint64_t find_link_store(const struct op_point *point, uint64_t from, uint64_t floor,
				struct op_instruction *store)
{
	return op_scan_for_link_store(point, from, floor, store, may_store_link);
}

static const struct op_machine_ops ops = {
	.follows_call = op_follows_decoded_call,
	.find_fp_use = op_find_arm_fp_use,
	.rule_from_stub = rule_from_plt_header,
	.rule_from_code = op_rule_from_code,
	.rule_from_prologue = op_rule_from_prologue,
	.is_in_body = op_is_in_body,
	.decode = decode,
	.find_link_store = find_link_store,
};

const struct op_machine op_machine_arm64 = {
	.abi = OP_ABI_ARM64,
	.elf_machine = EM_AARCH64,
	.word = 8,
	.sp = 31,
	.lr = 30,
	.pc = OP_NO_REGISTER,
	.kept = { 29, 19 },
	.signs_returns = true,
	.record_floats = true,
	.signal_returns = signal_returns,
	.thread_exits = thread_exits,
	.ops = &ops,
};
