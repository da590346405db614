// SPDX-License-Identifier: GPL-2.0
/* Handing a binary's files to libdw. */
#include <elfutils/libdwelf.h>
#include <string.h>

#include "symbols/internal.h"

/* A module's other sections are given addresses from here, where no offset reaches. */
#define UNPLACED_SECTIONS 0x80000000U

/* The files have been found and checked already: libdw is not to look for others. */
static int supply_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		      char **path, Elf **elf)
{
	(void)module, (void)name, (void)base, (void)path;
	*elf = elf_begin(-1, ELF_C_READ, op_binary_richest_file(*data)->elf);
	return -1;
}

static int supply_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			  const char *file, const char *link, GElf_Word crc, char **path)
{
	(void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)crc;
	(void)path;
	return -1;
}

/* Asked only of the section that starts a module's text: the others have addresses. */
static int supply_zero(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		       const char *section, GElf_Word index, const GElf_Shdr *header,
		       Dwarf_Addr *address)
{
	(void)module, (void)data, (void)name, (void)base, (void)section, (void)index, (void)header;
	*address = 0;
	return 0;
}

/* libdw relocates a module's debug information to these addresses. */
static void address_sections(const struct op_binary *binary, const struct op_file *file)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;

	while ((section = op_next_section(file, section, &header, &name))) {
		if (!(header.sh_flags & SHF_ALLOC))
			continue;
		header.sh_addr = UNPLACED_SECTIONS;
		for (size_t i = 0; i < binary->nr_sections; i++) {
			const struct op_module_section *loaded = &binary->sections[i];

			/* Stripping renumbers sections. */
			if (file == &binary->file ? loaded->index == elf_ndxscn(section) :
						    !strcmp(loaded->name, name))
				header.sh_addr = loaded->start;
		}
		gelf_update_shdr(section, &header);
	}
}

Dwfl_Module *op_binary_module(struct op_binary *binary)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = supply_elf,
		.find_debuginfo = supply_nothing,
		.section_address = supply_zero,
	};
	void **data;

	if (binary->dwfl || !op_binary_elf(binary))
		return binary->module;
	if (binary->file.header.e_type == ET_REL)
		address_sections(binary, op_binary_richest_file(binary));
	binary->dwfl = dwfl_begin(&callbacks);
	binary->module = dwfl_report_module(binary->dwfl, binary->image.name, 0, UINT64_MAX);
	if (!binary->module)
		op_die("out of memory");
	dwfl_module_info(binary->module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = binary;
	dwfl_report_end(binary->dwfl, NULL, NULL);
	return binary->module;
}

/* dwz moves what several files share into another. libdw would take any file of that name. */
static bool attach_shared_dwarf(struct op_binary *binary)
{
	const char *name;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(binary->dwarf, &name, &id);

	if (size <= 0)
		return true;
	op_seek_shared_debug_file(binary, op_binary_richest_file(binary)->path, name, id, size);
	if (binary->shared_debug.elf)
		binary->shared_dwarf =
			dwarf_begin_elf(binary->shared_debug.elf, DWARF_C_READ, NULL);
	if (!binary->shared_dwarf) {
		op_binary_complain(
			binary, "%s, which the debug information of %s needs, could not be found.",
			name, binary->image.name);
		return false;
	}
	dwarf_setalt(binary->dwarf, binary->shared_dwarf);
	return true;
}

Dwarf *op_binary_dwarf(struct op_binary *binary)
{
	const struct op_file *file;
	Dwarf_Addr bias;

	if (binary->dwarf_sought || !op_binary_module(binary))
		return binary->dwarf;
	binary->dwarf_sought = true;
	file = op_binary_richest_file(binary);
	binary->dwarf = dwfl_module_getdwarf(binary->module, &bias);
	if (!binary->dwarf && op_file_has_dwarf(file))
		op_binary_complain(binary, "the debug information in %s cannot be read: %s.",
				   file->path ?: binary->image.name, dwfl_errmsg(-1));
	if (binary->dwarf && !attach_shared_dwarf(binary))
		binary->dwarf = NULL;
	return binary->dwarf;
}

const char *op_binary_shared_debug_path(struct op_binary *binary)
{
	op_binary_dwarf(binary);
	return binary->shared_debug.path;
}

static bool is_archived(const struct op_search *search, const char *path)
{
	for (size_t i = 0; i < search->nr_archives; i++) {
		size_t length = strlen(search->archives[i]);

		if (!strncmp(path, search->archives[i], length) && path[length] == '/')
			return true;
	}
	return false;
}

size_t op_binary_authors(struct op_binary *binary, struct op_user authors[OP_MAX_AUTHORS])
{
	const struct op_file *files[] = { &binary->file, &binary->debug, &binary->shared_debug };
	size_t count = 0;

	op_binary_dwarf(binary);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (!files[i]->path)
			continue;
		if (is_archived(binary->search, files[i]->path))
			authors[count++] = (struct op_user){ OP_NO_USER, OP_NO_USER };
		else
			authors[count++] = (struct op_user){ files[i]->uid, files[i]->gid };
	}
	if (!count && (binary->image.facts.kind == OP_IMAGE_ANON ||
		       binary->image.facts.kind == OP_IMAGE_SCRIPT))
		authors[count++] = (struct op_user){ binary->image.facts.uid, OP_NO_USER };
	return count;
}
