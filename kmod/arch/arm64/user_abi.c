// SPDX-License-Identifier: GPL-2.0
/* The conventions of 64-bit Arm programs. */
#include "arch/arm64/user.h"

const struct op_user_abi op_abi_a64 = {
	.id = OP_ABI_ARM64,
	.word_size = 8,
	.sp_register = 31,
	.fp_register = 29,
	.code_misalignment = 3,
	/* Go saves the frame pointer in the word below its stack pointer. */
	.record_depth = 8,
	.record_is_lowest = true,
	.call_size = 4,
	.exit_call = 93,
	.exit_group_call = 94,
	.clone_call = 220,
};
