/* SPDX-License-Identifier: GPL-2.0 */
/* Looks up what an ELF file exports, as its loader would: it needs no section headers. */
#ifndef OP_PYTHON_DYNAMIC_SYMBOLS_H
#define OP_PYTHON_DYNAMIC_SYMBOLS_H

#include <elf.h>

#include "base/base.h"

#define OP_MAX_SEGMENTS 32

/* A file in this machine's byte order. Headers of 32 bits are widened. */
struct op_exports {
	int fd;
	unsigned int machine;
	unsigned int word_size;
	Elf64_Phdr segments[OP_MAX_SEGMENTS];
	size_t nr_segments;
	/* Addresses, or 0. */
	uint64_t symbols;
	uint64_t names;
	uint64_t hash;
	uint64_t gnu_hash;
	/* The section headers' offset and number, and which one has their names. */
	uint64_t sections;
	unsigned int nr_sections;
	unsigned int section_names;
};

/* False if it is no such file. */
bool op_exports_open(struct op_exports *exports, int fd);
bool op_exports_find(const struct op_exports *exports, const char *name, Elf64_Sym *symbol);
/* Widens an entry of a table of symbols. */
Elf64_Sym op_exports_symbol(const struct op_exports *exports, const void *entry);
/* The file's bytes at a linked address. */
bool op_exports_read(const struct op_exports *exports, uint64_t address, void *to, size_t size);

static inline size_t op_symbol_size(const struct op_exports *exports)
{
	return exports->word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

#endif
