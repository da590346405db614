/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing among whole profiles, by label and date. Labels are text as in struct op_run. */
#ifndef OP_LABELS_H
#define OP_LABELS_H

#include "profile/specification.h"
#include "session/session.h"

/* More than any recorder writes. */
#define OP_MAX_LABELS 64

/* These give new strings. This one has each key once, and adds "host" and "machine". */
char *op_labels_of(const struct op_run *run);
/* Empty if there is no such label. */
char *op_label_value(const char *labels, const char *key);
/* The same as a row's name, which is never empty. */
char *op_name_value(const char *labels, const char *key);
/* Those of @labels that @others has too; or, unless @shared, those that it lacks. */
char *op_compare_labels(const char *labels, const char *others, bool shared);
/* Adds each as "KEY=VALUE". */
void op_list_labels(struct op_words *words, const char *labels);

/* A profile is never divided, so it counts for the date of its middle. 0 if that is not known. */
static inline uint64_t op_run_date(const struct op_run *run)
{
	return run->started +
	       (run->started && run->ended > run->started ? (run->ended - run->started) / 2 : 0);
}

struct op_filter {
	int64_t since;
	int64_t until;
	const struct op_words *labels;
	bool has_dates;
	/* The profiles that were left out because their dates are not true. */
	size_t nr_undated;
};

void op_filter_init(struct op_filter *filter, const struct op_specification *specification);
bool op_filter_admits(struct op_filter *filter, const struct op_run *run);

static inline bool op_filter_is_set(const struct op_filter *filter)
{
	return filter->has_dates || filter->labels->count;
}

#endif
