/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of this folder share. */
#ifndef OP_SYMBOLS_INTERNAL_H
#define OP_SYMBOLS_INTERNAL_H

#include <elfutils/libdwfl.h>

#include "arch/target.h"
#include "base/paths.h"
#include "symbols/binary.h"
#include "symbols/file.h"

/* A module's code section, where the kernel put it. */
struct op_module_section {
	const char *name;
	size_t index;
	uint64_t start;
	uint64_t size;
	uint64_t file_offset;
};

struct op_table_symbol {
	struct op_symbol symbol;
	/* The nearest earlier symbol that reaches past this one's start. */
	const struct op_table_symbol *outer;
	/* Of its section. */
	uint64_t limit;
	unsigned char info;
	bool owns_name;
};

struct op_symbol_table {
	struct op_table_symbol *items;
	size_t count;
};

struct op_binary {
	struct op_image image;
	const struct op_search *search;
	enum op_binary_state state;
	char *problem;

	struct op_file file;
	struct op_file debug;
	struct op_file shared_debug;
	/* A vmlinux's address less the offset that it was recorded as. */
	uint64_t kernel_shift;
	struct op_module_section *sections;
	size_t nr_sections;

	Dwfl *dwfl;
	Dwfl_Module *module;
	Dwarf *dwarf;
	Dwarf *shared_dwarf;
	struct op_symbol_table symbols;
	struct op_symbol_table stubs;
	/* Python's built-ins, each with its first address alone. */
	struct op_symbol_table methods;
	/* The image's own symbols, in the same order. */
	struct op_symbol *saved;
	struct op_debug_index *debug_index;
	/* NULL unless it is a Go program. */
	struct op_go_table *go;

	bool file_sought;
	bool debug_sought;
	bool dwarf_sought;
	bool symbols_loaded;
	bool stubs_loaded;
	/* No stub lies outside these addresses. The end is 0 until they have been sought. */
	uint64_t stubs_start;
	uint64_t stubs_end;
	bool methods_loaded;
	bool go_sought;
};

/* binary.c. Only the first problem is kept. */
void op_binary_complain(struct op_binary *binary, const char *format, ...) OP_PRINTF(2, 3);

/* open.c. The debug file if there is one, or else the program. */
const struct op_file *op_binary_richest_file(struct op_binary *binary);

/* dwarf.c. libdw's view of that file, or NULL. */
Dwfl_Module *op_binary_module(struct op_binary *binary);

/* identity.c. The error is a clause. */
bool op_image_has_identity(const struct op_image *image);
int op_check_identity(const struct op_file *file, const struct op_image *image,
		      struct op_error *error);
/* The kernel's release, as a new string. */
char *op_kernel_release(const struct op_image *image);

/* search.c */
void op_seek_file(struct op_binary *binary);
void op_seek_debug_file(struct op_binary *binary);
/* @name may be relative to @user, the path of the file that needs it. */
void op_seek_shared_debug_file(struct op_binary *binary, const char *user, const char *name,
			       const void *id, size_t id_size);

/*
 * listing.c. The paths of the files called @name at any depth under @directory, in a
 * fixed order, one for each @nth; then NULL. A directory is read once in a run.
 */
const char *op_find_by_name(const char *directory, const char *name, size_t nth);

/* The same for the ELF files with a build ID, under any name. */
const char *op_find_by_build_id(const char *directory, const void *id, size_t size, size_t nth);

/* aliases.c */
void op_add_alias(struct op_table_symbol *entry, const struct op_table_symbol *alias);
void op_free_aliases(struct op_table_symbol *entry);

/* go.c */
void op_add_go_symbols(struct op_binary *binary);
bool op_go_line(struct op_binary *binary, uint64_t address, struct op_line *line);

/* discarded.c. True if it found rows of discarded code, and moved them out of the way. */
bool op_move_discarded_lines(Dwarf *dwarf, Dwarf_Die *unit);

/* module.c */
int op_lay_out_module(struct op_binary *binary, struct op_error *error);
const struct op_module_section *op_module_section_at(const struct op_binary *binary,
						     uint64_t address);

/* table.c */
void op_load_symbols(struct op_binary *binary);
/* Where unwind information starts the function that holds @address, or UINT64_MAX. */
uint64_t op_frame_start(const struct op_file *file, uint64_t address);
void op_table_finish(struct op_symbol_table *table);
struct op_table_symbol *op_table_find(const struct op_symbol_table *table, uint64_t address);
void op_table_free(struct op_symbol_table *table);

/* plt.c */
bool op_is_plt_section(const char *name);
void op_load_stubs(struct op_binary *binary);

/* lines.c */
void op_debug_index_free(struct op_debug_index *index);

static inline bool op_file_is_big_endian(const struct op_file *file)
{
	return file->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

#endif
