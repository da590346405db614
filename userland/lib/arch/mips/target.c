// SPDX-License-Identifier: GPL-2.0
#include "arch/target.h"

const struct op_target op_target_mips = {
	.elf_machine = EM_MIPS,
	.has_mode_bit = true,
	.has_big_endian_code = true,
	.name_glob = "mips*",
	.usual_toolchain = "mips-linux-gnu",
	.objdump_name = "mips",
};
