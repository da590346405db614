// SPDX-License-Identifier: GPL-2.0
/* The conventions of 64-bit RISC-V programs. */
#include "arch/riscv/user.h"

const struct op_user_abi op_abi_riscv64 = {
	.id = OP_ABI_RISCV64,
	.word_size = 8,
	.sp_register = 2,
	.fp_register = 8,
	.code_misalignment = 1,
	.call_size = 4,
	.exit_call = 93,
	.exit_group_call = 94,
	.clone_call = 220,
};
