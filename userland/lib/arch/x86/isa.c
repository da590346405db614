// SPDX-License-Identifier: GPL-2.0
/* x86-64 and i386. Their code nearly always has exact unwind tables, so there is no decoder. */
#include <string.h>

#include "arch/section.h"

#define CALL 0xe8
#define CALL_SIZE 5
#define PROLOGUE_BYTES 32
#define V8_BUILT_IN "Builtins_"

/* Each loads the number of sigreturn or rt_sigreturn, and enters the kernel. */
static const struct op_sequence signal_returns_64[] = {
	OP_SEQUENCE("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"),
	{ 0 },
};

static const struct op_sequence signal_returns_32[] = {
	OP_SEQUENCE("\x58\xb8\x77\x00\x00\x00\xcd\x80"),
	OP_SEQUENCE("\xb8\xad\x00\x00\x00\xcd\x80"),
	{ 0 },
};

/* glibc's __start_context: "mov %rbx,%rsp". */
static const struct op_sequence fiber_exits_64[] = {
	OP_SEQUENCE("\x48\x89\xdc"),
	OP_SEQUENCE("\xf3\x0f\x1e\xfa\x48\x89\xdc"),
	{ 0 },
};

/* In Go, %rbp is not the function's own before any of these has run. */
static const struct op_sequence go_without_record[] = {
	/* mov %rbp,N(%rsp) */
	OP_SEQUENCE("\x48\x89\x2c\x24"),
	OP_SEQUENCE("\x48\x89\x6c\x24"),
	OP_SEQUENCE("\x48\x89\xac\x24"),
	/* lea N(%rsp),%rbp; mov %rsp,%rbp */
	OP_SEQUENCE("\x48\x8d\x2c\x24"),
	OP_SEQUENCE("\x48\x8d\x6c\x24"),
	OP_SEQUENCE("\x48\x8d\xac\x24"),
	OP_SEQUENCE("\x48\x89\xe5"),
	/* add $N,%rsp; sub $-128,%rsp */
	OP_SEQUENCE("\x48\x83\xc4"),
	OP_SEQUENCE("\x48\x81\xc4"),
	OP_SEQUENCE("\x48\x83\xec\x80"),
	{ 0 },
};

static const struct op_sequence empty_functions[] = {
	OP_SEQUENCE("\xc3"),
	OP_SEQUENCE("\x90\xc3"),
	OP_SEQUENCE("\xf3\x0f\x1e\xfa\xc3"),
	OP_SEQUENCE("\xf3\x0f\x1e\xfa\x90\xc3"),
	{ 0 },
};

