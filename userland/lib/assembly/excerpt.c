// SPDX-License-Identifier: GPL-2.0
#include "assembly/excerpt.h"

#include <unistd.h>

#include "arch/target.h"

/* Every section has this one name, at offset 1. */
static const char names[] = "\0.text";

static Elf_Scn *add_section(Elf *elf, GElf_Shdr header, const void *bytes, size_t size)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);

	if (!data || !gelf_update_shdr(section, &header))
		return NULL;
	*data = (Elf_Data){ (void *)bytes, ELF_T_BYTE, EV_CURRENT, size, .d_align = 1 };
	return section;
}

static bool add_routine(Elf *elf, struct op_binary *binary, const struct op_symbol *symbol)
{
	const GElf_Shdr header = { .sh_name = 1,
				   .sh_type = SHT_PROGBITS,
				   .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
				   .sh_addr = symbol->address };
	size_t available, wanted = symbol->size + OP_MAX_INSTRUCTION;
	const uint8_t *bytes = op_binary_bytes(binary, symbol->address, &available);

	return add_section(elf, header, bytes, wanted < available ? wanted : available);
}

/* It is for no machine, so that objdump makes no guess from what the original lacks. */
static bool write_excerpt(Elf *elf, struct op_binary *binary, const struct op_routine *routines,
			  size_t count)
{
	GElf_Ehdr original, header = { .e_type = ET_EXEC, .e_version = EV_CURRENT };
	Elf_Scn *strings;

	if (!gelf_getehdr(op_binary_elf(binary), &original) ||
	    !gelf_newehdr(elf, original.e_ident[EI_CLASS]))
		return false;
	for (size_t i = 0; i < count; i++) {
		if (!add_routine(elf, binary, &routines[i].symbol))
			return false;
	}
	strings = add_section(elf, (GElf_Shdr){ .sh_type = SHT_STRTAB }, names, sizeof(names));
	header.e_ident[EI_DATA] = op_code_is_big_endian(&original) ? ELFDATA2MSB : ELFDATA2LSB;
	header.e_shstrndx = elf_ndxscn(strings);
	return strings && gelf_update_ehdr(elf, &header) && elf_update(elf, ELF_C_WRITE) > 0;
}

int op_open_excerpt(struct op_binary *binary, const struct op_routine *routines, size_t count,
		    struct op_error *error)
{
	int fd = op_open_copy("", 0, error);
	Elf *elf;

	if (fd < 0)
		return -1;
	elf = elf_begin(fd, ELF_C_WRITE, NULL);
	if (!elf || !write_excerpt(elf, binary, routines, count)) {
		close(fd);
		fd = op_fail(error, "cannot make a temporary file: %s", elf_errmsg(-1));
	}
	elf_end(elf);
	return fd;
}
