// SPDX-License-Identifier: GPL-2.0
/* The first half of op_pair(): which image is which. */
#include <stdlib.h>
#include <string.h>

#include "profile/pairing.h"

enum naming {
	NO_NAMES,
	EXPORTED_NAMES,
	ALL_NAMES,
};

/* What no rebuild changes of an object's name. */
static char *group_of(const struct op_profile *profile, uint32_t number)
{
	const struct op_object *object = &profile->images.objects[number];
	const char *name = op_object_name(profile, number), *version = strstr(name, ".so.");

	if (object->kind == OP_IMAGE_KERNEL ||
	    (op_is_kernel_kind(object->kind) && profile->images.hides_kernel))
		return op_strdup("kernel");
	if (op_is_generated(object))
		return op_strdup("anon");
	if (object->kind == OP_IMAGE_UNKNOWN)
		return op_format("task %s", name);
	return version ? op_format("file %.*s.so", (int)(version - name), name) :
			 op_format("file %s", name);
}

static uint32_t add_object(struct op_path_pairs *paths, enum op_side side,
			   const struct op_profile *profile, uint32_t number)
{
	const struct op_object *object = &profile->images.objects[number];
	struct op_paired_path path = { side, object->name,
				       .name = op_object_name(profile, number) };
	char *group = group_of(profile, number);

	path.is_script = object->kind == OP_IMAGE_SCRIPT || object->kind == OP_IMAGE_ANON;
	if (op_is_generated(object))
		path = (struct op_paired_path){ side, "anon", .name = "anon" };
	number = op_add_path(paths, path, group);
	free(group);
	return number;
}

/* A new array. One build under two paths, as containers have it, is one file: the first. */
static uint32_t *find_first_copies(const struct op_profile *profile)
{
	uint32_t *first_copy = op_calloc(profile->images.nr_objects, sizeof(*first_copy)),
		 *firsts = NULL;
	struct op_strings builds = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < profile->images.nr_objects; i++)
		first_copy[i] = i;
	for (size_t i = 0; i < profile->images.count; i++) {
		const struct op_image *image = &profile->recording.session.images[i];
		uint32_t object = profile->images.object_of[i], build;

		if (image->facts.kind != OP_IMAGE_FILE || !image->facts.build_id_size)
			continue;
		build = op_strings_take(&builds, op_archived_path(op_object_name(profile, object),
								  image, OP_ARCHIVED_FILE));
		if (build == count)
			*op_append(firsts, count) = object;
		first_copy[object] = firsts[build];
	}
	op_strings_free(&builds);
	free(firsts);
	return first_copy;
}

/* Only what was selected has a path: the rest would be false rivals. */
static void add_objects(struct op_pairing *pairing, enum op_side side, struct op_path_pairs *paths)
{
	const struct op_profile *profile = pairing->profiles[side];
	uint32_t *path_of = op_calloc(profile->images.nr_objects, sizeof(*path_of));
	uint32_t *first_copy = find_first_copies(profile);
	bool *is_used = op_calloc(profile->images.nr_objects, sizeof(*is_used));

	for (size_t i = 0; i < profile->nr_functions; i++)
		is_used[profile->functions[i].object] = true;
	op_for_each_trace(trace, profile)
		is_used[trace->application] = true;
	for (size_t i = 0; i < profile->images.nr_objects; i++)
		path_of[i] =
			is_used[i] ? add_object(paths, side, profile, first_copy[i]) : OP_NOT_FOUND;
	pairing->image_of[side] = path_of;
	free(is_used);
	free(first_copy);
}

static void pair_by_path(struct op_pairing *pairing)
{
	struct op_path_pairs paths = { 0 };

	add_objects(pairing, OP_OLD, &paths);
	add_objects(pairing, OP_NEW, &paths);
	op_pair_paths(&paths);
	for (size_t i = 0; i < paths.count; i++)
		op_append(pairing->images, pairing->nr_images)->name = paths.items[i].name;
	for (size_t i = 0; i < pairing->profiles[OP_OLD]->images.nr_objects; i++) {
		uint32_t *image = &pairing->image_of[OP_OLD][i];

		if (*image != OP_NOT_FOUND)
			*image = op_path_pair(&paths, *image);
	}
	op_path_pairs_free(&paths);
}

static bool has_image(const struct op_pairing *pairing, enum op_side side, uint32_t image)
{
	for (size_t i = 0; i < pairing->profiles[side]->images.nr_objects; i++) {
		if (pairing->image_of[side][i] == image)
			return true;
	}
	return false;
}

