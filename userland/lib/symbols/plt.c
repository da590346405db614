// SPDX-License-Identifier: GPL-2.0
/*
 * Names for PLT stubs. Linkers differ in the stubs' size and order, so each one
 * is decoded to the GOT slot that it jumps through, whose relocation names it.
 */
#include <stdlib.h>
#include <string.h>

#include "symbols/internal.h"

struct slot {
	uint64_t address;
	const char *name;
};

struct slots {
	struct slot *items;
	size_t count;
};

bool op_is_plt_section(const char *name)
{
	return !strcmp(name, ".plt") || !strncmp(name, ".plt.", 5) || !strcmp(name, ".iplt");
}

/* A REL entry's addend is the word that it applies to. */
static bool read_relocation(const struct op_file *file, Elf_Data *data, int index, GElf_Rela *out)
{
	const uint8_t *slot_bytes;
	size_t available;
	GElf_Rel rel;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, out);
	if (!gelf_getrel(data, index, &rel))
		return false;
	*out = (GElf_Rela){ rel.r_offset, rel.r_info, 0 };
	slot_bytes = op_file_bytes_at(file, rel.r_offset, &available);
	if (slot_bytes && available >= 4)
		out->r_addend = op_u32_at(slot_bytes, op_file_is_big_endian(file));
	return true;
}

static void add_slots(struct slots *slots, const struct op_binary *binary, Elf_Scn *section,
		      const GElf_Shdr *header, unsigned int irelative)
{
	Elf_Scn *table = elf_getscn(binary->file.elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
	GElf_Shdr table_header = { 0 };
	GElf_Rela entry;

	gelf_getshdr(table, &table_header);
	for (int i = 0; data && read_relocation(&binary->file, data, i, &entry); i++) {
		const char *name = NULL;
		GElf_Sym symbol;

		if (GELF_R_TYPE(entry.r_info) == irelative) {
			/* The symbol of an indirect function is at its resolver. */
			const struct op_table_symbol *resolver =
				op_table_find(&binary->symbols, entry.r_addend);

			name = resolver ? resolver->symbol.name : NULL;
		} else if (GELF_R_SYM(entry.r_info) &&
			   gelf_getsym(symbols, GELF_R_SYM(entry.r_info), &symbol)) {
			name = elf_strptr(binary->file.elf, table_header.sh_link, symbol.st_name);
		}
		if (name && *name)
			*op_append(slots->items, slots->count) =
				(struct slot){ entry.r_offset, name };
	}
}

static int compare_slots(const void *left, const void *right)
{
	return op_compare(((const struct slot *)left)->address,
			  ((const struct slot *)right)->address);
}

static void add_stubs(struct op_symbol_table *stubs, const struct op_target *target,
		      struct op_stub code, const struct slots *slots)
{
	while (code.size) {
		struct slot key = { 0 };
		size_t length = target->decode_stub(&code, &key.address);
		const struct slot *slot = NULL;

		if (length && length <= code.size)
			slot = bsearch(&key, slots->items, slots->count, sizeof(key),
				       compare_slots);
		if (slot)
			*op_append(stubs->items, stubs->count) = (struct op_table_symbol){
				.symbol = { code.address, length, op_format("%s@plt", slot->name),
					    .plt = true },
				.owns_name = true,
			};
		length = ((slot ? length : 1) + target->stub_alignment - 1) &
			 -target->stub_alignment;
		if (length >= code.size)
			break;
		code.bytes += length;
		code.address += length;
		code.size -= length;
	}
}

static void load_stubs(struct op_binary *binary, const struct op_target *target)
{
	const struct op_file *file = &binary->file;
	struct slots slots = { 0 };
	struct op_stub code = { .big_endian = op_code_is_big_endian(&file->header) };
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;

	while ((section = op_next_section(file, section, &header, &name))) {
		if ((header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
		    header.sh_flags & SHF_ALLOC)
			add_slots(&slots, binary, section, &header, target->irelative);
	}
	if (!slots.count)
		return;
	qsort(slots.items, slots.count, sizeof(*slots.items), compare_slots);
	if (op_find_section(file, ".got.plt", &header) || op_find_section(file, ".got", &header))
		code.got = header.sh_addr;
	while ((section = op_next_section(file, section, &header, &name))) {
		if (header.sh_type != SHT_PROGBITS || !op_is_plt_section(name))
			continue;
		code.bytes = file->bytes + header.sh_offset;
		code.size = header.sh_size;
		code.address = header.sh_addr;
		add_stubs(&binary->stubs, target, code, &slots);
	}
	free(slots.items);
}

void op_load_stubs(struct op_binary *binary)
{
	const struct op_target *target = op_target_of(&binary->file.header);

	if (target->decode_stub)
		load_stubs(binary, target);
	op_table_finish(&binary->stubs);
}
