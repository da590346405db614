// SPDX-License-Identifier: GPL-2.0
/* The paths at which an image's files may be. A path is only a hint: identity decides. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "symbols/internal.h"

#define DEBUG_DIR "/usr/lib/debug"

struct hunt {
	struct op_binary *binary;
	/* Why @file will not do, as a clause. */
	int (*check)(const struct hunt *hunt, const struct op_file *file, struct op_error *error);
	/* Whether a file that passes is worth ending the hunt for. */
	bool (*suffices)(const struct op_file *file);
	struct op_file *found;
	bool done;
	const void *id;
	size_t id_size;
	uint32_t crc;
	/* The first file that was there and would not do. */
	char *refusal;
	enum op_binary_state refusal_state;
};

static void refuse(struct hunt *hunt, enum op_binary_state state, const char *path, const char *why)
{
	const struct op_image *image = &hunt->binary->image;

	if (hunt->refusal)
		return;
	hunt->refusal_state = state;
	if (state == OP_BINARY_UNREADABLE)
		hunt->refusal = op_format("%s cannot be used: %s.", path, why);
	else
		hunt->refusal = op_format(
			"%s does not match the %s that was profiled, and is not used: %s.", path,
			image->facts.kind == OP_IMAGE_KERNEL ? "kernel" : op_base_name(image->name),
			why);
}

/* A file that is only @guessed to be this image's draws no warning. */
static void consider(struct hunt *hunt, const char *path, bool guessed)
{
	struct op_error error = { "found" };
	struct op_file file;

	if (hunt->done || !path)
		return;
	if (op_file_open(&file, path, &error)) {
		if (errno != ENOENT && !guessed)
			refuse(hunt, OP_BINARY_UNREADABLE, path, error.text);
	} else if (hunt->check(hunt, &file, &error)) {
		if (!guessed)
			refuse(hunt, OP_BINARY_MISMATCHED, path, error.text);
	} else {
		hunt->done = hunt->suffices(&file);
		if (hunt->done || !hunt->found->elf ||
		    op_file_has_symbols(&file) > op_file_has_symbols(hunt->found)) {
			op_file_close(hunt->found);
			*hunt->found = file;
			file = (struct op_file){ 0 };
		}
	}
	if (hunt->binary->search->verbose) {
		char *line = op_format("tried %s: %s", path, error.text);
		char *printable = op_printable(line);

		fprintf(stderr, "%s\n", printable);
		free(printable);
		free(line);
	}
	op_file_close(&file);
}

static void try_and_free(struct hunt *hunt, char *path)
{
	consider(hunt, path, false);
	free(path);
}

static bool has_root(const struct op_search *search)
{
	return search->root || !search->only_archives;
}

static void OP_PRINTF(2, 3) try_in_root(struct hunt *hunt, const char *format, ...)
{
	va_list arguments;
	char *path;
	int length;

	if (hunt->done || !has_root(hunt->binary->search))
		return;
	va_start(arguments, format);
	length = vasprintf(&path, format, arguments);
	va_end(arguments);
	if (length < 0)
		op_die("out of memory");
	try_and_free(hunt, op_path_under(hunt->binary->search->root, path));
	free(path);
}

/* With no @name, tries the files that have the build ID. */
static void try_in_tree(struct hunt *hunt, const char *directory, const char *name)
{
	for (size_t nth = 0; !hunt->done; nth++) {
		const char *path =
			name ? op_find_by_name(directory, name, nth) :
			       op_find_by_build_id(directory, hunt->id, hunt->id_size, nth);

		if (!path)
			break;
		consider(hunt, path, false);
	}
}

static void try_in_every_tree(struct hunt *hunt, const char *name)
{
	const char *list = hunt->binary->search->image_path;

	while (list && *(list += strspn(list, ","))) {
		char *directory = op_format("%.*s", (int)strcspn(list, ","), list);

		try_in_tree(hunt, directory, name);
		list += strlen(directory);
		free(directory);
	}
}

static void try_in_image_path(struct hunt *hunt, const char *stem, const char *suffix)
{
	char *name = op_format("%s%s", stem, suffix);

	try_in_every_tree(hunt, name);
	free(name);
}

