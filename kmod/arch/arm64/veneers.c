// SPDX-License-Identifier: GPL-2.0
/* Recognises the veneers of arm64 modules. */
#include "arch/arch.h"

/* adrp x16, PAGE; add x16, x16, OFFSET; br x16 */
bool op_is_veneer(unsigned long address)
{
	__le32 code[3];

	return !copy_from_kernel_nofault(code, (void *)address, sizeof(code)) &&
	       (le32_to_cpu(code[0]) & 0x9f00001f) == 0x90000010 &&
	       (le32_to_cpu(code[1]) & 0xffc003ff) == 0x91000210 &&
	       le32_to_cpu(code[2]) == 0xd61f0200;
}
