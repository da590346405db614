/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding the same code in two profiles, for every report that compares them. A rebuild changes
 * addresses, directories, library versions and the compiler's suffixes, so only what is left
 * of a name counts.
 */
#ifndef OP_PAIRING_H
#define OP_PAIRING_H

#include <string.h>

#include "profile/path_pairs.h"
#include "profile/profile.h"

#define OP_WHOLE_IMAGE "(whole image)"

struct op_paired_image {
	/* As the newer profile that has it calls it, with enough of its path to be unique. */
	const char *name;
	/* Its functions are named better in one profile, so it is compared as a whole. */
	bool is_whole;
};

struct op_pairing {
	const struct op_profile *profiles[OP_NR_SIDES];
	struct op_paired_image *images;
	size_t nr_images;
	struct op_strings names;
	/* By object, one of those images; by function, a name, which copies of it share. */
	uint32_t *image_of[OP_NR_SIDES];
	uint32_t *name_of[OP_NR_SIDES];
};

void op_pair(struct op_pairing *pairing, const struct op_profile *old,
	     const struct op_profile *new);
/*
 * For reports that list a compiler's copies apart. A new array that gives, for each
 * function of the new profile, the one function of the old that it is; or OP_NOT_FOUND.
 */
uint32_t *op_find_old_functions(const struct op_pairing *pairing);
/* Says which images a comparison of costs cannot divide into functions. */
void op_warn_of_whole_images(const struct op_pairing *pairing);
void op_pairing_free(struct op_pairing *pairing);

/* A step of op_pair(). */
void op_pair_images(struct op_pairing *pairing);

/* Such an object's name holds the number of its process, which no other run has. */
static inline bool op_is_generated(const struct op_object *object)
{
	return object->kind == OP_IMAGE_ANON && !strncmp(object->name, "anon (", strlen("anon ("));
}

#endif