/* A program that ran from a memfd, or was renamed as it was installed, has no name to go by. */
static void try_any_name(struct hunt *hunt)
{
	if (hunt->id_size && hunt->binary->image.facts.kind == OP_IMAGE_FILE)
		try_in_every_tree(hunt, NULL);
}

static void try_fetching(struct hunt *hunt, bool debug_file)
{
	const struct op_search *search = hunt->binary->search;

	if (!hunt->done && hunt->id_size && search->fetch)
		try_and_free(hunt, search->fetch(hunt->id, hunt->id_size, debug_file));
}

static char *hex_of(const uint8_t *bytes, size_t size)
{
	char *hex = op_calloc(size + 1, 2);

	for (size_t i = 0; i < size; i++)
		sprintf(hex + 2 * i, "%02x", bytes[i]);
	return hex;
}

static void try_build_id(struct hunt *hunt, const char *suffix)
{
	char *hex;

	if (hunt->id_size < 2)
		return;
	hex = hex_of(hunt->id, hunt->id_size);
	try_in_root(hunt, DEBUG_DIR "/.build-id/%.2s/%s%s", hex, hex + 2, suffix);
	try_in_root(hunt, "/usr/lib/.build-id/%.2s/%s%s", hex, hex + 2, suffix);
	try_in_image_path(hunt, hex + 2, suffix);
	free(hex);
}

char *op_archived_path(const char *archive, const struct op_image *image, enum op_archived which)
{
	static const char *const names[] = { "file", "debug", "shared-debug" };
	const struct op_image_facts *facts = &image->facts;
	char *key, *path;

	if (facts->build_id_size)
		key = hex_of(facts->build_id, facts->build_id_size);
	else if (facts->kind == OP_IMAGE_KERNEL)
		key = op_format("kernel-%016" PRIx64,
				op_text_hash(OP_TEXT_HASH_SEED, (const uint8_t *)image->name,
					     strlen(image->name)));
	else
		key = op_format("text-%016" PRIx64, facts->text_hash);
	path = op_format("%s/images/%s/%s", archive, key, names[which]);
	free(key);
	return path;
}

static void try_archive(struct hunt *hunt, enum op_archived which)
{
	const struct op_binary *binary = hunt->binary;

	for (size_t i = 0; i < binary->search->nr_archives; i++)
		try_and_free(hunt,
			     op_archived_path(binary->search->archives[i], &binary->image, which));
}

static void try_program_paths(struct hunt *hunt)
{
	const char *path = hunt->binary->image.name;

	try_in_root(hunt, "%s", path);
	/* Of a board and its sysroot, only one may have merged /lib into /usr. */
	if (hunt->binary->search->root && !strncmp(path, "/usr/", 5))
		try_in_root(hunt, "%s", path + 4);
	else if (hunt->binary->search->root)
		try_in_root(hunt, "/usr%s", path);
	try_in_image_path(hunt, op_base_name(path), "");
}

static void try_kernel_paths(struct hunt *hunt)
{
	const struct op_search *search = hunt->binary->search;
	char *release = op_kernel_release(&hunt->binary->image);

	consider(hunt, search->vmlinux, false);
	if (search->recorded_vmlinux) {
		try_in_root(hunt, "%s", search->recorded_vmlinux);
		try_in_image_path(hunt, op_base_name(search->recorded_vmlinux), "");
	}
	try_in_image_path(hunt, "vmlinux", "");
	try_in_image_path(hunt, "vmlinux-", release);
	try_in_root(hunt, "/boot/vmlinux-%s", release);
	try_in_root(hunt, DEBUG_DIR "/boot/vmlinux-%s", release);
	try_in_root(hunt, DEBUG_DIR "/lib/modules/%s/vmlinux", release);
	try_in_root(hunt, "/lib/modules/%s/build/vmlinux", release);
	free(release);
}

