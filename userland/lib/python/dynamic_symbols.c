// SPDX-License-Identifier: GPL-2.0
#include "python/dynamic_symbols.h"

#include <string.h>
#include <unistd.h>

#define MAX_DYNAMIC_ENTRIES 256
#define MAX_CHAIN 1024
#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB)

static bool read_at(int fd, uint64_t offset, void *to, size_t size)
{
	return offset <= INT64_MAX && pread(fd, to, size, offset) == (ssize_t)size;
}

bool op_exports_read(const struct op_exports *exports, uint64_t address, void *to, size_t size)
{
	for (size_t i = 0; i < exports->nr_segments; i++) {
		const Elf64_Phdr *segment = &exports->segments[i];

		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
			return read_at(exports->fd, address - segment->p_vaddr + segment->p_offset,
				       to, size);
	}
	return false;
}

/* 0 if it cannot be read. */
static uint64_t number_at(const struct op_exports *exports, uint64_t address, size_t size)
{
	uint64_t wide;
	uint32_t narrow;

	if (size == sizeof(wide))
		return op_exports_read(exports, address, &wide, size) ? wide : 0;
	return op_exports_read(exports, address, &narrow, size) ? narrow : 0;
}

static bool read_segment(const struct op_exports *exports, uint64_t table, size_t number,
			 Elf64_Phdr *segment)
{
	Elf32_Phdr narrow;

	if (exports->word_size == 8)
		return read_at(exports->fd, table + number * sizeof(*segment), segment,
			       sizeof(*segment));
	if (!read_at(exports->fd, table + number * sizeof(narrow), &narrow, sizeof(narrow)))
		return false;
	*segment = (Elf64_Phdr){ .p_type = narrow.p_type,
				 .p_flags = narrow.p_flags,
				 .p_offset = narrow.p_offset,
				 .p_vaddr = narrow.p_vaddr,
				 .p_filesz = narrow.p_filesz };
	return true;
}

static void read_dynamic_section(struct op_exports *exports, uint64_t address)
{
	size_t word = exports->word_size;

	for (int left = MAX_DYNAMIC_ENTRIES; left; left--, address += 2 * word) {
		uint64_t tag = number_at(exports, address, word);
		uint64_t *value = tag == DT_SYMTAB   ? &exports->symbols :
				  tag == DT_STRTAB   ? &exports->names :
				  tag == DT_HASH     ? &exports->hash :
				  tag == DT_GNU_HASH ? &exports->gnu_hash :
						       NULL;

		if (tag == DT_NULL)
			return;
		if (value)
			*value = number_at(exports, address + word, word);
	}
}

bool op_exports_open(struct op_exports *exports, int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	bool wide;

	if (!read_at(fd, 0, &header, sizeof(header)) || memcmp(&header, ELFMAG, SELFMAG) ||
	    header.wide.e_ident[EI_DATA] != NATIVE_ORDER)
		return false;
	wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	*exports = (struct op_exports){ .fd = fd,
					.machine = wide ? header.wide.e_machine :
							  header.narrow.e_machine,
					.word_size = wide ? 8 : 4 };
	exports->nr_segments = wide ? header.wide.e_phnum : header.narrow.e_phnum;
	exports->sections = wide ? header.wide.e_shoff : header.narrow.e_shoff;
	exports->nr_sections = wide ? header.wide.e_shnum : header.narrow.e_shnum;
	exports->section_names = wide ? header.wide.e_shstrndx : header.narrow.e_shstrndx;
	if (exports->nr_segments > OP_MAX_SEGMENTS)
		return false;
	for (size_t i = 0; i < exports->nr_segments; i++) {
		if (!read_segment(exports, wide ? header.wide.e_phoff : header.narrow.e_phoff, i,
				  &exports->segments[i]))
			return false;
	}
	for (size_t i = 0; i < exports->nr_segments; i++) {
		if (exports->segments[i].p_type == PT_DYNAMIC)
			read_dynamic_section(exports, exports->segments[i].p_vaddr);
	}
	return true;
}

Elf64_Sym op_exports_symbol(const struct op_exports *exports, const void *entry)
{
	Elf32_Sym narrow;
	Elf64_Sym wide;

	if (exports->word_size == 8)
		return *(Elf64_Sym *)memcpy(&wide, entry, sizeof(wide));
	memcpy(&narrow, entry, sizeof(narrow));
	return (Elf64_Sym){ .st_name = narrow.st_name,
			    .st_shndx = narrow.st_shndx,
			    .st_value = narrow.st_value,
			    .st_size = narrow.st_size };
}

static bool defines(const struct op_exports *exports, uint64_t number, const char *name,
		    Elf64_Sym *symbol)
{
	size_t size = strlen(name) + 1, entry_size = op_symbol_size(exports);
	char found[64], entry[sizeof(*symbol)];

	if (!op_exports_read(exports, exports->symbols + number * entry_size, entry, entry_size))
		return false;
	*symbol = op_exports_symbol(exports, entry);
	return symbol->st_shndx != SHN_UNDEF && size <= sizeof(found) &&
	       op_exports_read(exports, exports->names + symbol->st_name, found, size) &&
	       !memcmp(found, name, size);
}

/* The table: buckets, first symbol, words of filter, a shift; the filter; buckets; chains. */
static bool find_by_gnu_hash(const struct op_exports *exports, const char *name, Elf64_Sym *symbol)
{
	uint64_t buckets, chains, number;
	uint32_t hash = 5381, head[4];

	for (const char *letter = name; *letter; letter++)
		hash = hash * 33 + *letter;
	if (!op_exports_read(exports, exports->gnu_hash, head, sizeof(head)) || !head[0])
		return false;
	buckets = exports->gnu_hash + sizeof(head) + (uint64_t)head[2] * exports->word_size;
	chains = buckets + 4 * ((uint64_t)head[0] - head[1]);
	number = number_at(exports, buckets + 4 * (uint64_t)(hash % head[0]), 4);
	for (int left = MAX_CHAIN; number && left; left--, number++) {
		uint32_t entry = number_at(exports, chains + 4 * number, 4);

		if ((entry | 1) == (hash | 1) && defines(exports, number, name, symbol))
			return true;
		if (entry & 1)
			break;
	}
	return false;
}

/* The table: the numbers of buckets and of chains; buckets; chains. */
static bool find_by_hash(const struct op_exports *exports, const char *name, Elf64_Sym *symbol)
{
	uint64_t nr_buckets = number_at(exports, exports->hash, 4), buckets = exports->hash + 8;
	uint64_t number;
	uint32_t hash = 0;

	for (const char *letter = name; *letter; letter++) {
		hash = (hash << 4) + *letter;
		hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
	}
	number = nr_buckets ? number_at(exports, buckets + 4 * (hash % nr_buckets), 4) : 0;
	for (int left = MAX_CHAIN; number && left; left--) {
		if (defines(exports, number, name, symbol))
			return true;
		number = number_at(exports, buckets + 4 * (nr_buckets + number), 4);
	}
	return false;
}

bool op_exports_find(const struct op_exports *exports, const char *name, Elf64_Sym *symbol)
{
	if (!exports->symbols || !exports->names || !(exports->hash || exports->gnu_hash))
		return false;
	return (exports->gnu_hash ? find_by_gnu_hash : find_by_hash)(exports, name, symbol);
}
