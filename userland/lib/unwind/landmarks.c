// SPDX-License-Identifier: GPL-2.0
/* Instruction sequences that show where a stack may, or must, stop. */
#include <string.h>

#include "unwind/instruction.h"

#define A32_MOV_LR_PC 0xe1a0e00f
/* stp x16, x30, [sp, #-16]! */
#define ARM64_PLT_PUSH 0xa9bf7bf0
#define ARM64_PLT_HEADER_WORDS 5
#define BODY_LOOKAHEAD 32
#define LITERAL_REACH 1024
#define MAX_SIGNAL_RETURN 9
#define MAX_START_CODE 96
#define THUMB_SAMPLE_WORDS 16

struct sequence {
	enum op_abi abi;
	const char *bytes;
	size_t size;
};

#define SEQUENCE(abi, bytes)                  \
	{                                     \
		abi, bytes, sizeof(bytes) - 1 \
	}

/* Each loads the number of sigreturn or rt_sigreturn, and enters the kernel. */
static const struct sequence signal_returns[] = {
	SEQUENCE(OP_ABI_ARM64, "\x68\x11\x80\xd2\x01\x00\x00\xd4"),
	SEQUENCE(OP_ABI_ARM, "\x77\x70\xa0\xe3\x00\x00\x00\xef"),
	SEQUENCE(OP_ABI_ARM, "\xad\x70\xa0\xe3\x00\x00\x00\xef"),
	SEQUENCE(OP_ABI_ARM, "\x4f\xf0\x77\x07\x00\xdf"),
	SEQUENCE(OP_ABI_ARM, "\x4f\xf0\xad\x07\x00\xdf"),
	SEQUENCE(OP_ABI_X86_64, "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"),
	SEQUENCE(OP_ABI_I386, "\x58\xb8\x77\x00\x00\x00\xcd\x80"),
	SEQUENCE(OP_ABI_I386, "\xb8\xad\x00\x00\x00\xcd\x80"),
};

/* The exit system call, which clone() makes when a thread's function returns. */
static const struct sequence thread_exits[] = {
	SEQUENCE(OP_ABI_ARM64, "\xa8\x0b\x80\xd2\x01\x00\x00\xd4"),
	SEQUENCE(OP_ABI_ARM, "\x01\x70\xa0\xe3\x00\x00\x00\xef"),
	SEQUENCE(OP_ABI_ARM, "\x4f\xf0\x01\x07\x00\xdf"),
	SEQUENCE(OP_ABI_ARM, "\x01\x27\x00\xdf"),
};

/* What aligns a pool of constants after Thumb code. */
static const struct sequence paddings[] = {
	SEQUENCE(OP_ABI_ARM, "\x00\xbf"),
	SEQUENCE(OP_ABI_ARM, "\xc0\x46"),
	SEQUENCE(OP_ABI_ARM, "\x00\x00"),
};

static bool resumes_with(const struct op_point *point, const struct sequence *sequences,
			 size_t count)
{
	size_t available;
	const uint8_t *bytes = op_text_at(point, point->resume, &available);

	for (const struct sequence *s = sequences; bytes && s < sequences + count; s++) {
		if (s->abi == point->machine->abi && available >= s->size &&
		    !memcmp(bytes, s->bytes, s->size))
			return true;
	}
	return false;
}

static const uint8_t *bytes_before(const struct op_point *point, size_t count)
{
	size_t available;
	const uint8_t *bytes = op_text_at(point, point->resume - count, &available);

	return bytes && available >= count ? bytes : NULL;
}

static bool is_x86_call(const uint8_t *bytes, size_t size)
{
	unsigned int mode = bytes[1] >> 6, base = bytes[1] & 7;
	size_t expected = 2;

	if (bytes[0] == 0xe8)
		return size == 5;
	if (bytes[0] != 0xff || op_bits(bytes[1], 3, 3) != 2)
		return false;
	if (mode != 3 && base == 4) {
		if (size < ++expected)
			return false;
		base = bytes[2] & 7;
	}
	if (mode == 1)
		expected += 1;
	else if (mode == 2 || (mode == 0 && base == 5))
		expected += 4;
	return size == expected;
}

bool op_follows_call(const struct op_point *point)
{
	struct op_instruction call;
	const uint8_t *bytes;

	if (point->machine->lr == OP_NO_REGISTER) {
		for (size_t size = 2; size <= 7; size++) {
			bytes = bytes_before(point, size);
			if (bytes && is_x86_call(bytes, size))
				return true;
		}
		return false;
	}

	if (point->resume % (point->thumb ? 2 : 4))
		return false;
	for (size_t size = point->thumb ? 2 : 4; size <= 4; size += 2) {
		if (op_decode(point, point->resume - size, point->thumb, &call) &&
		    call.action == OP_CALLS && call.size == size)
			return true;
	}
	bytes = bytes_before(point, 8);
	return point->machine->abi == OP_ABI_ARM && bytes && op_word_at(bytes) == A32_MOV_LR_PC;
}

