// SPDX-License-Identifier: GPL-2.0
#include "symbols/file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/opener.h"
#include "tar/tar.h"

int (*op_file_opener)(const char *path);

static bool holds(const struct op_file *file, uint64_t offset, uint64_t size)
{
	return offset <= file->size && size <= file->size - offset;
}

Elf_Scn *op_next_section(const struct op_file *file, Elf_Scn *section, GElf_Shdr *header,
			 const char **name)
{
	size_t names;

	section = elf_nextscn(file->elf, section);
	if (!section || !gelf_getshdr(section, header))
		return NULL;
	*name = NULL;
	if (!elf_getshdrstrndx(file->elf, &names))
		*name = elf_strptr(file->elf, names, header->sh_name);
	if (!*name)
		*name = "";
	return section;
}

Elf_Scn *op_find_section(const struct op_file *file, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	const char *found;

	while ((section = op_next_section(file, section, header, &found)) && strcmp(found, name))
		;
	return section;
}

bool op_next_segment(const struct op_file *file, size_t *index, uint32_t type, GElf_Phdr *header)
{
	while (*index < file->header.e_phnum && gelf_getphdr(file->elf, (*index)++, header)) {
		if (header->p_type == type)
			return true;
	}
	return false;
}

bool op_find_global(const struct op_file *file, const char *name, GElf_Sym *symbol)
{
	GElf_Shdr header;
	Elf_Scn *section = op_find_section(file, ".symtab", &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;

	for (int i = data ? header.sh_info : 0; data && gelf_getsym(data, i, symbol); i++) {
		const char *found = elf_strptr(file->elf, header.sh_link, symbol->st_name);

		if (found && symbol->st_shndx != SHN_UNDEF && !strcmp(found, name))
			return true;
	}
	return false;
}

static bool has_contents(const struct op_file *file, const char *name)
{
	GElf_Shdr header;

	return op_find_section(file, name, &header) && header.sh_type != SHT_NOBITS;
}

bool op_file_has_symbols(const struct op_file *file)
{
	return has_contents(file, ".symtab");
}

bool op_file_has_dwarf(const struct op_file *file)
{
	return has_contents(file, ".debug_info") || has_contents(file, ".zdebug_info");
}

static bool has_code(const struct op_file *file)
{
	GElf_Shdr header;

	return !op_find_section(file, ".text", &header) || header.sh_type != SHT_NOBITS;
}

bool op_file_has_build_id(const struct op_file *file, const void *id, size_t size)
{
	const void *own;
	ssize_t own_size = dwelf_elf_gnu_build_id(file->elf, &own);

	/* A recording keeps only the start of a very long one. */
	return own_size >= (ssize_t)size && size && !memcmp(own, id, size);
}

const uint8_t *op_file_bytes_at(const struct op_file *file, uint64_t address, size_t *available)
{
	GElf_Phdr segment;

	for (size_t i = 0; op_next_segment(file, &i, PT_LOAD, &segment);) {
		uint64_t into = address - segment.p_vaddr;

		if (into < segment.p_filesz && holds(file, segment.p_offset, segment.p_filesz)) {
			*available = segment.p_filesz - into;
			return file->bytes + segment.p_offset + into;
		}
	}
	return NULL;
}

static bool links_to_strings(const struct op_file *file, const GElf_Shdr *table)
{
	GElf_Shdr strings;

	return gelf_getshdr(elf_getscn(file->elf, table->sh_link), &strings) &&
	       strings.sh_type == SHT_STRTAB;
}

static int check_sections(const struct op_file *file, struct op_error *error)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;

	while ((section = op_next_section(file, section, &header, &name))) {
		bool symbols = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;

		if (header.sh_type == SHT_NOBITS || header.sh_type == SHT_NULL)
			continue;
		if (!holds(file, header.sh_offset, header.sh_size))
			return op_fail(error, "it is corrupt: a section lies outside the file");
		if (symbols &&
		    (!links_to_strings(file, &header) ||
		     header.sh_entsize != gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT)))
			return op_fail(error, "its symbol table is corrupt");
	}
	return 0;
}

static int check_extents(const struct op_file *file, struct op_error *error)
{
	const GElf_Ehdr *header = &file->header;
	GElf_Phdr segment;

	if (!holds(file, header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize) ||
	    !holds(file, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize))
		return op_fail(error,
			       "it is truncated or corrupt: its headers lie outside the file");
	if (check_sections(file, error))
		return -1;
	if (!file->has_code)
		return 0;
	for (size_t i = 0; op_next_segment(file, &i, PT_LOAD, &segment);) {
		if (segment.p_filesz && !holds(file, segment.p_offset, segment.p_filesz))
			return op_fail(error, "it is truncated: a segment lies outside the file");
	}
	return 0;
}

static int parse(struct op_file *file, struct op_error *error)
{
	if (file->size < SELFMAG || memcmp(file->bytes, ELFMAG, SELFMAG))
		return op_fail(error, "it is not an ELF file");
	elf_version(EV_CURRENT);
	file->elf = elf_memory((char *)file->bytes, file->size);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header))
		return op_fail(error, "it is truncated or corrupt: its ELF header is not valid");
	file->has_code = has_code(file);
	return check_extents(file, error);
}

static int map(struct op_file *file, int fd, struct op_error *error)
{
	file->mapping = op_map(fd, error);
	if (!file->mapping)
		return -1;
	file->bytes = file->mapping->bytes;
	file->size = file->mapping->size;
	file->uid = file->mapping->status.st_uid;
	file->gid = file->mapping->status.st_gid;
	return 0;
}

bool op_file_has_changed(const struct op_file *file)
{
	return file->mapping && op_mapping_has_changed(file->mapping, file->path);
}

static int open_input(const char *path, struct op_error *error)
{
	struct stat status;

	if (op_file_opener)
		return op_file_opener(path);
	if (op_input_stat(path, &status))
		return -1;
	errno = EINVAL;
	return S_ISREG(status.st_mode) ? op_input_open(path, error) : -1;
}

int op_file_open(struct op_file *file, const char *path, struct op_error *error)
{
	int fd, result;

	*file = (struct op_file){ .path = op_strdup(path) };
	fd = open_input(path, error);
	if (fd < 0 && (errno == ENOTDIR || errno == ENAMETOOLONG))
		errno = ENOENT;
	if (fd < 0)
		return op_fail(error, "%s",
			       errno == EINVAL ? "it is not a regular file" : strerror(errno));
	result = map(file, fd, error) ?: op_file_unpack(file, fd, error) ?: parse(file, error);
	/* A process that is handed its files may have no right to look at their paths. */
	if (op_file_opener && file->mapping)
		file->mapping->fd = fd;
	else
		close(fd);
	errno = EINVAL;
	return result;
}

int op_file_from_bytes(struct op_file *file, const void *bytes, size_t size, struct op_error *error)
{
	*file = (struct op_file){ .bytes = op_calloc(size, 1), .size = size };
	memcpy(file->bytes, bytes, size);
	return parse(file, error);
}

void op_file_drop_bytes(struct op_file *file)
{
	if (file->mapping)
		op_unmap(file->mapping);
	else
		free(file->bytes);
	file->bytes = NULL;
	file->size = 0;
	file->mapping = NULL;
}

void op_file_close(struct op_file *file)
{
	elf_end(file->elf);
	op_file_drop_bytes(file);
	free(file->path);
	*file = (struct op_file){ 0 };
}
