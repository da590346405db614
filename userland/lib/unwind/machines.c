// SPDX-License-Identifier: GPL-2.0
#include "unwind/machines.h"

#include "unwind/arch/arm/arm.h"
#include "unwind/arch/arm64/arm64.h"
#include "unwind/arch/x86/x86.h"

static const struct op_machine *const machines[] = {
	[OP_ABI_ARM64] = &op_machine_arm64,
	[OP_ABI_ARM] = &op_machine_arm,
	[OP_ABI_X86_64] = &op_machine_x86_64,
	[OP_ABI_I386] = &op_machine_i386,
};

const struct op_machine *op_machine(enum op_abi abi)
{
	return abi < ARRAY_SIZE(machines) ? machines[abi] : NULL;
}

bool op_rule_in_helper(uint64_t offset, struct op_rule *rule)
{
	return op_rule_in_arm_helper(offset, rule);
}

const struct op_machine *op_machine_of_elf(Elf *elf)
{
	GElf_Ehdr header;

	if (!elf || !gelf_getehdr(elf, &header))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		if (machines[i] && machines[i]->elf_machine == header.e_machine)
			return machines[i];
	}
	return NULL;
}
