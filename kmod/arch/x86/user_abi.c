// SPDX-License-Identifier: GPL-2.0
/* The conventions of the programs that an x86-64 kernel runs. */
#include "arch/x86/user.h"

const struct op_user_abi op_abi_x86_64 = {
	.id = OP_ABI_X86_64,
	.word_size = 8,
	.sp_register = 7,
	.fp_register = 6,
	.pushes_return_address = true,
	.call_size = 2,
	.exit_call = 60,
	.exit_group_call = 231,
	.clone_call = 56,
};

const struct op_user_abi op_abi_i386 = {
	.id = OP_ABI_I386,
	.word_size = 4,
	.sp_register = 4,
	.fp_register = 5,
	.pushes_return_address = true,
	.call_size = 2,
	.exit_call = 1,
	.exit_group_call = 252,
	.clone_call = 120,
};
