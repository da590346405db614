// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "arch/target.h"

static const struct op_target unlisted;

static const struct op_target *const targets[] = {
#define TARGET(name) &op_target_##name,
#define ISA(name)
#include "arch/list.def"
	&unlisted
};

const struct op_target *op_target_of(const Elf64_Ehdr *header)
{
	const struct op_target *const *row = targets;

	while (*row != &unlisted && (*row)->elf_machine != header->e_machine)
		row++;
	return *row;
}

const struct op_target *op_target_named(const char *uname_machine)
{
	const struct op_target *const *row = targets;

	while (*row != &unlisted && fnmatch((*row)->name_glob, uname_machine, 0))
		row++;
	return *row;
}

bool op_code_is_big_endian(const Elf64_Ehdr *header)
{
	const struct op_target *target = op_target_of(header);

	return header->e_ident[EI_DATA] == ELFDATA2MSB && target->has_big_endian_code &&
	       !(header->e_flags & target->little_endian_code_flag);
}
