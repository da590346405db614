// SPDX-License-Identifier: GPL-2.0
#include "unwind/isas.h"

/* Nothing else names an instruction set, so a program holds only those that are listed here. */
static const struct op_isa *const isas[] = {
#define TARGET(name)
#define ISA(name) &op_isa_##name,
#include "arch/list.def"
	NULL
};

const struct op_isa *op_isa_of_abi(enum op_abi abi)
{
	const struct op_isa *const *row = isas;

	while (*row && (*row)->abi != abi)
		row++;
	return *row;
}

static bool reads(const struct op_isa *isa, const GElf_Ehdr *header)
{
	return isa->target == op_target_of(header) &&
	       isa->big_endian == op_code_is_big_endian(header) &&
	       (!isa->elf_class || isa->elf_class == header->e_ident[EI_CLASS]) &&
	       !(header->e_flags & isa->target->other_encoding_flags);
}

const struct op_isa *op_isa_of_elf(Elf *elf)
{
	const struct op_isa *const *row = isas;
	GElf_Ehdr header;

	if (!elf || !gelf_getehdr(elf, &header))
		return NULL;
	while (*row && !reads(*row, &header))
		row++;
	return *row;
}

bool op_rule_in_helper(uint64_t offset, struct op_rule *rule)
{
	const struct op_isa *const *row = isas;

	while (*row && !(*row)->rule_in_helper)
		row++;
	return *row && (*row)->rule_in_helper(offset, rule);
}
