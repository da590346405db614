// SPDX-License-Identifier: GPL-2.0
#include "arch/target.h"

/* In e_flags. The second is set for Release 6, and for MIPS64 from Release 2. */
#define FLAG_MICROMIPS 0x02000000
#define FLAG_LATER_ARCHITECTURE 0x80000000
/* In st_other. */
#define SYMBOL_MIPS16 0xf0

#define STUB_SIZE 16
/* The C libraries do not name it. */
#define RELOCATION_IRELATIVE 128

/* Only programs at a fixed address have a PLT: lui t7, HIGH; lw t9, LOW(t7); and a jump to t9. */
static size_t decode_stub(const struct op_stub *stub, uint64_t *slot)
{
	uint32_t high = op_stub_word(stub, 0), low = op_stub_word(stub, 4);

	if (high >> 16 != 0x3c0f || low >> 16 != 0x8df9)
		return 0;
	*slot = (uint32_t)((high << 16) + (int16_t)low);
	return STUB_SIZE;
}

const struct op_target op_target_mips = {
	.elf_machine = EM_MIPS,
	.has_mode_bit = true,
	.compact_symbol_bits = SYMBOL_MIPS16,
	.has_big_endian_code = true,
	.other_encoding_flags = FLAG_MICROMIPS | FLAG_LATER_ARCHITECTURE | EF_MIPS_ABI2,
	.has_poor_frame_pointers = true,
	.decode_stub = decode_stub,
	.stub_alignment = 4,
	.irelative = RELOCATION_IRELATIVE,
	.objdump_reads_raw = true,
	.objdump_compact_option = "--architecture=mips:16",
	.name_glob = "mips*",
	.usual_toolchain = "mips-linux-gnu",
	/* This includes all of MIPS32 before Release 6. */
	.objdump_name = "mips:isa64r2",
};
