/* SPDX-License-Identifier: GPL-2.0 */
/* For a program that has CPython linked in, and exports none of it: the symbols that strip removes. */
#ifndef OP_PYTHON_STATIC_SYMBOLS_H
#define OP_PYTHON_STATIC_SYMBOLS_H

#include "python/dynamic_symbols.h"

/* A mapped part of a file. */
struct op_mapped_section {
	char *mapping;
	size_t start;
	size_t size;
};

struct op_static_symbols {
	const struct op_exports *file;
	/* From 3.10, CPython keeps its state in a section of its own, which survives stripping. */
	bool has_runtime_section;
	struct op_mapped_section symbols;
	struct op_mapped_section names;
};

/* A large table is left unread, unless the file has that section. */
void op_static_symbols_open(struct op_static_symbols *table, const struct op_exports *file);
void op_static_symbols_close(struct op_static_symbols *table);
bool op_static_symbols_find(const struct op_static_symbols *table, const char *name,
			    Elf64_Sym *symbol);

#endif