/* Profiles of "app-old" and of "app-new" are of one program, unless either has both. */
static void pair_renamed(struct op_pairing *pairing, uint32_t old, uint32_t new)
{
	const struct op_profile *profile = pairing->profiles[OP_OLD];

	if (old == OP_NOT_FOUND || new == OP_NOT_FOUND || has_image(pairing, OP_NEW, old) ||
	    has_image(pairing, OP_OLD, new))
		return;
	if (!profile->options->quiet)
		op_warn("%s is taken for the old build of %s.", pairing->images[old].name,
			pairing->images[new].name);
	for (size_t i = 0; i < profile->images.nr_objects; i++) {
		if (pairing->image_of[OP_OLD][i] == old)
			pairing->image_of[OP_OLD][i] = new;
	}
}

/* The program or library that all of a profile is listed under, or OP_NOT_FOUND. */
static uint32_t only_owner(const struct op_pairing *pairing, enum op_side side)
{
	const struct op_profile *profile = pairing->profiles[side];
	uint32_t only = OP_NOT_FOUND;

	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_trace *trace = &profile->traces[i];
		uint32_t object = profile->functions[op_trace_function(profile, trace, 0)].object;
		uint32_t owner = op_owner(profile, trace, object);

		if ((i && pairing->image_of[side][owner] != only) ||
		    profile->images.objects[owner].kind == OP_IMAGE_SCRIPT)
			return OP_NOT_FOUND;
		only = pairing->image_of[side][owner];
	}
	return only;
}

/* The program that has most of a profile's samples, or OP_NOT_FOUND. */
static uint32_t main_program(const struct op_pairing *pairing, enum op_side side)
{
	const struct op_profile *profile = pairing->profiles[side];
	uint64_t *samples = op_calloc(pairing->nr_images, sizeof(*samples)), total = 0;
	uint32_t found = OP_NOT_FOUND;

	op_for_each_trace(trace, profile) {
		samples[pairing->image_of[side][trace->application]] += trace->count;
		total += trace->count;
	}
	for (size_t i = 0; i < pairing->nr_images; i++) {
		if (samples[i] > total / 2)
			found = i;
	}
	free(samples);
	return found;
}

static enum naming naming_of(const struct op_profile *profile, uint32_t number)
{
	const struct op_image *image = &profile->recording.session.images[number];
	struct op_binary *binary = profile->images.binaries[number];

	if (op_is_kernel_kind(image->facts.kind))
		return !profile->images.hides_kernel &&
				       (image->nr_symbols || op_binary_elf(binary)) ?
			       ALL_NAMES :
			       NO_NAMES;
	if (image->facts.kind != OP_IMAGE_FILE)
		return ALL_NAMES;
	if (!op_binary_elf(binary))
		return NO_NAMES;
	return op_binary_is_stripped(binary) && !op_binary_debug_elf(binary) ? EXPORTED_NAMES :
									       ALL_NAMES;
}

/* Otherwise each function of a build that is still at hand would seem to be new. */
static void find_whole_images(struct op_pairing *pairing)
{
	uint8_t *namings = op_calloc(pairing->nr_images, sizeof(*namings));

	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		const struct op_profile *profile = pairing->profiles[side];
		bool *seen = op_calloc(profile->images.count, sizeof(*seen));

		for (size_t i = 0; i < profile->nr_locations; i++) {
			uint32_t image = profile->locations[i].image;
			uint32_t paired = pairing->image_of[side][profile->images.object_of[image]];

			if (!seen[image] && paired != OP_NOT_FOUND)
				namings[paired] |= 1 << naming_of(profile, image);
			seen[image] = true;
		}
		free(seen);
	}
	for (size_t i = 0; i < pairing->nr_images; i++)
		pairing->images[i].is_whole = namings[i] & (namings[i] - 1);
	free(namings);
}

void op_warn_of_whole_images(const struct op_pairing *pairing)
{
	const char *first = NULL;
	size_t count = 0;

	for (size_t i = 0; i < pairing->nr_images; i++) {
		if (pairing->images[i].is_whole && !count++)
			first = pairing->images[i].name;
	}
	if (count)
		op_warn("%s%s compared as a whole, because one profile lacks names that the other has. Keep a profile with its programs before rebuilding: oparchive --file=old.op",
			first, count > 1 ? " and others are each" : " is");
}

void op_pair_images(struct op_pairing *pairing)
{
	pair_by_path(pairing);
	pair_renamed(pairing, main_program(pairing, OP_OLD), main_program(pairing, OP_NEW));
	pair_renamed(pairing, only_owner(pairing, OP_OLD), only_owner(pairing, OP_NEW));
	if (pairing->profiles[OP_NEW]->options->detail != OP_DETAIL_IMAGES)
		find_whole_images(pairing);
}
