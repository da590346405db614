/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding the same code in two profiles. A rebuild changes addresses, directories,
 * library versions and the compiler's suffixes, so only what is left of a name counts.
 */
#ifndef OP_PAIRING_H
#define OP_PAIRING_H

#include "base/strings.h"
#include "profile/profile.h"

enum op_side {
	OP_OLD,
	OP_NEW,
	OP_NR_SIDES
};

#define OP_WHOLE_IMAGE "(whole image)"

struct op_paired_image {
	/* As the newer profile that has it calls it. */
	const char *name;
	/* Its functions are named better in one profile, so it is compared as a whole. */
	bool is_whole;
};

struct op_pairing {
	const struct op_profile *profiles[OP_NR_SIDES];
	struct op_paired_image *images;
	size_t nr_images;
	struct op_strings names;
	/* By object, one of those images; by function, one of those names. */
	uint32_t *image_of[OP_NR_SIDES];
	uint32_t *name_of[OP_NR_SIDES];
};

void op_pair(struct op_pairing *pairing, const struct op_profile *old,
	     const struct op_profile *new);
void op_pairing_free(struct op_pairing *pairing);

#endif
