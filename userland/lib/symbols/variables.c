// SPDX-License-Identifier: GPL-2.0
/* Names static data. Few addresses are ever asked for, so no table is built. */
#include "symbols/internal.h"

bool op_binary_variable(struct op_binary *binary, uint64_t offset, struct op_symbol *variable,
			uint64_t *within)
{
	const struct op_image_facts *facts = &binary->image.facts;
	uint64_t address = facts->base + offset;
	int count;

	if (facts->kind != OP_IMAGE_FILE || !(facts->flags & OP_IMAGE_HAS_BASE) ||
	    !op_binary_module(binary))
		return false;
	if (gelf_getclass(binary->file.elf) == ELFCLASS32)
		address &= UINT32_MAX;
	count = dwfl_module_getsymtab(binary->module);
	for (int i = 1; i < count; i++) {
		GElf_Addr ignored;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(binary->module, i, &symbol, &ignored,
							   NULL, NULL, NULL);

		if (!name || !*name || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT ||
		    symbol.st_shndx == SHN_UNDEF || address - symbol.st_value >= symbol.st_size)
			continue;
		*variable = (struct op_symbol){ symbol.st_value, symbol.st_size, .name = name };
		*within = address - symbol.st_value;
		return true;
	}
	return false;
}
