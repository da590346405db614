// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bounds/bounds.h"
#include "bounds/internal.h"

/* A sweep takes a byte of memory for each byte of code. */
#define MAX_SWEPT_BYTES (128 << 20)

struct swept {
	uint64_t address;
	uint64_t size;
	struct op_extents functions;
};

struct op_bounds {
	struct op_binary *binary;
	bool frames_listed;
	struct op_extents frames;
	struct swept *sections;
	size_t nr_sections;
};

struct op_bounds *op_bounds_new(struct op_binary *binary)
{
	struct op_bounds *bounds = op_calloc(1, sizeof(*bounds));

	bounds->binary = binary;
	return bounds;
}

static void free_extents(struct op_extents *extents)
{
	for (size_t i = 0; i < extents->count; i++)
		free((char *)extents->items[i].name);
	free(extents->items);
}

void op_bounds_free(struct op_bounds *bounds)
{
	if (!bounds)
		return;
	for (size_t i = 0; i < bounds->nr_sections; i++)
		free_extents(&bounds->sections[i].functions);
	free_extents(&bounds->frames);
	free(bounds->sections);
	free(bounds);
}

static int compare_extents(const void *left, const void *right)
{
	const struct op_symbol *a = left, *b = right;

	return op_compare(a->address, b->address) ?: op_compare(a->size, b->size);
}

static int compare_with_address(const void *key, const void *item)
{
	const struct op_symbol *extent = item;
	uint64_t address = *(const uint64_t *)key;

	return address < extent->address ? -1 : address - extent->address >= extent->size;
}

static struct op_symbol *find_extent(const struct op_extents *extents, uint64_t address)
{
	return extents->count ? bsearch(&address, extents->items, extents->count,
					sizeof(*extents->items), compare_with_address) :
				NULL;
}

/* The section of code that holds @address; or its segment, in a file with no sections. */
static bool find_code(Elf *elf, uint64_t address, struct swept *found)
{
	Elf_Scn *section = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		*found = (struct swept){ header.sh_addr, .size = header.sh_size };
		if (header.sh_flags & SHF_EXECINSTR && address - found->address < found->size)
			return true;
	}
	for (int i = 0; !elf_nextscn(elf, NULL) && gelf_getphdr(elf, i, &segment); i++) {
		*found = (struct swept){ segment.p_vaddr, .size = segment.p_filesz };
		if (segment.p_type == PT_LOAD && address - found->address < found->size)
			return true;
	}
	return false;
}

static void settle(const struct op_section *section, const struct op_symbol *function)
{
	uint64_t at = function->address - section->address;

	if (at >= section->size)
		return;
	for (uint64_t i = 0; i < function->size && at + i < section->size; i++)
		section->marks[at + i] |= OP_MARK_SETTLED;
	section->marks[at] |= OP_MARK_START | (function->compact ? OP_MARK_COMPACT : 0);
}

static void mark_what_is_known(const struct op_bounds *bounds, const struct op_section *section)
{
	const struct op_symbol *symbol;
	GElf_Ehdr header;

	for (size_t i = 0; i < bounds->frames.count; i++)
		settle(section, &bounds->frames.items[i]);
	for (size_t i = 0; (symbol = op_binary_nth_symbol(bounds->binary, i)); i++)
		settle(section, symbol);
	if (gelf_getehdr(op_binary_elf(bounds->binary), &header))
		op_mark(section, header.e_entry & ~(uint64_t)op_has_compact_set(section->isa),
			OP_MARK_START);
	if (section->isa->mark_starts)
		section->isa->mark_starts(section);
}

static void list_functions(const struct op_section *section, struct op_extents *functions)
{
	struct op_symbol *open = NULL;

	for (size_t at = 0; at < section->size; at++) {
		uint8_t marks = section->marks[at];

		if (marks & (OP_MARK_START | OP_MARK_SETTLED))
			open = NULL;
		if (!open && !(marks & OP_MARK_SETTLED)) {
			open = op_append(functions->items, functions->count);
			*open = (struct op_symbol){ section->address + at,
						    .compact = marks & OP_MARK_COMPACT };
		}
		if (open)
			open->size++;
	}
}

static void sweep(const struct op_bounds *bounds, struct swept *swept)
{
	struct op_section section = { op_isa_of_elf(op_binary_elf(bounds->binary)), bounds->binary,
				      .address = swept->address };

	section.bytes = op_binary_bytes(bounds->binary, swept->address, &section.size);
	if (!section.isa || !section.bytes || swept->size > section.size ||
	    swept->size > MAX_SWEPT_BYTES)
		return;
	section.size = swept->size;
	section.marks = op_calloc(section.size, 1);
	mark_what_is_known(bounds, &section);
	if (section.isa->decode)
		op_sweep(&section);
	list_functions(&section, &swept->functions);
	free(section.marks);
}

static struct op_symbol *find_by_sweep(struct op_bounds *bounds, uint64_t address)
{
	struct swept found;

	for (size_t i = 0; i < bounds->nr_sections; i++) {
		if (address - bounds->sections[i].address < bounds->sections[i].size)
			return find_extent(&bounds->sections[i].functions, address);
	}
	if (!find_code(op_binary_elf(bounds->binary), address, &found))
		return NULL;
	sweep(bounds, &found);
	*op_append(bounds->sections, bounds->nr_sections) = found;
	return find_extent(&found.functions, address);
}

const struct op_symbol *op_bounds_find(struct op_bounds *bounds, uint64_t address)
{
	uint32_t kind = op_binary_image(bounds->binary)->facts.kind;
	struct op_symbol *found;
	size_t available;

	if ((kind != OP_IMAGE_FILE && kind != OP_IMAGE_VDSO) ||
	    !op_binary_bytes(bounds->binary, address, &available))
		return NULL;
	if (!bounds->frames_listed) {
		bounds->frames_listed = true;
		op_list_frames(bounds->binary, &bounds->frames);
		if (bounds->frames.count)
			qsort(bounds->frames.items, bounds->frames.count, sizeof(*found),
			      compare_extents);
	}
	found = find_extent(&bounds->frames, address) ?: find_by_sweep(bounds, address);
	if (found && !found->name)
		found->name = op_format(OP_UNNAMED "+0x%" PRIx64, found->address);
	return found;
}
