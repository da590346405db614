// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/internal.h"
#include "tar/tar.h"

/* A module's other sections are given addresses from here, where no offset reaches. */
#define UNPLACED_SECTIONS 0x80000000U

struct op_binary *op_binary_new(const struct op_image *image, const struct op_search *search)
{
	struct op_binary *binary = op_calloc(1, sizeof(*binary));

	binary->image = *image;
	binary->image.name = op_strdup(image->name);
	binary->search = search;
	binary->state = OP_BINARY_NO_FILE;
	return binary;
}

void op_binary_free(struct op_binary *binary)
{
	if (!binary)
		return;
	op_debug_index_free(binary->debug_index);
	op_table_free(&binary->symbols);
	op_table_free(&binary->stubs);
	op_table_free(&binary->methods);
	dwfl_end(binary->dwfl);
	dwarf_end(binary->shared_dwarf);
	op_file_close(&binary->shared_debug);
	op_file_close(&binary->debug);
	op_file_close(&binary->file);
	free(binary->go);
	free(binary->sections);
	free(binary->saved);
	free(binary->problem);
	free(binary->image.name);
	free(binary);
}

void op_binary_complain(struct op_binary *binary, const char *format, ...)
{
	va_list arguments;

	if (binary->problem)
		return;
	va_start(arguments, format);
	if (vasprintf(&binary->problem, format, arguments) < 0)
		op_die("out of memory");
	va_end(arguments);
}

static void give_up_file(struct op_binary *binary, const char *why)
{
	op_binary_complain(binary, "%s cannot be used: %s.",
			   binary->file.path ?: binary->image.name, why);
	binary->state = OP_BINARY_UNREADABLE;
	binary->nr_sections = 0;
	op_file_close(&binary->file);
}

static void open_vdso(struct op_binary *binary)
{
	struct op_image_facts *facts = &binary->image.facts;
	struct op_error error;
	const void *id;
	ssize_t size;

	if (!binary->image.contents_size)
		return;
	binary->state = OP_BINARY_FOUND;
	if (op_file_from_bytes(&binary->file, binary->image.contents, binary->image.contents_size,
			       &error)) {
		give_up_file(binary, error.text);
		return;
	}
	/* Its own build ID leads to a debug file, which names its inner functions. */
	size = dwelf_elf_gnu_build_id(binary->file.elf, &id);
	if (size > 0 && size <= OP_MAX_BUILD_ID) {
		facts->build_id_size = size;
		memcpy(facts->build_id, id, size);
	}
}

static void open_recorded_file(struct op_binary *binary)
{
	const struct op_image *image = &binary->image;
	struct op_error error;
	GElf_Sym anchor;

	if (!op_image_has_identity(image)) {
		if (image->nr_symbols)
			return;
		binary->state = OP_BINARY_MISSING;
		op_binary_complain(
			binary,
			"%s could not be identified while it was profiled, so no file is trusted to name its code.",
			image->name);
		return;
	}
	op_seek_file(binary);
	if (!binary->file.elf)
		return;
	if (image->facts.kind == OP_IMAGE_MODULE && op_lay_out_module(binary, &error))
		give_up_file(binary, error.text);
	if (image->facts.kind == OP_IMAGE_KERNEL &&
	    op_find_global(&binary->file, OP_KERNEL_ANCHOR_SYMBOL, &anchor))
		binary->kernel_shift = anchor.st_value - OP_KERNEL_ANCHOR;
}

Elf *op_binary_elf(struct op_binary *binary)
{
	uint32_t kind = binary->image.facts.kind;

	if (!binary->file_sought) {
		binary->file_sought = true;
		if (kind == OP_IMAGE_VDSO)
			open_vdso(binary);
		else if (kind == OP_IMAGE_FILE || kind == OP_IMAGE_KERNEL ||
			 kind == OP_IMAGE_MODULE)
			open_recorded_file(binary);
	}
	return binary->file.elf;
}

Elf *op_binary_debug_elf(struct op_binary *binary)
{
	if (binary->debug_sought || !op_binary_elf(binary))
		return binary->debug.elf;
	binary->debug_sought = true;
	if (op_file_has_dwarf(&binary->file) || !op_image_has_identity(&binary->image))
		return NULL;
	op_seek_debug_file(binary);
	if (binary->debug.elf && !op_file_has_dwarf(&binary->debug) &&
	    op_file_has_symbols(&binary->debug) <= op_file_has_symbols(&binary->file))
		op_file_close(&binary->debug);
	return binary->debug.elf;
}

const struct op_file *op_binary_richest_file(struct op_binary *binary)
{
	return op_binary_debug_elf(binary) ? &binary->debug : &binary->file;
}

const struct op_image *op_binary_image(const struct op_binary *binary)
{
	return &binary->image;
}

enum op_binary_state op_binary_state(struct op_binary *binary)
{
	op_binary_elf(binary);
	return binary->state;
}

