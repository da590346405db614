// SPDX-License-Identifier: GPL-2.0
/*
 * Where the kernel put a module's code. Its layout_sections() packs executable
 * sections in file order into two regions, one of which it frees after init.
 * A section gets an address only if the recording shows where it was, or if every
 * layout that fits the recording gives it the same one.
 */
#include <stdlib.h>
#include <string.h>

#include "symbols/internal.h"

#define UNKNOWN UINT64_MAX

struct layout {
	const struct op_image *image;
	const struct op_file *file;
	const struct op_target *target;
	size_t nr_sections;
	/* By section number: the starts that the recording shows. */
	uint64_t *recorded;
};

struct region {
	uint64_t end;
	/* Set after a section whose size the loader chose: the end is then a lower bound. */
	bool uncertain;
};

struct function {
	const char *name;
	size_t section;
	uint64_t value;
};

static bool can_be_unloaded(const struct layout *layout)
{
	static const char flag[] = " mod_unload ";
	const struct op_file *file = layout->file;
	GElf_Shdr header;

	/* The flag is part of the version magic, which a separate debug file lacks. */
	if (!op_find_section(file, ".modinfo", &header) || header.sh_type != SHT_PROGBITS)
		return layout->image->facts.exit_entry;
	return memmem(file->bytes + header.sh_offset, header.sh_size, flag, strlen(flag));
}

/* See module_frob_arch_sections() in each architecture. */
static bool is_resized(const char *name)
{
	return strstr(name, ".plt") || strstr(name, ".text.ftrace_trampoline") ||
	       strstr(name, ".stubs");
}

static bool is_code(const GElf_Shdr *header, const char *name)
{
	return !is_resized(name) && !(~header->sh_flags & (SHF_ALLOC | SHF_EXECINSTR));
}

static uint64_t *new_starts(const struct layout *layout)
{
	uint64_t *starts = op_calloc(layout->nr_sections, sizeof(*starts));

	return memset(starts, 0xff, layout->nr_sections * sizeof(*starts));
}

static int compare_functions(const void *left, const void *right)
{
	return strcmp(((const struct function *)left)->name,
		      ((const struct function *)right)->name);
}

static struct function *list_functions(const struct layout *layout, size_t *count)
{
	const struct op_file *file = layout->file;
	struct function *functions = NULL;
	GElf_Shdr header;
	Elf_Scn *table = op_find_section(file, ".symtab", &header);
	Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

		if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
		    symbol.st_shndx < layout->nr_sections)
			*op_append(functions, *count) =
				(struct function){ name, symbol.st_shndx, symbol.st_value };
	}
	if (functions)
		qsort(functions, *count, sizeof(*functions), compare_functions);
	return functions;
}

/* The function called @name was at @offset. That locates its section, if no other has the name. */
static void note_function(struct layout *layout, const struct function *functions, size_t count,
			  const char *name, uint64_t offset)
{
	uint64_t mask = ~(uint64_t)layout->target->has_mode_bit;
	const struct function key = { .name = name };
	const struct function *found =
		bsearch(&key, functions, count, sizeof(key), compare_functions);

	if (found && (found == functions || compare_functions(found - 1, found)) &&
	    (found + 1 == functions + count || compare_functions(found, found + 1)))
		layout->recorded[found->section] = (offset & mask) - (found->value & mask);
}

static void note_recording(struct layout *layout)
{
	const struct op_image *image = layout->image;
	size_t count = 0;
	struct function *functions = list_functions(layout, &count);

	if (!functions)
		return;
	for (size_t i = 0; i < image->nr_symbols; i++)
		note_function(layout, functions, count, image->symbols[i].name,
			      image->symbols[i].offset);
	if (image->facts.init_entry)
		note_function(layout, functions, count, "init_module", image->facts.init_entry - 1);
	if (image->facts.exit_entry)
		note_function(layout, functions, count, "cleanup_module",
			      image->facts.exit_entry - 1);
	free(functions);
}

