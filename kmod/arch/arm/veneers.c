// SPDX-License-Identifier: GPL-2.0
/* Recognises the veneers of 32-bit ARM modules. */
#include "arch/arch.h"

#include <asm/opcodes.h>

/* A load of the pc from one cache line further on. */
bool op_is_veneer(unsigned long address)
{
	u32 code;

	if (copy_from_kernel_nofault(&code, (void *)address, sizeof(code)))
		return false;
#ifdef CONFIG_THUMB2_KERNEL
	return __mem_to_opcode_thumb32(code) == 0xf8dff000 + L1_CACHE_BYTES - 4;
#else
	return __mem_to_opcode_arm(code) == 0xe59ff000 + L1_CACHE_BYTES - 8;
#endif
}
