// SPDX-License-Identifier: GPL-2.0
/* Whether a file is the one that was profiled. */
#include <stdlib.h>
#include <string.h>

#include "symbols/internal.h"

bool op_image_has_identity(const struct op_image *image)
{
	if (image->facts.flags & OP_IMAGE_NO_IDENTITY)
		return false;
	return image->facts.build_id_size || image->facts.text_hash ||
	       image->facts.kind == OP_IMAGE_KERNEL;
}

static uint64_t text_hash(const struct op_file *file)
{
	uint64_t headers_end =
		file->header.e_phoff + (uint64_t)file->header.e_phnum * file->header.e_phentsize;
	uint64_t hash = OP_TEXT_HASH_SEED;
	GElf_Phdr segment;

	for (size_t i = 0; op_next_segment(file, &i, PT_LOAD, &segment);) {
		uint64_t start = segment.p_offset > headers_end ? segment.p_offset : headers_end;
		uint64_t end = segment.p_offset + segment.p_filesz;

		if (segment.p_flags & PF_X && start < end)
			hash = op_text_hash(hash, file->bytes + start, end - start);
	}
	return hash;
}

char *op_kernel_release(const struct op_image *image)
{
	return op_format("%.*s", (int)strcspn(image->name, " "), image->name);
}

/* The banner reads "Linux version RELEASE (BUILDER) (COMPILER) VERSION\n". */
static bool has_banner(const struct op_file *file, const struct op_image *image)
{
	char *release = op_kernel_release(image);
	char *start = op_format("Linux version %s ", release);
	char *end = op_format("%s\n", image->name + strlen(release));
	const uint8_t *banner = NULL;
	GElf_Sym symbol;
	size_t size = 0;
	bool found;

	if (op_find_global(file, "linux_banner", &symbol))
		banner = op_file_bytes_at(file, symbol.st_value, &size);
	if (banner)
		size = strnlen((const char *)banner, size);
	found = banner && memmem(banner, size, start, strlen(start)) &&
		memmem(banner, size, end, strlen(end));
	free(release);
	free(start);
	free(end);
	return found;
}

int op_check_identity(const struct op_file *file, const struct op_image *image,
		      struct op_error *error)
{
	const struct op_image_facts *facts = &image->facts;

	if (!op_image_has_identity(image))
		return op_fail(error, "nothing was recorded to check it against");
	if (facts->build_id_size) {
		if (!op_file_has_build_id(file, facts->build_id, facts->build_id_size))
			return op_fail(error, "its build ID differs");
	} else if (facts->kind == OP_IMAGE_KERNEL) {
		if (!has_banner(file, image))
			return op_fail(error, "its version banner differs");
	} else if (!file->has_code || text_hash(file) != facts->text_hash) {
		return op_fail(error, "its code differs");
	}
	return 0;
}

bool op_file_is_image(const char *path, const struct op_image *image)
{
	/* Callers ask about one file for each image in turn. */
	static struct op_file last;
	static bool usable;
	struct op_error error;

	if (!last.path || strcmp(last.path, path) || op_file_has_changed(&last)) {
		op_file_close(&last);
		usable = !op_file_open(&last, path, &error);
	}
	return usable && !op_check_identity(&last, image, &error);
}

static const char *boot_image_kind(const struct op_file *file)
{
	static const struct {
		size_t offset;
		const char *magic;
		const char *kind;
	} formats[] = {
		{ 0x00, "\x27\x05\x19\x56", "a uImage" },
		{ 0x24, "\x18\x28\x6f\x01", "a zImage" },
		{ 0x24, "\x01\x6f\x28\x18", "a zImage" },
		{ 0x38, "ARM\x64", "an arm64 Image" },
		{ 0x04, "zimg", "a compressed EFI image" },
		{ 0x202, "HdrS", "a bzImage" },
		{ 0x00, "\xd0\x0d\xfe\xed", "a FIT image or a device tree" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (file->size >= formats[i].offset + 4 &&
		    !memcmp(file->bytes + formats[i].offset, formats[i].magic, 4))
			return formats[i].kind;
	}
	return NULL;
}

int op_check_vmlinux(const char *path, struct op_error *error)
{
	static const char wanted[] =
		"give the ELF file named vmlinux, from the top of the kernel's build directory";
	struct op_error cause;
	struct op_file file;
	GElf_Sym anchor;
	int result = 0;

	if (op_file_open(&file, path, &cause)) {
		const char *kind = boot_image_kind(&file);

		if (kind)
			result = op_fail(error, "%s is %s, which has no symbols: %s", path, kind,
					 wanted);
		else
			result = op_fail(error, "cannot use %s: %s; %s", path, cause.text, wanted);
	} else if (!op_find_global(&file, OP_KERNEL_ANCHOR_SYMBOL, &anchor)) {
		result = op_fail(error, "%s has no kernel symbols: %s", path, wanted);
	}
	op_file_close(&file);
	return result;
}
