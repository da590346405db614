/* SPDX-License-Identifier: GPL-2.0 */
/* What a profile is of: which recording, and which part of it. */
#ifndef OP_SUBJECT_H
#define OP_SUBJECT_H

#include "profile/profile.h"

/* "Recorded DATE on HOST: COMMAND" as a new string; NULL if none of those is known. */
char *op_describe_run(const struct op_session *session);
/* "Labels: ..." with those that a user gave, as a new string; NULL if there are none. */
char *op_describe_labels(const struct op_run *run);

/* Adds the words that chose the profile's samples, as a command line has them. */
void op_list_selection(struct op_words *words, const struct op_profile *profile);
/* Those words with spaces between, as a new string; NULL if there are none. */
char *op_describe_selection(const struct op_profile *profile);

/*
 * Adds the words of a command line that would load @profile again from any directory: those of
 * one tag of its specification; and the options, which find its files and shape its rows.
 */
void op_repeat_tag(struct op_words *words, const struct op_profile *profile, enum op_tag tag);
void op_repeat_options(struct op_words *words, const struct op_profile *profile);

/* The word that selects exactly the process or thread called @name. A new string. */
char *op_task_word(enum op_tag tag, const char *name);

#endif