bool op_is_in_body(const struct op_point *point)
{
	uint8_t sp = point->machine->sp;
	struct op_instruction next;
	uint64_t address = point->resume;

	for (int i = 0; i < BODY_LOOKAHEAD; i++, address += next.size) {
		if (!op_decode(point, address, point->thumb, &next))
			return false;
		if (next.action == OP_CALLS || (next.action == OP_BRANCHES && next.conditional))
			return true;
		if (next.action > OP_STORES || op_stack_step(&next, sp) ||
		    op_position_of(&next, point->machine->lr) >= 0 ||
		    (next.action == OP_ADDS && next.registers[0] == sp))
			return false;
	}
	return true;
}

/* Where the instruction at @bytes loads a constant from, counted from its aligned pc; or -1. */
static int32_t literal_offset(const uint8_t *bytes, bool thumb)
{
	uint32_t word = op_word_at(bytes);

	if (!thumb)
		return (word & 0x0fff0000) == 0x059f0000 ? (int32_t)(word & 0xfff) : -1;
	if ((word & 0xf800) == 0x4800)
		return 4 * (word & 0xff);
	return (word & 0xffff) == 0xf8df ? (int32_t)op_bits(word, 16, 12) : -1;
}

bool op_is_literal_pool(const struct op_point *point)
{
	unsigned int step = point->thumb ? 2 : 4;
	size_t reach = point->resume < LITERAL_REACH ? point->resume & ~3U : LITERAL_REACH;
	uint64_t pool = (point->resume + 3) & ~3ULL;
	const uint8_t *bytes;

	if (point->machine->abi != OP_ABI_ARM ||
	    (pool != point->resume && !resumes_with(point, paddings, ARRAY_SIZE(paddings))))
		return false;
	while (!(bytes = bytes_before(point, reach)) && reach)
		reach = reach / 8 * 4;
	for (size_t at = 0; bytes && at + 4 <= reach; at += step) {
		int32_t offset = literal_offset(bytes + at, point->thumb);

		if (offset >= 0 &&
		    ((point->resume - reach + at + 2 * step) & ~3ULL) + offset == pool)
			return true;
	}
	return false;
}

bool op_is_signal_return(const struct op_point *point)
{
	return resumes_with(point, signal_returns, ARRAY_SIZE(signal_returns));
}

bool op_is_inside_signal_return(const struct op_point *point)
{
	struct op_point start = *point;

	while (!point->in_call && point->resume - --start.resume <= MAX_SIGNAL_RETURN) {
		if (op_is_signal_return(&start))
			return true;
	}
	return false;
}

bool op_rule_from_plt_header(const struct op_point *point, struct op_rule *rule)
{
	if (point->machine->abi != OP_ABI_ARM64 || point->in_call)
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

bool op_is_start_code(const struct op_point *point)
{
	uint64_t address = op_point_address(point), entry;
	const struct op_symbol *symbol;
	GElf_Ehdr header;

	if (point->in_call && resumes_with(point, thread_exits, ARRAY_SIZE(thread_exits)))
		return true;
	if (!gelf_getehdr(op_binary_elf(point->binary), &header))
		return false;
	entry = point->machine->abi == OP_ABI_ARM ? header.e_entry & ~1ULL : header.e_entry;
	if (!entry || address - entry >= MAX_START_CODE)
		return false;
	symbol = op_binary_symbol(point->binary, address);
	return !symbol || strstr(symbol->name, "_start");
}

/* Sessions keep no Thumb bit. Nearly every A32 instruction has the condition "always". */
bool op_looks_like_thumb(const struct op_point *point)
{
	const struct op_symbol *symbol = op_binary_symbol(point->binary, op_point_address(point));
	size_t available, nr_words = 0, nr_always = 0;
	const uint8_t *bytes;

	if (point->resume % 4)
		return true;
	if (symbol)
		return symbol->thumb;
	bytes = op_text_at(point, point->resume - 2 * THUMB_SAMPLE_WORDS, &available);
	for (; bytes && nr_words < THUMB_SAMPLE_WORDS && 4 * nr_words + 4 <= available; nr_words++)
		nr_always += bytes[4 * nr_words + 3] >> 4 == 0xe;
	return 2 * nr_always < nr_words;
}