static void try_module_file(struct hunt *hunt, const char *stem)
{
	static const char *const suffixes[] = { ".ko", ".ko.xz", ".ko.gz", ".ko.zst", ".ko.debug" };
	static const char *const trees[] = { "/lib/modules", DEBUG_DIR "/lib/modules" };
	const struct op_search *search = hunt->binary->search;

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *name = op_format("%s%s", stem, suffixes[i]);

		try_in_image_path(hunt, name, "");
		for (size_t j = 0; j < ARRAY_SIZE(trees) && has_root(search); j++) {
			char *tree = op_path_under(search->root, trees[j]);

			try_in_tree(hunt, tree, name);
			free(tree);
		}
		free(name);
	}
}

/* Any underscore in a module's name may be a dash in its file's. */
static void try_module_spellings(struct hunt *hunt, char *name, char *from, int changes_left)
{
	char *underscore = strchr(from, '_');

	if (!underscore || !changes_left) {
		try_module_file(hunt, name);
		return;
	}
	try_module_spellings(hunt, name, underscore + 1, changes_left - 1);
	*underscore = '-';
	try_module_spellings(hunt, name, underscore + 1, changes_left - 1);
	*underscore = '_';
}

/* As the kernel's build names them, and as "make vdso_install" does. */
static void try_vdso_paths(struct hunt *hunt)
{
	static const char *const names[] = { "vdso.so", "vdso32.so", "vdso64.so" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		try_in_image_path(hunt, names[i], ".dbg");
		try_in_image_path(hunt, names[i], "");
	}
}

static void try_usual_paths(struct hunt *hunt)
{
	const struct op_binary *binary = hunt->binary;

	for (size_t i = 0; i < binary->search->nr_files; i++) {
		const char *path = binary->search->files[i];

		consider(hunt, path, strcmp(op_base_name(path), op_base_name(binary->image.name)));
	}
	if (binary->image.facts.kind == OP_IMAGE_FILE) {
		try_program_paths(hunt);
	} else if (binary->image.facts.kind == OP_IMAGE_KERNEL) {
		try_kernel_paths(hunt);
	} else if (binary->image.facts.kind == OP_IMAGE_VDSO) {
		try_vdso_paths(hunt);
	} else if (binary->image.facts.kind == OP_IMAGE_MODULE) {
		char *name = op_strdup(binary->image.name);

		try_module_spellings(hunt, name, name, 8);
		free(name);
	}
	try_build_id(hunt, "");
}

static int check_image(const struct hunt *hunt, const struct op_file *file, struct op_error *error)
{
	const struct op_image *image = &hunt->binary->image;
	GElf_Sym anchor;

	if (op_check_identity(file, image, error))
		return -1;
	if (image->facts.kind == OP_IMAGE_KERNEL &&
	    !op_find_global(file, OP_KERNEL_ANCHOR_SYMBOL, &anchor))
		return op_fail(error, "it is stripped");
	if ((image->facts.kind == OP_IMAGE_MODULE) != (file->header.e_type == ET_REL))
		return op_fail(error, "it is another type of ELF file");
	return 0;
}

static void explain_absence(struct op_binary *binary)
{
	const struct op_image *image = &binary->image;

	binary->state = OP_BINARY_MISSING;
	if (image->facts.kind == OP_IMAGE_FILE)
		op_binary_complain(binary, "%s could not be found.%s", image->name,
				   image->facts.flags & OP_IMAGE_DELETED ?
					   " It was deleted or replaced while it ran." :
					   "");
	else if (image->nr_symbols)
		binary->state = OP_BINARY_NO_FILE;
	else if (image->facts.kind == OP_IMAGE_KERNEL)
		op_binary_complain(
			binary,
			"the kernel gave no symbols of its own: name its functions with --vmlinux=FILE.");
	else
		op_binary_complain(
			binary, "%s.ko could not be found. Give its directory with --image-path.",
			image->name);
}

static bool has_code(const struct op_file *file)
{
	return file->has_code;
}

void op_seek_file(struct op_binary *binary)
{
	struct hunt hunt = {
		.binary = binary,
		.check = check_image,
		.suffices = has_code,
		.found = &binary->file,
		.id = binary->image.facts.build_id,
		.id_size = binary->image.facts.build_id_size,
	};

	try_archive(&hunt, OP_ARCHIVED_FILE);
	try_usual_paths(&hunt);
	if (!binary->file.elf && hunt.id_size) {
		try_build_id(&hunt, ".debug");
		try_in_image_path(&hunt, op_base_name(binary->image.name), ".debug");
	}
	if (!binary->file.elf)
		try_any_name(&hunt);
	try_fetching(&hunt, false);
	if (!binary->file.elf)
		try_fetching(&hunt, true);
	if (binary->file.elf) {
		binary->state = OP_BINARY_FOUND;
	} else if (hunt.refusal) {
		binary->state = hunt.refusal_state;
		op_binary_complain(binary, "%s", hunt.refusal);
	} else {
		explain_absence(binary);
	}
	free(hunt.refusal);
}

