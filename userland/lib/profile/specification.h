/* SPDX-License-Identifier: GPL-2.0 */
/* Profile specifications: the words, such as "event:CPU_CYCLES", that select samples. */
#ifndef OP_SPECIFICATION_H
#define OP_SPECIFICATION_H

#include "base/words.h"

enum op_tag {
	OP_TAG_ARCHIVE,
	OP_TAG_SESSION,
	OP_TAG_SESSION_EXCLUDE,
	OP_TAG_IMAGE,
	OP_TAG_IMAGE_EXCLUDE,
	OP_TAG_LIB_IMAGE,
	OP_TAG_EVENT,
	OP_TAG_COUNT,
	OP_TAG_UNIT_MASK,
	OP_TAG_CPU,
	OP_TAG_TID,
	OP_TAG_TGID,
	/* Words with no tag. */
	OP_TAG_PATH,
	OP_NR_TAGS
};

struct op_specification {
	struct op_words values[OP_NR_TAGS];
};

/* "SHARED { OLD } { NEW }" gives two specifications; anything else gives only the new one. */
struct op_selection {
	struct op_specification new;
	struct op_specification old;
	bool is_diff;
};

/* Reads no file and prints nothing. Free @selection whatever the result. */
int op_selection_parse(struct op_selection *selection, char *const *words, size_t nr_words,
		       struct op_error *error);
void op_selection_free(struct op_selection *selection);

/* True too when the specification has no such tag. */
bool op_specification_allows(const struct op_specification *specification, enum op_tag tag,
			     uint32_t number);

#endif
