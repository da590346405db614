// SPDX-License-Identifier: GPL-2.0
#include "profile/specification.h"

#include <string.h>

static const struct {
	const char *name;
	bool is_number;
} tags[OP_TAG_PATH] = {
	[OP_TAG_ARCHIVE] = { "archive:", false },
	[OP_TAG_SESSION] = { "session:", false },
	[OP_TAG_SESSION_EXCLUDE] = { "session-exclude:", false },
	[OP_TAG_IMAGE] = { "image:", false },
	[OP_TAG_IMAGE_EXCLUDE] = { "image-exclude:", false },
	[OP_TAG_LIB_IMAGE] = { "lib-image:", false },
	[OP_TAG_EVENT] = { "event:", false },
	[OP_TAG_COUNT] = { "count:", true },
	[OP_TAG_UNIT_MASK] = { "unit-mask:", true },
	[OP_TAG_CPU] = { "cpu:", true },
	[OP_TAG_TID] = { "tid:", true },
	[OP_TAG_TGID] = { "tgid:", true },
};

static int add_tagged(struct op_words *values, enum op_tag tag, const char *text,
		      struct op_error *error)
{
	size_t first = values->count;
	uint64_t number;

	if (tag != OP_TAG_ARCHIVE)
		op_words_add_list(values, text);
	else if (values->count)
		return op_fail(error, "only one archive: can be read at a time");
	else if (*text)
		op_words_add(values, text);
	if (values->count == first)
		return op_fail(error, "%s needs a value", tags[tag].name);
	for (size_t i = first; tags[tag].is_number && i < values->count; i++) {
		if (strcmp(values->items[i], "all") &&
		    (!op_parse_number(values->items[i], &number) || number >= UINT32_MAX))
			return op_fail(error, "%s takes numbers, not \"%s\"", tags[tag].name,
				       values->items[i]);
	}
	return 0;
}

static int add_word(struct op_specification *specification, const char *word,
		    struct op_error *error)
{
	for (enum op_tag tag = 0; tag < OP_TAG_PATH; tag++) {
		size_t length = strlen(tags[tag].name);

		if (!strncmp(word, tags[tag].name, length))
			return add_tagged(&specification->values[tag], tag, word + length, error);
	}
	if (!*word)
		return op_fail(error, "a profile specification cannot be an empty word");
	if ((word[0] == '{' || word[strlen(word) - 1] == '}') && strchr(word, ':'))
		return op_fail(error, "put spaces around the braces in \"%s\"", word);
	op_words_add(&specification->values[OP_TAG_PATH], word);
	return 0;
}

int op_selection_parse(struct op_selection *selection, char *const *words, size_t nr_words,
		       struct op_error *error)
{
	static const char form[] = "a comparison is written SHARED { OLD } { NEW }";
	unsigned int opened = 0, closed = 0;

	*selection = (struct op_selection){ 0 };
	for (size_t i = 0; i < nr_words; i++) {
		bool inside = opened > closed;

		if (!strcmp(words[i], "{")) {
			if (inside || ++opened > 2)
				return op_fail(error, "unexpected \"{\": %s", form);
		} else if (!strcmp(words[i], "}")) {
			if (!inside)
				return op_fail(error, "unexpected \"}\": %s", form);
			closed++;
		} else if ((!(inside && opened == 2) &&
			    add_word(&selection->old, words[i], error)) ||
			   (!(inside && opened == 1) &&
			    add_word(&selection->new, words[i], error))) {
			return -1;
		}
	}
	if (opened && closed != 2)
		return op_fail(error, "a brace is missing: %s", form);
	selection->is_diff = opened;
	return 0;
}

void op_selection_free(struct op_selection *selection)
{
	for (enum op_tag tag = 0; tag < OP_NR_TAGS; tag++) {
		op_words_free(&selection->old.values[tag]);
		op_words_free(&selection->new.values[tag]);
	}
}

bool op_specification_allows(const struct op_specification *specification, enum op_tag tag,
			     uint32_t number)
{
	const struct op_words *values = &specification->values[tag];
	uint64_t wanted;

	for (size_t i = 0; i < values->count; i++) {
		/* What is not a number is "all". */
		if (!op_parse_number(values->items[i], &wanted) || wanted == number)
			return true;
	}
	return !values->count;
}
