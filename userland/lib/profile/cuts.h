/* SPDX-License-Identifier: GPL-2.0 */
/* Stacks that stop short: how many, where, why, and what to do about it. */
#ifndef OP_CUTS_H
#define OP_CUTS_H

#include "profile/profile.h"

struct op_cut_cause {
	/* One word, for programs. */
	const char *name;
	const char *reason;
	const char *remedy;
	/* The cause lies with the image of the outermost frame. */
	bool blames_image;
};

/* For any end but OP_END_WHOLE. */
const struct op_cut_cause *op_cut_cause(enum op_stack_end end);

/* A profile that was taken without call graphs has no stacks to cut. */
static inline bool op_is_cut(const struct op_profile *profile, const struct op_trace *trace)
{
	return trace->end != OP_END_WHOLE &&
	       (trace->end != OP_END_NOT_WALKED || profile->recording.session.run.depth);
}

struct op_cut {
	const struct op_cut_cause *cause;
	/* OP_NOT_FOUND where no image is to blame. */
	uint32_t object;
	uint64_t samples;
};

/* Over all events, with the most samples first. */
struct op_cuts {
	struct op_cut *items;
	size_t count;
	uint64_t cut;
	/* Cut or not, the samples that have a stack; and all of them. */
	uint64_t walked;
	uint64_t total;
};

/* The caller frees cuts->items. */
void op_find_cuts(struct op_cuts *cuts, const struct op_profile *profile);

#endif
