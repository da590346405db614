// SPDX-License-Identifier: GPL-2.0
#include "arch/target.h"

static uint32_t immediate(uint32_t instruction)
{
	return op_rotate_right(instruction & 0xff, 2 * op_bits(instruction, 8, 4));
}

static size_t decode_stub(const struct op_stub *stub, uint64_t *slot)
{
	/* Thumb callers enter four bytes early, at "bx pc". */
	size_t at =
		(op_stub_word(stub, 0) >> (stub->big_endian ? 16 : 0) & 0xffff) == 0x4778 ? 4 : 0;
	uint32_t pc = stub->address + at + 8, target;

	/* ldr ip, [pc, #4]; add ip, ip, pc; ldr pc, [ip]; .word */
	if (op_stub_word(stub, at) == 0xe59fc004 && op_stub_word(stub, at + 4) == 0xe08cc00f) {
		*slot = (uint32_t)(pc + 4 + op_stub_word(stub, at + 12));
		return at + 16;
	}
	/* add ip, pc, #A; add ip, ip, #B ...; ldr pc, [ip, #C]! */
	if (op_stub_word(stub, at) >> 12 != 0xe28fc)
		return 0;
	target = pc + immediate(op_stub_word(stub, at));
	for (at += 4; op_stub_word(stub, at) >> 12 == 0xe28cc; at += 4)
		target += immediate(op_stub_word(stub, at));
	*slot = (uint32_t)(target + (op_stub_word(stub, at) & 0xfff));
	return op_stub_word(stub, at) >> 12 == 0xe5bcf ? at + 4 : 0;
}

const struct op_target op_target_arm = {
	.elf_machine = EM_ARM,
	.has_mode_bit = true,
	/* Only in the old BE32 format. */
	.has_big_endian_code = true,
	.little_endian_code_flag = EF_ARM_BE8,
	/* There are two frame pointers and four kinds of record, and gcc's Thumb code has none. */
	.has_poor_frame_pointers = true,
	.decode_stub = decode_stub,
	.stub_alignment = 4,
	.irelative = R_ARM_IRELATIVE,
	.objdump_reads_raw = true,
	.objdump_compact_option = "-Mforce-thumb",
	.name_glob = "arm*",
	.usual_toolchain = "arm-linux-gnueabihf",
	.objdump_name = "arm",
};
