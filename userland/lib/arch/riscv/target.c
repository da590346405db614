// SPDX-License-Identifier: GPL-2.0
#include "arch/target.h"

#define STUB_SIZE 16
/* Older C libraries do not name it. */
#define RELOCATION_IRELATIVE 58

/* auipc t3, HIGH; ld or lw t3, LOW(t3); jalr t1, t3; nop */
static size_t decode_stub(const struct op_stub *stub, uint64_t *slot)
{
	uint32_t high = op_stub_word(stub, 0), low = op_stub_word(stub, 4);

	if ((high & 0xfff) != 0xe17 || (low & 0xfefff) != 0xe2e03)
		return 0;
	*slot = stub->address + (int32_t)(high & 0xfffff000) + op_signed_bits(low, 20, 12);
	return STUB_SIZE;
}

const struct op_target op_target_riscv = {
	.elf_machine = EM_RISCV,
	.decode_stub = decode_stub,
	.stub_alignment = STUB_SIZE,
	.irelative = RELOCATION_IRELATIVE,
	.objdump_reads_raw = true,
	.name_glob = "riscv*",
	.usual_toolchain = "riscv64-linux-gnu",
	.objdump_name = "riscv",
};
