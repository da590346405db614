// SPDX-License-Identifier: GPL-2.0
/* What reports call images, applications and functions. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "profile/internal.h"

/* The part of an address space that one anonymous image stands for. */
#define ANON_WINDOW (1ULL << 32)

static char *name_of(const struct op_profile *profile, const struct op_image *image)
{
	const struct op_image_facts *facts = &image->facts;

	if (op_is_kernel_kind(facts->kind) && profile->hides_kernel)
		return op_strdup("/no-vmlinux");
	switch (facts->kind) {
	case OP_IMAGE_KERNEL:
		return op_strdup(profile->search.recorded_vmlinux ?: "/vmlinux");
	case OP_IMAGE_MODULE:
		return op_format("/%s", image->name);
	case OP_IMAGE_VDSO:
		return op_strdup(facts->flags & OP_IMAGE_COMPAT ? "[vdso32]" : "[vdso]");
	case OP_IMAGE_ANON:
		return op_format("anon (tgid:%" PRIu32 " range:0x%" PRIx64 "-0x%" PRIx64 ")",
				 facts->tgid, facts->base, (uint64_t)(facts->base + ANON_WINDOW));
	}
	return op_strdup(image->name);
}

static bool is_named(const void *profile, uint32_t object, const void *name)
{
	return !strcmp(((const struct op_profile *)profile)->objects[object].name, name);
}

static uint64_t hash_object(const void *profile, uint32_t object)
{
	return op_hash_text(0, ((const struct op_profile *)profile)->objects[object].name);
}

void op_make_objects(struct op_profile *profile)
{
	uint32_t *object_of = op_calloc(profile->session.nr_images, sizeof(*object_of));
	struct op_index index = { 0 };

	for (size_t i = 0; i < profile->session.nr_images; i++) {
		const struct op_image *image = &profile->session.images[i];
		char *name = name_of(profile, image);

		object_of[i] =
			op_index_find(&index, op_hash_text(0, name), is_named, profile, name);
		if (object_of[i] != OP_NOT_FOUND) {
			free(name);
			continue;
		}
		object_of[i] = profile->nr_objects;
		*op_append(profile->objects, profile->nr_objects) =
			(struct op_object){ name, *name == '/' ? op_base_name(name) : name,
					    .kind = image->facts.kind };
		op_index_add(&index, object_of[i], hash_object, profile);
	}
	op_index_free(&index);
	profile->object_of = object_of;
}

bool op_is_c_library(const struct op_object *object)
{
	static const char *const prefixes[] = { "libc.so", "libc-",	 "libm.so",
						"libm-",   "libpthread", "ld-" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!strncmp(object->short_name, prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

uint32_t op_owner(const struct op_profile *profile, const struct op_trace *trace, uint32_t object)
{
	bool in_kernel = op_is_kernel_kind(profile->objects[object].kind);

	return profile->separate & (in_kernel ? OP_SEPARATE_KERNEL : OP_SEPARATE_LIB) ?
		       trace->application :
		       object;
}

const char *op_object_name(const struct op_profile *profile, uint32_t object)
{
	return profile->options->long_filenames ? profile->objects[object].name :
						  profile->objects[object].short_name;
}

const char *op_function_name(const struct op_profile *profile, uint32_t number)
{
	struct op_function *function = &profile->functions[number];

	if (!function->name && function->symbol)
		function->name = op_demangle(function->symbol->name, profile->options->demangling);
	return function->name ?: function->unnamed ? function->unnamed->name : OP_UNNAMED;
}

struct op_line op_function_line(const struct op_profile *profile, uint32_t number)
{
	struct op_function *function = &profile->functions[number];

	if (!function->line_known && function->symbol && function->binary)
		op_binary_first_line(function->binary, function->symbol->address, &function->line);
	function->line_known = true;
	return function->line;
}

struct op_line op_location_line(const struct op_profile *profile, uint32_t number)
{
	const struct op_location *location = &profile->locations[number];
	struct op_line line = { 0 };

	if (location->in_file)
		op_binary_line(profile->binaries[location->image], location->address, &line);
	return line;
}
