// SPDX-License-Identifier: GPL-2.0
#include "python/static_symbols.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define RUNTIME_SECTION ".PyRuntime"
#define MAX_SECTIONS 256
/* Every large program is looked into, and a board's page cache is small. */
#define SMALL_TABLE (1 << 20)
#define LARGEST_SECTION (256 << 20)

/* Zeroed if it cannot be read. */
static Elf64_Shdr read_header(const struct op_exports *file, unsigned int number)
{
	size_t size = file->word_size == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
	union {
		Elf32_Shdr narrow;
		Elf64_Shdr wide;
	} header;

	if (number >= file->nr_sections || file->sections > INT64_MAX / 2 ||
	    pread(file->fd, &header, size, file->sections + number * size) != (ssize_t)size)
		return (Elf64_Shdr){ 0 };
	if (file->word_size == 8)
		return header.wide;
	return (Elf64_Shdr){ .sh_name = header.narrow.sh_name,
			     .sh_type = header.narrow.sh_type,
			     .sh_offset = header.narrow.sh_offset,
			     .sh_size = header.narrow.sh_size,
			     .sh_link = header.narrow.sh_link };
}

static struct op_mapped_section map_section(const struct op_exports *file, Elf64_Shdr header)
{
	size_t start = header.sh_offset % getpagesize();
	struct stat status;
	char *mapping;

	if (fstat(file->fd, &status) || !header.sh_size || header.sh_size > LARGEST_SECTION ||
	    header.sh_offset > (uint64_t)status.st_size ||
	    header.sh_size > status.st_size - header.sh_offset)
		return (struct op_mapped_section){ 0 };
	mapping = mmap(NULL, start + header.sh_size, PROT_READ, MAP_PRIVATE, file->fd,
		       header.sh_offset - start);
	if (mapping == MAP_FAILED)
		return (struct op_mapped_section){ 0 };
	return (struct op_mapped_section){ mapping, start, header.sh_size };
}

static void unmap_section(const struct op_mapped_section *section)
{
	if (section->mapping)
		munmap(section->mapping, section->start + section->size);
}

/* @size includes the NUL. */
static bool has_name_at(const struct op_mapped_section *names, size_t at, const char *name,
			size_t size)
{
	return at < names->size && size <= names->size - at &&
	       !memcmp(names->mapping + names->start + at, name, size);
}

void op_static_symbols_open(struct op_static_symbols *table, const struct op_exports *file)
{
	struct op_mapped_section names = map_section(file, read_header(file, file->section_names));
	Elf64_Shdr symbols = { 0 };

	*table = (struct op_static_symbols){ .file = file };
	for (unsigned int i = 1; i < file->nr_sections && i < MAX_SECTIONS; i++) {
		Elf64_Shdr header = read_header(file, i);

		if (header.sh_type == SHT_SYMTAB)
			symbols = header;
		table->has_runtime_section |= has_name_at(&names, header.sh_name, RUNTIME_SECTION,
							  sizeof(RUNTIME_SECTION));
	}
	unmap_section(&names);
	if (!symbols.sh_size || (symbols.sh_size > SMALL_TABLE && !table->has_runtime_section))
		return;
	table->symbols = map_section(file, symbols);
	table->names = map_section(file, read_header(file, symbols.sh_link));
}

void op_static_symbols_close(struct op_static_symbols *table)
{
	unmap_section(&table->symbols);
	unmap_section(&table->names);
}

bool op_static_symbols_find(const struct op_static_symbols *table, const char *name,
			    Elf64_Sym *symbol)
{
	size_t entry_size = op_symbol_size(table->file), size = strlen(name) + 1;
	const struct op_mapped_section *symbols = &table->symbols;

	for (size_t at = 0; at + entry_size <= symbols->size; at += entry_size) {
		*symbol = op_exports_symbol(table->file, symbols->mapping + symbols->start + at);
		if (symbol->st_shndx != SHN_UNDEF &&
		    has_name_at(&table->names, symbol->st_name, name, size))
			return true;
	}
	return false;
}
