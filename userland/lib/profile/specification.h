/* SPDX-License-Identifier: GPL-2.0 */
/* Profile specifications: the words, such as "event:CPU_CYCLES", that select samples. */
#ifndef OP_SPECIFICATION_H
#define OP_SPECIFICATION_H

#include "base/words.h"

enum op_tag {
	OP_TAG_ARCHIVE,
	/* These choose among whole profiles. */
	OP_TAG_SINCE,
	OP_TAG_UNTIL,
	OP_TAG_LABEL,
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
	OP_TAG_PROCESS,
	OP_TAG_THREAD,
	OP_TAG_STATE,
	/* These choose a window of the timeline, and each takes one value. */
	OP_TAG_TIME,
	OP_TAG_FROM,
	OP_TAG_TO,
	OP_TAG_AROUND,
	OP_TAG_WITHIN,
	/* Words with no tag. */
	OP_TAG_PATH,
	OP_NR_TAGS
};

struct op_specification {
	struct op_words values[OP_NR_TAGS];
};

/* "SHARED { OLD } { NEW }" gives two specifications; anything else gives only the new one. */
struct op_request {
	struct op_specification new;
	struct op_specification old;
	bool is_diff;
};

/* Reads no file and prints nothing. Free @request whatever the result. */
int op_request_parse(struct op_request *request, char *const *words, size_t nr_words,
		     struct op_error *error);
void op_request_free(struct op_request *request);

/* The word that gives @tag this one value. A new string. */
char *op_tagged_word(enum op_tag tag, const char *value);
void op_specification_copy(struct op_specification *to, const struct op_specification *from);
void op_specification_free(struct op_specification *specification);

bool op_specification_has_window(const struct op_specification *specification);
/* Seconds with up to nine decimals, as nanoseconds. Moves @text past them. */
bool op_take_seconds(const char **text, uint64_t *ns);
/* "FROM-TO" in seconds, where either may be left out, and is then not changed. */
bool op_parse_time_range(const char *text, uint64_t *from_ns, uint64_t *to_ns);

/* By op_task_state, and then NULL. */
extern const char *const op_state_names[];

/* True too when the specification has no such tag. */
bool op_specification_allows(const struct op_specification *specification, enum op_tag tag,
			     uint32_t number);

#endif
