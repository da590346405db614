// SPDX-License-Identifier: GPL-2.0
#include "arch/target.h"

/* The position of the indirect jump, past endbr, the move of an index and a bnd prefix. */
static size_t jump_position(const struct op_stub *stub)
{
	size_t at = (op_stub_word(stub, 0) | 1U << 24) == 0xfb1e0ff3 ? 4 : 0;

	if ((op_stub_word(stub, at) & 0xffff) == 0xbb41)
		at += 6;
	else if ((op_stub_word(stub, at) & 0xff) == 0xb9)
		at += 5;
	return at + ((op_stub_word(stub, at) & 0xff) == 0xf2);
}

/* A lazily bound stub goes on with a push and a jump. */
static size_t stub_length(const struct op_stub *stub, size_t end)
{
	return (op_stub_word(stub, end) & 0xff) == 0x68 ? end + 10 : end;
}

static size_t decode_x86_64(const struct op_stub *stub, uint64_t *slot)
{
	size_t at = jump_position(stub);

	*slot = stub->address + at + 6 + (int32_t)op_stub_word(stub, at + 2);
	return (op_stub_word(stub, at) & 0xffff) == 0x25ff ? stub_length(stub, at + 6) : 0;
}

/* A position-independent stub counts from %ebx, which holds the address of the GOT. */
static size_t decode_i386(const struct op_stub *stub, uint64_t *slot)
{
	size_t at = jump_position(stub);
	uint32_t opcode = op_stub_word(stub, at) & 0xffff;

	*slot = (uint32_t)(op_stub_word(stub, at + 2) + (opcode == 0xa3ff ? stub->got : 0));
	return opcode == 0x25ff || opcode == 0xa3ff ? stub_length(stub, at + 6) : 0;
}

const struct op_target op_target_x86_64 = {
	.elf_machine = EM_X86_64,
	.decode_stub = decode_x86_64,
	.stub_alignment = 8,
	.irelative = R_X86_64_IRELATIVE,
	.objdump_reads_raw = true,
	.name_glob = "x86_64*",
	.usual_toolchain = "x86_64-linux-gnu",
	.objdump_name = "i386:x86-64",
};

const struct op_target op_target_i386 = {
	.elf_machine = EM_386,
	.decode_stub = decode_i386,
	.stub_alignment = 8,
	.irelative = R_386_IRELATIVE,
	.objdump_reads_raw = true,
	.name_glob = "i?86*",
	.usual_toolchain = "i686-linux-gnu",
	.objdump_name = "i386",
};