const char *op_binary_problem(const struct op_binary *binary)
{
	return binary->problem;
}

const char *op_binary_path(struct op_binary *binary)
{
	op_binary_elf(binary);
	return binary->file.path;
}

const char *op_binary_debug_path(struct op_binary *binary)
{
	op_binary_debug_elf(binary);
	return binary->debug.path;
}

const char *op_binary_shared_debug_path(struct op_binary *binary)
{
	op_binary_dwarf(binary);
	return binary->shared_debug.path;
}

size_t op_binary_authors(struct op_binary *binary, struct op_user authors[OP_MAX_AUTHORS])
{
	const struct op_file *files[] = { &binary->file, &binary->debug, &binary->shared_debug };
	const char *archive = binary->search->archive;
	size_t count = 0;

	op_binary_dwarf(binary);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (!files[i]->path)
			continue;
		if (archive && !strncmp(files[i]->path, archive, strlen(archive)) &&
		    files[i]->path[strlen(archive)] == '/')
			authors[count++] = (struct op_user){ OP_NO_USER, OP_NO_USER };
		else
			authors[count++] = (struct op_user){ files[i]->uid, files[i]->gid };
	}
	if (!count && binary->image.facts.kind == OP_IMAGE_ANON)
		authors[count++] = (struct op_user){ binary->image.facts.uid, OP_NO_USER };
	return count;
}

const char *op_binary_changed_path(const struct op_binary *binary)
{
	const struct op_file *files[] = { &binary->file, &binary->debug, &binary->shared_debug };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (op_file_has_changed(files[i]))
			return files[i]->path;
	}
	return NULL;
}

bool op_binary_is_stripped(struct op_binary *binary)
{
	return op_binary_elf(binary) && !op_file_has_symbols(&binary->file);
}

