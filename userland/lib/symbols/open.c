// SPDX-License-Identifier: GPL-2.0
/* Opening a binary's file and its debug file, each when it is first needed. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/internal.h"
#include "tar/tar.h"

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

enum op_binary_state op_binary_state(struct op_binary *binary)
{
	op_binary_elf(binary);
	return binary->state;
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