static bool is_call(const uint8_t *bytes, size_t size)
{
	unsigned int mode = bytes[1] >> 6, base = bytes[1] & 7;
	size_t expected = 2;

	if (bytes[0] == CALL)
		return size == CALL_SIZE;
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

static bool follows_call(const struct op_point *point)
{
	for (size_t size = 2; size <= 7; size++) {
		const uint8_t *bytes = op_bytes_before(point, size);

		if (bytes && is_call(bytes, size))
			return true;
	}
	return false;
}

/* Where "push %rbp; mov %rsp,%rbp" ends, if the function starts so; else 0. */
static size_t prologue_size(const struct op_point *point, const struct op_symbol *symbol)
{
	const char *move = point->isa->word == 8 ? "\x48\x89\xe5" : "\x89\xe5";
	size_t size, push = 0;
	const uint8_t *bytes = op_text_at(point, symbol->address, &size), *found;

	if (!bytes || size < 8)
		return 0;
	/* endbr64, endbr32 */
	if (!memcmp(bytes, "\xf3\x0f\x1e", 3))
		push = 4;
	found = memmem(bytes, size < PROLOGUE_BYTES ? size : PROLOGUE_BYTES, move, strlen(move));
	return bytes[push] == 0x55 && found ? found - bytes + strlen(move) : 0;
}

static void guess_rule(const struct op_point *point, struct op_rule *rule)
{
	const struct op_symbol *symbol = op_binary_symbol(point->binary, op_point_address(point));
	size_t available, prologue = symbol ? prologue_size(point, symbol) : 0;
	const uint8_t *next = op_text_at(point, point->resume, &available);

	if (!point->in_call && next && available >= 2) {
		bool returns = next[0] == 0xc3, in_plt = next[0] == 0xff && next[1] == 0x25;

		if (returns || in_plt || (symbol && symbol->address == point->resume)) {
			*rule = op_entry_rule(point->isa);
			return;
		}
		/* Any other jump may be a tail call, made after the record has gone. */
		if (next[0] == 0xe9 || next[0] == 0xeb || next[0] == 0xff)
			return;
	}
	/* V8's built-ins make their records late, but always before a call. */
	if ((prologue && point->resume >= symbol->address + prologue) ||
	    (symbol && point->in_call && !strncmp(symbol->name, V8_BUILT_IN, strlen(V8_BUILT_IN))))
		*rule = op_record_rule(point->isa, 0);
}

static enum op_fp_use find_fp_use(const struct op_point *point, struct op_rule *rule)
{
	const struct op_isa *isa = point->isa;
	struct op_rule record = op_record_rule(isa, 0), entry = op_entry_rule(isa);

	if (rule->cfa.where == OP_LOST)
		guess_rule(point, rule);
	if (op_same_place(rule->cfa, record.cfa) && op_same_place(rule->kept[0], record.kept[0]))
		return OP_FP_OWN_RECORD;
	/* A function that realigns its stack makes a record from a copy of the return address. */
	if (rule->cfa.where == OP_IN_MEMORY &&
	    op_same_place(rule->kept[0], (struct op_place){ OP_IN_MEMORY, isa->kept[0], 0 }))
		return OP_FP_OWN_RECORD;
	if (point->in_call || !op_same_place(rule->return_address, entry.return_address))
		return OP_FP_LACKING;

	if (op_same_place(rule->cfa, entry.cfa))
		return OP_FP_CALLERS;
	entry.cfa.offset += isa->word;
	return op_same_place(rule->cfa, entry.cfa) ? OP_FP_CALLERS_PUSHED : OP_FP_LACKING;
}

static enum op_fp_use find_go_fp_use(const struct op_point *point)
{
	return op_resumes_with(point, go_without_record) ? OP_FP_LACKING : OP_FP_OWN_RECORD;
}

static enum op_callee find_callee(const struct op_point *point, uint64_t address)
{
	struct op_point callee = *point;
	size_t available;
	const uint8_t *bytes = op_text_at(point, address, &available);

	if (!bytes || available < CALL_SIZE || bytes[0] != CALL)
		return OP_CALLEE_NONE;
	callee.resume = address + CALL_SIZE + (int32_t)op_le32(bytes + 1);
	if (!op_text_at(point, callee.resume, &available))
		return OP_CALLEE_NONE;
	return op_resumes_with(&callee, empty_functions) ? OP_CALLEE_EMPTY : OP_CALLEE_OTHER;
}

/* ret, int3 or a nop, of which the long ones end in 0; or a jump. */
static bool follows_end(const uint8_t *bytes, size_t at)
{
	return at >= CALL_SIZE && (memchr("\xc3\xcc\x90\x00", bytes[at - 1], 4) ||
				   bytes[at - 2] == 0xeb || bytes[at - 5] == 0xe9);
}

static bool is_prologue(const uint8_t *bytes)
{
	return !memcmp(bytes, "\x55\x48\x89\xe5", 4) || !memcmp(bytes, "\x55\x89\xe5", 3) ||
	       !memcmp(bytes, "\xf3\x0f\x1e", 3);
}

/* A function is what is called, or opens with a prologue, straight after another's end. */
static void mark_starts(const struct op_section *section)
{
	const uint8_t *bytes = section->bytes;

	for (size_t at = 0; at + CALL_SIZE <= section->size; at++) {
		/* Other bytes that look like a call seldom point into the section. */
		size_t target = at + CALL_SIZE + (int32_t)op_le32(bytes + at + 1);

		if (bytes[at] == CALL && target < section->size && target != at + CALL_SIZE &&
		    follows_end(bytes, target))
			section->marks[target] |= OP_MARK_START;
		if (!((section->address + at) % 16) && is_prologue(bytes + at) &&
		    follows_end(bytes, at))
			section->marks[at] |= OP_MARK_START;
	}
}

/* The second kept register is the one that glibc's lazy binder finds its frame by. */
const struct op_isa op_isa_x86_64 = {
	.target = &op_target_x86_64,
	.abi = OP_ABI_X86_64,
	.word = 8,
	.sp = 7,
	.lr = OP_NO_REGISTER,
	.dwarf_pc = 16,
	.kept = { 6, 3 },
	.has_bare_trampolines = true,
	.signal_returns = signal_returns_64,
	.fiber_exits = fiber_exits_64,
	.follows_call = follows_call,
	.find_fp_use = find_fp_use,
	.find_go_fp_use = find_go_fp_use,
	.find_callee = find_callee,
	.mark_starts = mark_starts,
};

const struct op_isa op_isa_i386 = {
	.target = &op_target_i386,
	.abi = OP_ABI_I386,
	.word = 4,
	.sp = 4,
	.lr = OP_NO_REGISTER,
	.dwarf_pc = 8,
	.kept = { 5, 3 },
	.signal_returns = signal_returns_32,
	.follows_call = follows_call,
	.find_fp_use = find_fp_use,
	.find_callee = find_callee,
	.mark_starts = mark_starts,
};
