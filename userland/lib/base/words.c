// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/words.h"

void op_words_take(struct op_words *words, char *word)
{
	*op_append(words->items, words->count) = word;
}

void op_words_add(struct op_words *words, const char *word)
{
	op_words_take(words, op_strdup(word));
}

char *op_words_join(struct op_words *words, const char *separator)
{
	size_t size = 1;
	char *text, *end;

	if (!words->count)
		return NULL;
	for (size_t i = 0; i < words->count; i++)
		size += strlen(separator) + strlen(words->items[i]);
	end = text = op_calloc(size, 1);
	for (size_t i = 0; i < words->count; i++)
		end = stpcpy(stpcpy(end, i ? separator : ""), words->items[i]);
	op_words_free(words);
	return text;
}

void op_words_add_list(struct op_words *words, const char *list)
{
	char *word = op_calloc(strlen(list) + 1, 1);
	size_t length = 0;

	do {
		if (*list && *list != ',') {
			list += list[0] == '\\' && list[1] == ',';
			word[length++] = *list;
		} else if (length) {
			word[length] = '\0';
			op_words_add(words, word);
			length = 0;
		}
	} while (*list++);
	free(word);
}

bool op_words_have(const struct op_words *words, const char *word)
{
	for (size_t i = 0; i < words->count; i++) {
		if (!strcmp(words->items[i], word))
			return true;
	}
	return false;
}

static bool matches_path(const char *pattern, const char *path)
{
	while (!strncmp(pattern, "./", 2))
		pattern += 2;
	/* Compared as text too, for names such as "[vdso]". */
	while (strcmp(pattern, path) && fnmatch(pattern, path, 0)) {
		path = strchr(path, '/');
		if (!path || *pattern == '/')
			return false;
		path++;
	}
	return true;
}

bool op_words_match_path(const struct op_words *words, const char *path)
{
	for (size_t i = 0; i < words->count; i++) {
		if (matches_path(words->items[i], path))
			return true;
	}
	return false;
}

void op_words_free(struct op_words *words)
{
	for (size_t i = 0; i < words->count; i++)
		free(words->items[i]);
	free(words->items);
	*words = (struct op_words){ 0 };
}
