// SPDX-License-Identifier: GPL-2.0
#include "arch/target.h"

#define ADRP_PAGE 4096
/* musl does not name it. */
#define RELOCATION_IRELATIVE 1032

static size_t decode_stub(const struct op_stub *stub, uint64_t *slot)
{
	const uint32_t bti_c = 0xd503245f, br_x17 = 0xd61f0220;
	size_t at = op_stub_word(stub, 0) == bti_c ? 4 : 0;
	uint32_t adrp = op_stub_word(stub, at), ldr = op_stub_word(stub, at + 4);
	int32_t pages;

	/* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return 0;
	pages = (int32_t)((adrp >> 5 & 0x7ffff) << 13 | (adrp >> 29 & 3) << 11) / 2048;
	*slot = ((stub->address + at) & ~0xfffULL) + pages * 4096LL + (ldr >> 10 & 0xfff) * 8;
	for (size_t end = at + 8; end <= at + 16; end += 4) {
		if (op_stub_word(stub, end) == br_x17)
			return end + 4;
	}
	return 0;
}

/*
 * On a Cortex-A53 with erratum 843419, the loader aligns a section so that no ADRP
 * in it can be in the last eight bytes of a page: an instruction keeps the lowest
 * clear bit of its offset above those three. See count_plts() in Linux's arch/arm64.
 */
static uint64_t erratum_alignment(uint32_t type, uint64_t offset)
{
	bool is_adrp = type == R_AARCH64_ADR_PREL_PG_HI21 || type == R_AARCH64_ADR_PREL_PG_HI21_NC;
	uint64_t last = offset | 7, alignment = (~last & (last + 1)) * 2;

	return is_adrp && alignment <= ADRP_PAGE ? alignment : 0;
}

const struct op_target op_target_arm64 = {
	.elf_machine = EM_AARCH64,
	.decode_stub = decode_stub,
	.stub_alignment = 4,
	.irelative = RELOCATION_IRELATIVE,
	.erratum_alignment = erratum_alignment,
	.objdump_reads_raw = true,
	.name_glob = "aarch64*",
	.usual_toolchain = "aarch64-linux-gnu",
	.objdump_name = "aarch64",
};