int op_open_copy(const void *bytes, size_t size, struct op_error *error)
{
	int fd = memfd_create("image", MFD_CLOEXEC);

	if (fd >= 0 && !op_write_all(fd, bytes, size))
		return fd;
	op_fail(error, "cannot make a temporary file: %s", strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

int op_binary_open(struct op_binary *binary, struct op_error *error)
{
	struct op_file fresh;
	int fd = -1;

	if (!op_binary_path(binary))
		return op_open_copy(binary->image.contents, binary->image.contents_size, error);
	if (binary->file.mapping)
		return op_input_open(binary->file.path, error);
	/* The bytes in memory have been relocated. */
	if (!op_file_open(&fresh, binary->file.path, error))
		fd = op_open_copy(fresh.bytes, fresh.size, error);
	op_file_close(&fresh);
	return fd;
}

#define UNNAMED(reason, remedy) ((struct op_unnamed){ reason, remedy })

struct op_unnamed op_binary_why_unnamed(struct op_binary *binary)
{
	switch (binary->image.facts.kind) {
	case OP_IMAGE_ANON:
		return UNNAMED("the code has no file, and no /tmp/perf-PID.map named it",
			       "Turn on the runtime's perf map, such as node --perf-basic-prof.");
	case OP_IMAGE_UNKNOWN:
		return UNNAMED("the recorder could not tell which image held the code",
			       "A little is normal around exec, exit and mmap.");
	case OP_IMAGE_VDSO:
		return UNNAMED(
			op_binary_elf(binary) ?
				"it names only its entry points, and the kernel build's vdso.so.dbg was not found" :
				"the vDSO was not saved with the session",
			"Give the directory of the kernel build's vdso.so.dbg with --image-path.");
	}
	if (binary->image.facts.kind == OP_IMAGE_FILE && !op_image_has_identity(&binary->image))
		return UNNAMED(
			"its file could not be identified while it was profiled",
			"Record again, while the file is readable and is not being written.");
	if (!op_binary_elf(binary))
		return UNNAMED(
			"there is no matching file",
			binary->image.facts.kind == OP_IMAGE_KERNEL ?
				"Give it with --vmlinux." :
				"Give the build that was profiled with --root or --image-path.");
	if (!op_file_has_symbols(op_binary_richest_file(binary)))
		return UNNAMED(
			"it is stripped, and no debug file was found",
			"Install its debug package, or give an unstripped copy with --image-path.");
	return UNNAMED("the code lies outside every symbol",
		       "Give assembly functions a .type and a .size.");
}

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
	op_seek_shared_debug_file(binary, name, id, size);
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

/*
 * strip and patchelf can move code within a file and keep its build ID, and a
 * debug file has no offsets at all. So where the recording says how the first code
 * segment lay, that wins, and the others count only if this copy lies the same way.
 */
static bool program_address(const struct op_binary *binary, uint64_t offset, uint64_t *address)
{
	const struct op_image_facts *facts = &binary->image.facts;
	bool offsets_hold = binary->file.has_code;
	bool first = facts->flags & OP_IMAGE_HAS_BASE;
	uint64_t mask = gelf_getclass(binary->file.elf) == ELFCLASS32 ? UINT32_MAX : UINT64_MAX;
	GElf_Phdr segment;

	for (size_t i = 0; op_next_segment(&binary->file, &i, PT_LOAD, &segment);) {
		uint64_t shift = segment.p_vaddr - segment.p_offset;

		if (!(segment.p_flags & PF_X))
			continue;
		if (first) {
			offsets_hold &= !((shift - facts->base) & mask);
			shift = facts->base;
		} else if (!offsets_hold) {
			break;
		}
		if (((offset + shift) & mask) - segment.p_vaddr < segment.p_memsz) {
			*address = (offset + shift) & mask;
			return true;
		}
		first = false;
	}
	return false;
}

/* What to add to an offset of the image's own symbols. */
static uint64_t saved_shift(const struct op_binary *binary)
{
	switch (binary->image.facts.kind) {
	case OP_IMAGE_KERNEL:
		return binary->file.elf ? binary->kernel_shift : binary->image.facts.base;
	case OP_IMAGE_ANON:
	case OP_IMAGE_HELPERS:
		return binary->image.facts.base;
	}
	return 0;
}

bool op_binary_address(struct op_binary *binary, uint64_t offset, uint64_t *address)
{
	bool has_file = op_binary_elf(binary);
	uint32_t kind = binary->image.facts.kind;

	*address = offset + saved_shift(binary);
	if (kind == OP_IMAGE_FILE || kind == OP_IMAGE_VDSO)
		return has_file && program_address(binary, offset, address);
	return true;
}

static const struct op_symbol *saved_symbol(struct op_binary *binary, uint64_t address)
{
	const struct op_image *image = &binary->image;
	uint64_t shift = saved_shift(binary);
	const struct op_saved_symbol *found = op_image_find_symbol(image, address - shift);
	struct op_symbol *symbol;

	if (!found)
		return NULL;
	if (!binary->saved)
		binary->saved = op_calloc(image->nr_symbols, sizeof(*binary->saved));
	symbol = &binary->saved[found - image->symbols];
	*symbol = (struct op_symbol){ .address = found->offset + shift,
				      .size = found->size,
				      .name = found->name };
	return symbol;
}

static bool is_in_stubs(const struct op_binary *binary, uint64_t address)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;

	while ((section = op_next_section(&binary->file, section, &header, &name))) {
		if (address - header.sh_addr < header.sh_size && op_is_plt_section(name))
			return true;
	}
	return false;
}

static void need_symbols(struct op_binary *binary)
{
	if (!binary->symbols_loaded)
		op_load_symbols(binary);
	binary->symbols_loaded = true;
}

const struct op_symbol *op_binary_nth_symbol(struct op_binary *binary, size_t nth)
{
	need_symbols(binary);
	return nth < binary->symbols.count ? &binary->symbols.items[nth].symbol : NULL;
}

const struct op_symbol *op_binary_symbol(struct op_binary *binary, uint64_t address)
{
	bool is_module = binary->image.facts.kind == OP_IMAGE_MODULE;
	const struct op_symbol *saved;
	struct op_table_symbol *entry;

	if (!op_binary_elf(binary) || (is_module && !op_module_section_at(binary, address)))
		return saved_symbol(binary, address);
	need_symbols(binary);
	entry = op_table_find(&binary->symbols, address);
	if (!entry && !is_module && !binary->stubs_loaded && is_in_stubs(binary, address)) {
		binary->stubs_loaded = true;
		op_load_stubs(binary);
	}
	if (!entry)
		entry = op_table_find(&binary->stubs, address);
	if (!entry)
		return NULL;
	/* The file knows sizes better, but the kernel's alias reads the same with no file. */
	saved = saved_symbol(binary, address);
	if (saved && saved->address == entry->symbol.address && !entry->owns_name)
		entry->symbol.name = saved->name;
	return &entry->symbol;
}

const uint8_t *op_binary_bytes(struct op_binary *binary, uint64_t address, size_t *available)
{
	const struct op_module_section *section;

	if (!op_binary_elf(binary) || !binary->file.has_code)
		return NULL;
	if (binary->image.facts.kind != OP_IMAGE_MODULE)
		return op_file_bytes_at(&binary->file, address, available);
	section = op_module_section_at(binary, address);
	if (!section || section->file_offset + section->size > binary->file.size)
		return NULL;
	*available = section->start + section->size - address;
	return binary->file.bytes + section->file_offset + (address - section->start);
}

uint64_t op_binary_section_address(struct op_binary *binary, const char *name)
{
	GElf_Shdr header;

	return op_binary_elf(binary) && op_find_section(&binary->file, name, &header) ?
		       header.sh_addr :
		       0;
}

const char *op_binary_section(struct op_binary *binary, uint64_t address, uint64_t *start)
{
	const struct op_module_section *section =
		op_binary_elf(binary) ? op_module_section_at(binary, address) : NULL;

	if (!section)
		return NULL;
	*start = section->start;
	return section->name;
}
