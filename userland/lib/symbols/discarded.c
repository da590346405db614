// SPDX-License-Identifier: GPL-2.0
/*
 * A linker that discards a function leaves its rows in the line table, from address 0. libdw
 * sorts a unit's rows by address, which mixes them with those of live code at low addresses.
 * So before it reads a unit, each sequence that starts at 0 is moved to the top of memory.
 * The file's mapping is private.
 */
#include <dwarf.h>
#include <string.h>

#include "symbols/internal.h"

#define TOP_BYTE 0xf8

/* libdw has unpacked it by now. */
static Elf_Data *find_line_section(Elf *elf)
{
	const struct op_file file = { .elf = elf };
	GElf_Shdr header;
	Elf_Scn *section = op_find_section(&file, ".debug_line", &header) ?:
				   op_find_section(&file, ".zdebug_line", &header);

	return section ? elf_getdata(section, NULL) : NULL;
}

bool op_move_discarded_lines(Dwarf *dwarf, Dwarf_Die *unit)
{
	Elf *elf = dwarf_getelf(dwarf);
	Elf_Data *data = find_line_section(elf);
	size_t width = gelf_getclass(elf) == ELFCLASS64 ? 8 : 4;
	const uint8_t set_zero[3 + 8] = { 0, 1 + width, DW_LNE_set_address };
	bool big_endian = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB, moved = false;
	Dwarf_Attribute attribute;
	Dwarf_Word start, length;
	uint8_t *at, *end;

	if (!data || !data->d_buf || data->d_size < 4 ||
	    dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &start) ||
	    start > data->d_size - 4)
		return false;
	at = (uint8_t *)data->d_buf + start + 4;
	length = op_u32_at(at - 4, big_endian);
	if (length > data->d_size - 4 - start)
		return false;
	for (end = at + length; (at = memmem(at, end - at, set_zero, 3 + width)); moved = true) {
		at[big_endian ? 3 : 2 + width] = TOP_BYTE;
		at += 3 + width;
	}
	return moved;
}
