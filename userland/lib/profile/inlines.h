/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that were inlined at each location, looked up once. */
#ifndef OP_INLINES_H
#define OP_INLINES_H

#include "profile/profile.h"

/* Innermost first. The last link is the function that holds the code, and has no name. */
struct op_chain {
	struct op_inlined *links;
	size_t length;
};

struct op_inlines {
	const struct op_profile *profile;
	struct op_chain *chains;
};

void op_inlines_init(struct op_inlines *inlines, const struct op_profile *profile);
void op_inlines_free(struct op_inlines *inlines);
/* At least one link. */
const struct op_chain *op_chain_at(struct op_inlines *inlines, uint32_t location);

#endif
