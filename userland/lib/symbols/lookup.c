// SPDX-License-Identifier: GPL-2.0
/* From an offset to an address, and from that to a symbol or to bytes. */
#include <stdlib.h>
#include <string.h>

#include "symbols/internal.h"

/*
 * strip and patchelf can move code within a file and keep its build ID, and a
 * debug file has no offsets at all. So where the recording says how the first code
 * segment lay, that wins, and the others count only if this copy lies the same way.
 */
static bool program_address(const struct op_binary *binary, uint64_t offset, uint64_t *address)
{
	const struct op_image_facts *facts = &binary->image.facts;
	bool offsets_hold = binary->file.has_code;
	bool first = facts->flags & OP_IMAGE_HAS_BASE;
	uint64_t mask = gelf_getclass(binary->file.elf) == ELFCLASS32 ? UINT32_MAX : UINT64_MAX;
	GElf_Phdr segment;

	for (size_t i = 0; op_next_segment(&binary->file, &i, PT_LOAD, &segment);) {
		uint64_t shift = segment.p_vaddr - segment.p_offset;

		if (!(segment.p_flags & PF_X))
			continue;
		if (first) {
			offsets_hold &= !((shift - facts->base) & mask);
			shift = facts->base;
		} else if (!offsets_hold) {
			break;
		}
		if (((offset + shift) & mask) - segment.p_vaddr < segment.p_memsz) {
			*address = (offset + shift) & mask;
			return true;
		}
		first = false;
	}
	return false;
}

/* What to add to an offset of the image's own symbols. */
static uint64_t saved_shift(const struct op_binary *binary)
{
	switch (binary->image.facts.kind) {
	case OP_IMAGE_KERNEL:
		return binary->file.elf ? binary->kernel_shift : binary->image.facts.base;
	case OP_IMAGE_ANON:
	case OP_IMAGE_HELPERS:
		return binary->image.facts.base;
	}
	return 0;
}

bool op_binary_address(struct op_binary *binary, uint64_t offset, uint64_t *address)
{
	bool has_file = op_binary_elf(binary);
	uint32_t kind = binary->image.facts.kind;

	*address = offset + saved_shift(binary);
	if (kind == OP_IMAGE_FILE || kind == OP_IMAGE_VDSO)
		return has_file && program_address(binary, offset, address);
	return true;
}

static const struct op_symbol *saved_symbol(struct op_binary *binary, uint64_t address)
{
	const struct op_image *image = &binary->image;
	uint64_t shift = saved_shift(binary);
	const struct op_saved_symbol *found = op_image_find_symbol(image, address - shift);
	struct op_symbol *symbol;

	if (!found)
		return NULL;
	if (!binary->saved)
		binary->saved = op_calloc(image->nr_symbols, sizeof(*binary->saved));
	symbol = &binary->saved[found - image->symbols];
	*symbol = (struct op_symbol){ .address = found->offset + shift,
				      .size = found->size,
				      .name = found->name };
	return symbol;
}

/* This is asked of every address that has no symbol, and going through the sections is slow. */
static bool may_be_stub(struct op_binary *binary, uint64_t address)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;

	if (!binary->stubs_end) {
		binary->stubs_start = UINT64_MAX;
		binary->stubs_end = 1;
		while ((section = op_next_section(&binary->file, section, &header, &name))) {
			if (!op_is_plt_section(name))
				continue;
			if (header.sh_addr < binary->stubs_start)
				binary->stubs_start = header.sh_addr;
			if (header.sh_addr + header.sh_size > binary->stubs_end)
				binary->stubs_end = header.sh_addr + header.sh_size;
		}
	}
	return address >= binary->stubs_start && address < binary->stubs_end;
}

static void need_symbols(struct op_binary *binary)
{
	if (!binary->symbols_loaded)
		op_load_symbols(binary);
	binary->symbols_loaded = true;
}

const struct op_symbol *op_binary_nth_symbol(struct op_binary *binary, size_t nth)
{
	need_symbols(binary);
	return nth < binary->symbols.count ? &binary->symbols.items[nth].symbol : NULL;
}

const struct op_symbol *op_binary_symbol(struct op_binary *binary, uint64_t address)
{
	bool is_module = binary->image.facts.kind == OP_IMAGE_MODULE;
	const struct op_symbol *saved;
	struct op_table_symbol *entry;

	if (!op_binary_elf(binary) || (is_module && !op_module_section_at(binary, address)))
		return saved_symbol(binary, address);
	need_symbols(binary);
	entry = op_table_find(&binary->symbols, address);
	if (!entry && !is_module && !binary->stubs_loaded && may_be_stub(binary, address)) {
		binary->stubs_loaded = true;
		op_load_stubs(binary);
	}
	if (!entry)
		entry = op_table_find(&binary->stubs, address);
	if (!entry)
		return NULL;
	/* The file knows sizes better, but the kernel's alias reads the same with no file. */
	saved = saved_symbol(binary, address);
	if (saved && saved->address == entry->symbol.address && !entry->owns_name)
		entry->symbol.name = saved->name;
	return &entry->symbol;
}

const uint8_t *op_binary_bytes(struct op_binary *binary, uint64_t address, size_t *available)
{
	const struct op_module_section *section;

	if (!op_binary_elf(binary) || !binary->file.has_code)
		return NULL;
	if (binary->image.facts.kind != OP_IMAGE_MODULE)
		return op_file_bytes_at(&binary->file, address, available);
	section = op_module_section_at(binary, address);
	if (!section || section->file_offset + section->size > binary->file.size)
		return NULL;
	*available = section->start + section->size - address;
	return binary->file.bytes + section->file_offset + (address - section->start);
}

uint64_t op_binary_section_address(struct op_binary *binary, const char *name)
{
	GElf_Shdr header;

	return op_binary_elf(binary) && op_find_section(&binary->file, name, &header) ?
		       header.sh_addr :
		       0;
}

const char *op_binary_section(struct op_binary *binary, uint64_t address, uint64_t *start)
{
	const struct op_module_section *section =
		op_binary_elf(binary) ? op_module_section_at(binary, address) : NULL;

	if (!section)
		return NULL;
	*start = section->start;
	return section->name;
}

void op_binary_free(struct op_binary *binary)
{
	if (!binary)
		return;
	op_debug_index_free(binary->debug_index);
	op_table_free(&binary->symbols);
	op_table_free(&binary->stubs);
	op_table_free(&binary->methods);
	dwfl_end(binary->dwfl);
	dwarf_end(binary->shared_dwarf);
	op_file_close(&binary->shared_debug);
	op_file_close(&binary->debug);
	op_file_close(&binary->file);
	free(binary->go);
	free(binary->sections);
	free(binary->saved);
	free(binary->problem);
	free(binary->image.name);
	free(binary);
}
