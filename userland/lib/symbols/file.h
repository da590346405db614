/* SPDX-License-Identifier: GPL-2.0 */
/* One ELF file in memory, unpacked if need be, whose tables lie inside it. */
#ifndef OP_FILE_H
#define OP_FILE_H

#include <gelf.h>

#include "symbols/mapping.h"

#define OP_MAX_UNPACKED_BYTES (1024 << 20)

/* A zeroed one is closed. No descriptor stays open. */
struct op_file {
	char *path;
	Elf *elf;
	GElf_Ehdr header;
	uint8_t *bytes;
	size_t size;
	/* NULL if the bytes are a copy. */
	struct op_mapping *mapping;
	/* As it was when it was opened. */
	uid_t uid;
	gid_t gid;
	/* False for a separate debug file. */
	bool has_code;
};

/*
 * The error is a clause, such as "it is truncated". errno is ENOENT if nothing
 * is there. Close @file whatever the result: its bytes may have been read.
 */
int op_file_open(struct op_file *file, const char *path, struct op_error *error);
int op_file_from_bytes(struct op_file *file, const void *bytes, size_t size,
		       struct op_error *error);
void op_file_close(struct op_file *file);
/* If so, nothing that was read from it since the last check can be believed. */
bool op_file_has_changed(const struct op_file *file);

/* Replaces gzip, xz or zstd data with what it holds. zstd is read again from @fd. */
int op_file_unpack(struct op_file *file, int fd, struct op_error *error);
void op_file_drop_bytes(struct op_file *file);

/* Steps through sections, from NULL to NULL. @name is never NULL. */
Elf_Scn *op_next_section(const struct op_file *file, Elf_Scn *section, GElf_Shdr *header,
			 const char **name);
Elf_Scn *op_find_section(const struct op_file *file, const char *name, GElf_Shdr *header);
/* Finds the next segment of @type, starting at *@index, and steps past it. */
bool op_next_segment(const struct op_file *file, size_t *index, uint32_t type, GElf_Phdr *header);
/* Searches the full symbol table for a global symbol. */
bool op_find_global(const struct op_file *file, const char *name, GElf_Sym *symbol);

bool op_file_has_symbols(const struct op_file *file);
bool op_file_has_dwarf(const struct op_file *file);
bool op_file_has_build_id(const struct op_file *file, const void *id, size_t size);
const uint8_t *op_file_bytes_at(const struct op_file *file, uint64_t address, size_t *available);

#endif
