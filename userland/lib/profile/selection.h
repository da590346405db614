/* SPDX-License-Identifier: GPL-2.0 */
/* The third step: which stacks a specification selects. No symbol is looked up. */
#ifndef OP_SELECTION_H
#define OP_SELECTION_H

#include "profile/images.h"

struct op_selection {
	/* What was asked for: see subject.h. */
	struct op_specification specification;
	/* For op_stack_at(), in ascending order. At least one. */
	uint32_t *stacks;
	size_t nr_stacks;
	/* OP_SEPARATE_LIB and OP_SEPARATE_KERNEL: the code that is listed under its program. */
	unsigned int separate;
	/* The wall time of dormant threads that was left out, although nothing asked for that. */
	double hidden_seconds;
};

/* Fails, saying why, if no sample is selected. Free @selection whatever the result. */
int op_select(struct op_selection *selection, const struct op_recording *recording,
	      const struct op_images *images, const struct op_options *options,
	      const struct op_specification *specification, struct op_error *error);
void op_selection_free(struct op_selection *selection);
/* The part of selecting that is in empty.c: fails with the reason why @session has no stacks. */
int op_explain_empty(const struct op_session *session, struct op_error *error);

static inline bool op_is_separated(const struct op_selection *selection,
				   const struct op_object *object)
{
	return selection->separate &
	       (op_is_kernel_kind(object->kind) ? OP_SEPARATE_KERNEL : OP_SEPARATE_LIB);
}

#endif