static uint32_t crc_of(const struct op_file *file)
{
	return crc32_z(0, file->bytes, file->size);
}

static int check_debug(const struct hunt *hunt, const struct op_file *file, struct op_error *error)
{
	const struct op_binary *binary = hunt->binary;

	if (!hunt->id_size && !file->has_code) {
		if (crc_of(file) != hunt->crc)
			return op_fail(error, "its checksum differs from the debug link's");
	} else if (op_check_identity(file, &binary->image, error)) {
		return -1;
	}
	/* Prelinking moves every address and keeps the build ID. */
	if (file->header.e_entry != binary->file.header.e_entry ||
	    file->header.e_type != binary->file.header.e_type)
		return op_fail(error, "its addresses differ");
	return 0;
}

static void try_debug_link(struct hunt *hunt, const char *name)
{
	const char *recorded = hunt->binary->image.name, *actual = hunt->binary->file.path;
	int directory = op_base_name(recorded) - recorded;

	if (actual) {
		int beside = op_base_name(actual) - actual;

		try_and_free(hunt, op_format("%.*s%s", beside, actual, name));
		try_and_free(hunt, op_format("%.*s.debug/%s", beside, actual, name));
	}
	if (*recorded == '/')
		try_in_root(hunt, DEBUG_DIR "%.*s%s", directory, recorded, name);
	try_in_image_path(hunt, name, "");
}

void op_seek_debug_file(struct op_binary *binary)
{
	struct hunt hunt = {
		.binary = binary,
		.check = check_debug,
		.suffices = op_file_has_dwarf,
		.found = &binary->debug,
		.id = binary->image.facts.build_id,
		.id_size = binary->image.facts.build_id_size,
	};
	const char *link = dwelf_elf_gnu_debuglink(binary->file.elf, &hunt.crc);
	char *usual = op_format("%s.debug", op_base_name(binary->image.name));

	try_archive(&hunt, OP_ARCHIVED_DEBUG);
	try_build_id(&hunt, ".debug");
	if (link)
		try_debug_link(&hunt, op_base_name(link));
	if (hunt.id_size && !(link && !strcmp(link, usual)))
		try_debug_link(&hunt, usual);
	if (!hunt.done && hunt.refusal)
		op_binary_complain(binary, "%s", hunt.refusal);
	/* A copy that was never stripped serves as well. */
	try_usual_paths(&hunt);
	if (binary->image.facts.flags & OP_IMAGE_DELETED)
		try_any_name(&hunt);
	try_fetching(&hunt, true);
	free(hunt.refusal);
	free(usual);
}

static int check_shared(const struct hunt *hunt, const struct op_file *file, struct op_error *error)
{
	if (!op_file_has_build_id(file, hunt->id, hunt->id_size))
		return op_fail(error, "its build ID differs");
	return 0;
}

static bool always(const struct op_file *file)
{
	return file;
}

void op_seek_shared_debug_file(struct op_binary *binary, const char *user, const char *name,
			       const void *id, size_t id_size)
{
	struct hunt hunt = {
		.binary = binary,
		.check = check_shared,
		.suffices = always,
		.found = &binary->shared_debug,
		.id = id,
		.id_size = id_size,
	};

	try_archive(&hunt, OP_ARCHIVED_SHARED_DEBUG);
	try_build_id(&hunt, ".debug");
	if (*name == '/')
		try_in_root(&hunt, "%s", name);
	else if (user)
		try_and_free(&hunt,
			     op_format("%.*s%s", (int)(op_base_name(user) - user), user, name));
	try_in_image_path(&hunt, op_base_name(name), "");
	try_fetching(&hunt, true);
	free(hunt.refusal);
}
