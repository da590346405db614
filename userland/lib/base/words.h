/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of strings, which own their items. A zeroed list is empty. */
#ifndef OP_WORDS_H
#define OP_WORDS_H

#include "base/base.h"

struct op_words {
	char **items;
	size_t count;
};

/* Adds each item of a comma-separated list, in which "\," is a comma. */
void op_words_add_list(struct op_words *words, const char *list);
void op_words_add(struct op_words *words, const char *word);
/* Takes over @word. */
void op_words_take(struct op_words *words, char *word);
/* Empties @words into a new string. NULL if there were none. */
char *op_words_join(struct op_words *words, const char *separator);
bool op_words_have(const struct op_words *words, const char *word);
/* Whether any word, as a glob, matches @path or its last components. */
bool op_words_match_path(const struct op_words *words, const char *path);
void op_words_free(struct op_words *words);

#endif
