// SPDX-License-Identifier: GPL-2.0
#include "arch/target.h"

const struct op_target op_target_riscv = {
	.elf_machine = EM_RISCV,
	.name_glob = "riscv*",
	.usual_toolchain = "riscv64-linux-gnu",
	.objdump_name = "riscv",
};