static void align_for_erratum(const struct layout *layout, uint64_t *alignments)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;

	while ((section = op_next_section(layout->file, section, &header, &name))) {
		bool applies = header.sh_type == SHT_RELA && header.sh_info < layout->nr_sections;
		Elf_Data *data = applies ? elf_getdata(section, NULL) : NULL;
		GElf_Rela entry;

		for (int i = 0; data && gelf_getrela(data, i, &entry); i++) {
			uint64_t alignment = layout->target->erratum_alignment(
				GELF_R_TYPE(entry.r_info), entry.r_offset);

			if (alignment > alignments[header.sh_info])
				alignments[header.sh_info] = alignment;
		}
	}
}

/* Moves @region to the start of a section. False if the recording says that it is elsewhere. */
static bool start_section(struct region *region, uint64_t alignment, uint64_t recorded)
{
	bool fits;

	if (alignment > 1)
		region->end = (region->end + alignment - 1) & -alignment;
	if (recorded == UNKNOWN)
		return true;
	fits = region->uncertain ? recorded >= region->end : recorded == region->end;
	*region = (struct region){ .end = recorded };
	return fits;
}

/* The start of each section, or NULL if this layout is not the one that was recorded. */
static uint64_t *lay_out(const struct layout *layout, bool erratum)
{
	uint64_t *alignments = op_calloc(layout->nr_sections, sizeof(*alignments));
	uint64_t *starts = new_starts(layout);
	struct region core = { 0 }, init = { .end = OP_MODULE_INIT };
	bool keeps_exit = can_be_unloaded(layout), fits = true;
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;

	if (erratum)
		align_for_erratum(layout, alignments);
	while ((section = op_next_section(layout->file, section, &header, &name))) {
		bool freed =
			!strncmp(name, ".init", 5) || (!keeps_exit && !strncmp(name, ".exit", 5));
		struct region *region = freed ? &init : &core;
		size_t index = elf_ndxscn(section);

		region->uncertain |= is_resized(name) && header.sh_flags & SHF_ALLOC;
		if (!is_code(&header, name))
			continue;
		if (header.sh_addralign > alignments[index])
			alignments[index] = header.sh_addralign;
		fits &= start_section(region, alignments[index], layout->recorded[index]);
		if (!region->uncertain)
			starts[index] = region->end;
		region->end += header.sh_size;
		/* A debug file lacks the relocations that decide the next section's alignment. */
		region->uncertain |= erratum && !layout->file->has_code && header.sh_size;
	}
	free(alignments);
	if (fits && core.end <= layout->image->facts.size)
		return starts;
	free(starts);
	return NULL;
}

static uint64_t agreed_start(const struct layout *layout, const uint64_t *plain,
			     const uint64_t *padded, size_t index)
{
	if (layout->recorded[index] != UNKNOWN || (!plain && !padded))
		return layout->recorded[index];
	if (plain && padded && plain[index] != padded[index])
		return UNKNOWN;
	return (plain ?: padded)[index];
}

int op_lay_out_module(struct op_binary *binary, struct op_error *error)
{
	struct layout layout = { &binary->image, &binary->file,
				 .target = op_target_of(&binary->file.header) };
	uint64_t *plain, *padded = NULL;
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;

	elf_getshdrnum(binary->file.elf, &layout.nr_sections);
	layout.recorded = new_starts(&layout);
	note_recording(&layout);
	plain = lay_out(&layout, false);
	/* The recording does not say whether the CPU had the erratum, so both layouts are tried. */
	if (layout.target->erratum_alignment)
		padded = lay_out(&layout, true);
	while ((section = op_next_section(&binary->file, section, &header, &name))) {
		size_t index = elf_ndxscn(section);
		uint64_t start = agreed_start(&layout, plain, padded, index);

		if (is_code(&header, name) && header.sh_size && start != UNKNOWN)
			*op_append(binary->sections, binary->nr_sections) =
				(struct op_module_section){ name, index, start, header.sh_size,
							    header.sh_offset };
	}
	free(padded);
	free(plain);
	free(layout.recorded);
	return binary->nr_sections ? 0 :
				     op_fail(error, "where the kernel put its code is not known");
}

const struct op_module_section *op_module_section_at(const struct op_binary *binary,
						     uint64_t address)
{
	for (size_t i = 0; i < binary->nr_sections; i++) {
		if (address - binary->sections[i].start < binary->sections[i].size)
			return &binary->sections[i];
	}
	return NULL;
}
