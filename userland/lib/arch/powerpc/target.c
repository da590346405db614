// SPDX-License-Identifier: GPL-2.0
#include "arch/target.h"

const struct op_target op_target_ppc = {
	.elf_machine = EM_PPC,
	.has_big_endian_code = true,
	.name_glob = "powerpc*",
	.usual_toolchain = "powerpc-linux-gnu",
	.objdump_name = "powerpc:common",
};

const struct op_target op_target_ppc64 = {
	.elf_machine = EM_PPC64,
	.has_big_endian_code = true,
	.descriptor_section = ".opd",
	.name_glob = "powerpc*",
	.usual_toolchain = "powerpc64le-linux-gnu",
	.objdump_name = "powerpc:common64",
};
