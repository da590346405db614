// SPDX-License-Identifier: GPL-2.0
#include "profile/pairing.h"

#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"

enum naming {
	NO_NAMES,
	EXPORTED_NAMES,
	ALL_NAMES,
};

static char *key_of(const struct op_profile *profile, uint32_t number)
{
	const struct op_object *object = &profile->objects[number];
	const char *name = op_object_name(profile, number), *version = strstr(name, ".so.");

	if (object->kind == OP_IMAGE_KERNEL ||
	    (op_is_kernel_kind(object->kind) && profile->hides_kernel))
		return op_strdup("[kernel]");
	if (object->kind == OP_IMAGE_ANON && !strncmp(name, "anon (", strlen("anon (")))
		return op_strdup("anon");
	return version ? op_format("%.*s.so", (int)(version - name), name) : op_strdup(name);
}

static void pair_images(struct op_pairing *pairing, enum op_side side, struct op_strings *keys)
{
	const struct op_profile *profile = pairing->profiles[side];

	pairing->image_of[side] = op_calloc(profile->nr_objects, sizeof(uint32_t));
	for (size_t i = 0; i < profile->nr_objects; i++) {
		uint32_t image = op_strings_take(keys, key_of(profile, i));

		if (image == pairing->nr_images)
			op_append(pairing->images, pairing->nr_images)->is_whole = false;
		pairing->images[image].name =
			strcmp(keys->items[image], "anon") ? op_object_name(profile, i) : "anon";
		pairing->image_of[side][i] = image;
	}
}

/* A new array of each image's samples as a program. @main_program gets the one with most of all. */
static uint64_t *count_programs(const struct op_pairing *pairing, enum op_side side,
				uint32_t *main_program)
{
	const struct op_profile *profile = pairing->profiles[side];
	uint64_t *samples = op_calloc(pairing->nr_images, sizeof(*samples)), total = 0;

	for (size_t i = 0; i < profile->nr_traces; i++) {
		samples[pairing->image_of[side][profile->traces[i].application]] +=
			profile->traces[i].count;
		total += profile->traces[i].count;
	}
	*main_program = OP_NOT_FOUND;
	for (size_t i = 0; i < pairing->nr_images; i++) {
		if (samples[i] > total / 2)
			*main_program = i;
	}
	return samples;
}

/* Profiles of "app-old" and of "app-new" are of one program. */
static void pair_renamed_program(struct op_pairing *pairing)
{
	const struct op_profile *profile = pairing->profiles[OP_OLD];
	uint32_t old, new;
	uint64_t *in_old = count_programs(pairing, OP_OLD, &old);
	uint64_t *in_new = count_programs(pairing, OP_NEW, &new);

	if (old != OP_NOT_FOUND && new != OP_NOT_FOUND && !in_new[old] && !in_old[new]) {
		op_warn("%s is taken for the old build of %s.", pairing->images[old].name,
			pairing->images[new].name);
		for (size_t i = 0; i < profile->nr_objects; i++) {
			if (pairing->image_of[OP_OLD][i] == old)
				pairing->image_of[OP_OLD][i] = new;
		}
	}
	free(in_old);
	free(in_new);
}

static enum naming naming_of(const struct op_profile *profile, uint32_t number)
{
	const struct op_image *image = &profile->session.images[number];
	struct op_binary *binary = profile->binaries[number];

	if (op_is_kernel_kind(image->facts.kind))
		return !profile->hides_kernel && (image->nr_symbols || op_binary_elf(binary)) ?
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
		bool *seen = op_calloc(profile->session.nr_images, sizeof(*seen));

		for (size_t i = 0; i < profile->nr_locations; i++) {
			uint32_t image = profile->locations[i].image;

			if (!seen[image])
				namings[pairing->image_of[side][profile->object_of[image]]] |=
					1 << naming_of(profile, image);
			seen[image] = true;
		}
		free(seen);
	}
	for (size_t i = 0; i < pairing->nr_images; i++)
		pairing->images[i].is_whole = namings[i] & (namings[i] - 1);
	free(namings);
}

static void warn_of_whole_images(const struct op_pairing *pairing)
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

/* An unnamed function is known by its address, which means nothing in another build. */
static bool *find_unchanged_objects(const struct op_pairing *pairing, enum op_side side)
{
	const struct op_profile *profile = pairing->profiles[side],
				*other = pairing->profiles[!side];
	bool *unchanged = op_calloc(profile->nr_objects, sizeof(*unchanged));

	for (size_t i = 0; profile->bounds && i < profile->session.nr_images; i++) {
		const struct op_image_facts *ours = &profile->session.images[i].facts;

		for (size_t j = 0; ours->build_id_size && j < other->session.nr_images; j++)
			unchanged[profile->object_of[i]] |=
				!memcmp(ours->build_id, other->session.images[j].facts.build_id,
					ours->build_id_size);
	}
	return unchanged;
}

static void pair_functions(struct op_pairing *pairing, enum op_side side)
{
	const struct op_profile *profile = pairing->profiles[side];
	bool *unchanged = find_unchanged_objects(pairing, side);

	pairing->name_of[side] = op_calloc(profile->nr_functions, sizeof(uint32_t));
	for (size_t i = 0; i < profile->nr_functions; i++) {
		const struct op_function *function = &profile->functions[i];
		char *name;

		if (pairing->images[pairing->image_of[side][function->object]].is_whole)
			name = op_strdup(OP_WHOLE_IMAGE);
		else if (function->unnamed && !unchanged[function->object])
			name = op_strdup(OP_UNNAMED);
		else
			name = op_function_stem(profile, i, profile->options->demangling);
		pairing->name_of[side][i] = op_strings_take(&pairing->names, name);
	}
	free(unchanged);
}

void op_pair(struct op_pairing *pairing, const struct op_profile *old, const struct op_profile *new)
{
	struct op_strings keys = { 0 };

	*pairing = (struct op_pairing){ .profiles = { old, new } };
	pair_images(pairing, OP_OLD, &keys);
	pair_images(pairing, OP_NEW, &keys);
	op_strings_free(&keys);
	pair_renamed_program(pairing);
	if (!new->options->images_only)
		find_whole_images(pairing);
	warn_of_whole_images(pairing);
	pair_functions(pairing, OP_OLD);
	pair_functions(pairing, OP_NEW);
}

void op_pairing_free(struct op_pairing *pairing)
{
	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		free(pairing->image_of[side]);
		free(pairing->name_of[side]);
	}
	free(pairing->images);
	op_strings_free(&pairing->names);
}
