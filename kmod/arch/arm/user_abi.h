/* SPDX-License-Identifier: GPL-2.0 */
/* 32-bit ARM programs, which arm64 kernels run too. */
#ifndef OPROFILE_ARCH_ARM_USER_ABI_H
#define OPROFILE_ARCH_ARM_USER_ABI_H

#include "arch/arch.h"

extern const struct op_user_abi op_abi_a32, op_abi_thumb;

#endif
