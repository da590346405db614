// SPDX-License-Identifier: GPL-2.0
/* Functions as unwind tables list them. */
#include <dwarf.h>

#include "bounds/internal.h"

/* The only encoding of an address that compilers use there, short of a large code model. */
#define RELATIVE (DW_EH_PE_pcrel | DW_EH_PE_sdata4)

static int32_t signed_word(Elf *elf, const uint8_t *bytes)
{
	return op_u32_at(bytes, elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB);
}

static const uint8_t *find_segment(struct op_binary *binary, uint32_t type, GElf_Phdr *segment)
{
	const uint8_t *bytes;
	size_t available;

	for (int i = 0; gelf_getphdr(op_binary_elf(binary), i, segment); i++) {
		if (segment->p_type != type)
			continue;
		bytes = op_binary_bytes(binary, segment->p_vaddr, &available);
		return bytes && segment->p_filesz <= available ? bytes : NULL;
	}
	return NULL;
}

/* A static program may have only the section, and an sstripped one only the segment. */
static uint64_t find_eh_frame(struct op_binary *binary)
{
	GElf_Phdr segment;
	const uint8_t *index = find_segment(binary, PT_GNU_EH_FRAME, &segment);

	if (index && segment.p_filesz >= 8 && index[1] == RELATIVE)
		return segment.p_vaddr + 4 + signed_word(op_binary_elf(binary), index + 4);
	return op_binary_section_address(binary, ".eh_frame");
}

/* "R" comes last among the letters that have data. */
static bool has_relative_addresses(const unsigned char *ident, Elf_Data *data, Dwarf_Off offset)
{
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	return !dwarf_next_cfi(ident, data, true, offset, &next, &entry) &&
	       dwarf_cfi_cie_p(&entry) && entry.cie.augmentation_data_size &&
	       entry.cie.augmentation_data[entry.cie.augmentation_data_size - 1] == RELATIVE;
}

void op_list_frames(struct op_binary *binary, struct op_extents *frames)
{
	Elf *elf = op_binary_elf(binary);
	const unsigned char *ident = (const void *)elf_getident(elf, NULL);
	uint64_t address = find_eh_frame(binary);
	Elf_Data data = { .d_type = ELF_T_BYTE };
	const uint8_t *bytes = address ? op_binary_bytes(binary, address, &data.d_size) : NULL;
	const struct op_isa *isa = op_isa_of_elf(elf);
	Dwarf_CFI_Entry entry;
	Dwarf_Off at = 0;

	/* An architecture's own table comes first: this one would not tell which code is compact. */
	if (!bytes || (isa && isa->rule_from_table))
		return;
	data.d_buf = (void *)bytes;
	/* An entry of length 0 ends the table. */
	while (at + 4 <= data.d_size && op_le32(bytes + at) &&
	       !dwarf_next_cfi(ident, &data, true, at, &at, &entry)) {
		const uint8_t *fields = entry.fde.start;
		uint64_t start;
		bool compact;

		if (dwarf_cfi_cie_p(&entry) || entry.fde.end - fields < 8 ||
		    signed_word(elf, fields + 4) <= 0 ||
		    !has_relative_addresses(ident, &data, entry.fde.CIE_pointer))
			continue;
		start = address + (fields - bytes) + signed_word(elf, fields);
		compact = isa && op_has_compact_set(isa) && start & 1;
		*op_append(frames->items, frames->count) =
			(struct op_symbol){ start - compact, signed_word(elf, fields + 4),
					    .compact = compact };
	}
}
