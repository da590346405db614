// SPDX-License-Identifier: GPL-2.0
/*
 * Where the kernel put a module's code. Its layout_sections() packs executable
 * sections in file order into two regions, one of which it frees after init.
 */
#include <string.h>

#include "symbols/internal.h"

struct region {
	uint64_t end;
	/* Set after a section whose size the loader chose. */
	bool uncertain;
};

/* A function whose place was recorded. */
struct anchor {
	size_t section;
	uint64_t section_start;
};

static bool can_be_unloaded(const struct op_binary *binary)
{
	static const char flag[] = " mod_unload ";
	GElf_Shdr header;

	/* The flag is part of the version magic, which a separate debug file lacks. */
	if (!op_find_section(&binary->file, ".modinfo", &header) || header.sh_type != SHT_PROGBITS)
		return binary->image.facts.exit_entry;
	return memmem(binary->file.bytes + header.sh_offset, header.sh_size, flag, strlen(flag));
}

/* See module_frob_arch_sections() in each architecture. */
static bool is_resized(const char *name)
{
	return strstr(name, ".plt") || !strcmp(name, ".text.ftrace_trampoline") ||
	       strstr(name, ".stubs");
}

static struct anchor find_anchor(const struct op_file *file, const char *name, uint32_t entry)
{
	uint64_t mask = file->header.e_machine == EM_ARM ? ~1ULL : ~0ULL;
	GElf_Sym symbol;

	if (!entry || !op_find_global(file, name, &symbol))
		return (struct anchor){ 0 };
	return (struct anchor){ symbol.st_shndx, ((entry - 1) & mask) - (symbol.st_value & mask) };
}

/* Moves @region to the start of a section. False if the anchors say that it is elsewhere. */
static bool start_section(struct region *region, size_t index, uint64_t alignment,
			  const struct anchor anchors[2])
{
	if (alignment > 1)
		region->end = (region->end + alignment - 1) & -alignment;
	for (int i = 0; i < 2; i++) {
		if (anchors[i].section != index)
			continue;
		if (region->uncertain ? anchors[i].section_start < region->end :
					anchors[i].section_start != region->end)
			return false;
		*region = (struct region){ .end = anchors[i].section_start };
	}
	return true;
}

int op_place_module(struct op_binary *binary, struct op_error *error)
{
	const struct op_image_facts *facts = &binary->image.facts;
	const struct op_file *file = &binary->file;
	const struct anchor anchors[2] = {
		find_anchor(file, "init_module", facts->init_entry),
		find_anchor(file, "cleanup_module", facts->exit_entry),
	};
	struct region core = { 0 }, init = { .end = OP_MODULE_INIT };
	bool keeps_exit = can_be_unloaded(binary);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;

	while ((section = op_next_section(file, section, &header, &name))) {
		bool freed =
			!strncmp(name, ".init", 5) || (!keeps_exit && !strncmp(name, ".exit", 5));
		struct region *region = freed ? &init : &core;
		size_t index = elf_ndxscn(section);

		region->uncertain |= is_resized(name) && header.sh_flags & SHF_ALLOC;
		if (is_resized(name) || ~header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR))
			continue;
		if (!start_section(region, index, header.sh_addralign, anchors))
			return op_fail(error, "the kernel placed its %s section unexpectedly",
				       name);
		if (!region->uncertain && header.sh_size)
			*op_append(binary->sections, binary->nr_sections) =
				(struct op_placed_section){ name, index, region->end,
							    header.sh_size, header.sh_offset };
		region->end += header.sh_size;
	}
	if (core.end > facts->size)
		return op_fail(error, "it has more code than the module that was loaded");
	return 0;
}

const struct op_placed_section *op_placed_section_at(const struct op_binary *binary,
						     uint64_t address)
{
	for (size_t i = 0; i < binary->nr_sections; i++) {
		if (address - binary->sections[i].start < binary->sections[i].size)
			return &binary->sections[i];
	}
	return NULL;
}
