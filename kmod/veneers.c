// SPDX-License-Identifier: GPL-2.0
/*
 * On Arm, a module that is far from the kernel calls it through veneers, which the
 * loader writes after its code. kallsyms takes them for more of the last function.
 */
#include <linux/uaccess.h>

#include "core.h"

#if defined(CONFIG_ARM64)

/* adrp x16, PAGE; add x16, x16, OFFSET; br x16 */
static bool is_veneer(unsigned long address)
{
	__le32 code[3];

	return !copy_from_kernel_nofault(code, (void *)address, sizeof(code)) &&
	       (le32_to_cpu(code[0]) & 0x9f00001f) == 0x90000010 &&
	       (le32_to_cpu(code[1]) & 0xffc003ff) == 0x91000210 &&
	       le32_to_cpu(code[2]) == 0xd61f0200;
}

#elif defined(CONFIG_ARM_MODULE_PLTS)

#include <asm/opcodes.h>

/* A load of the pc from one cache line further on. */
static bool is_veneer(unsigned long address)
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

#else

static bool is_veneer(unsigned long address)
{
	return false;
}

#endif

bool op_split_at_veneers(struct op_span *span, unsigned long address)
{
	unsigned long end = span->start + span->size, first = ALIGN(span->start + 1, 4);

	while (first < end && !is_veneer(first))
		first += 4;
	if (first >= end)
		return false;
	if (address < first)
		span->size = first - span->start;
	else
		*span = (struct op_span){ first, end - first };
	return address >= first;
}
