// SPDX-License-Identifier: GPL-2.0
#include "profile/specification.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "oprofilefs/stream.h"
#include "profile/dates.h"

static const struct {
	const char *name;
	bool is_number;
} tags[OP_TAG_PATH] = {
	[OP_TAG_ARCHIVE] = { "archive:", false },
	[OP_TAG_SINCE] = { "since:", false },
	[OP_TAG_UNTIL] = { "until:", false },
	[OP_TAG_LABEL] = { "label:", false },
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
	[OP_TAG_PROCESS] = { "process:", false },
	[OP_TAG_THREAD] = { "thread:", false },
	[OP_TAG_STATE] = { "state:", false },
	[OP_TAG_TIME] = { "time:", false },
	[OP_TAG_FROM] = { "from:", false },
	[OP_TAG_TO] = { "to:", false },
	[OP_TAG_AROUND] = { "around:", false },
	[OP_TAG_WITHIN] = { "within:", false },
};

const char *const op_state_names[OP_NR_TASK_STATES] = {
	[OP_STATE_RUNNING] = "running",		 [OP_STATE_UNKNOWN] = "unknown",
	[OP_STATE_WAITING_FOR_CPU] = "runnable", [OP_STATE_ASLEEP] = "asleep",
	[OP_STATE_WAITING_FOR_IO] = "io",	 [OP_STATE_DORMANT] = "dormant",
	[OP_STATE_WAITING_FOR_GIL] = "gil",	 [OP_STATE_SUSPENDED] = "suspended",
};

bool op_take_seconds(const char **text, uint64_t *ns)
{
	uint64_t unit = 1000000000, seconds = 0;
	const char *at = *text;
	int digits = 0;

	for (; isdigit((unsigned char)*at) && digits < 9; at++, digits++)
		seconds = seconds * 10 + (*at - '0');
	*ns = seconds * unit;
	if (*at == '.') {
		for (at++; isdigit((unsigned char)*at); at++, digits++)
			*ns += (unit /= 10) * (*at - '0');
	}
	*text = at;
	return digits;
}

bool op_parse_time_range(const char *text, uint64_t *from_ns, uint64_t *to_ns)
{
	if ((*text != '-' && !op_take_seconds(&text, from_ns)) || *text++ != '-')
		return false;
	return !*text || (op_take_seconds(&text, to_ns) && !*text);
}

bool op_specification_has_window(const struct op_specification *specification)
{
	for (enum op_tag tag = OP_TAG_TIME; tag <= OP_TAG_WITHIN; tag++) {
		if (specification->values[tag].count)
			return true;
	}
	return false;
}

static int check_value(enum op_tag tag, const char *value, struct op_error *error)
{
	uint64_t from = 0, to = UINT64_MAX;
	const char *rest = value;
	int64_t date;

	if ((tag == OP_TAG_SINCE || tag == OP_TAG_UNTIL) && !op_parse_date(value, false, &date))
		return op_fail(
			error,
			"%s takes a date such as 2025-01-07, '7 Jan 14:00', tuesday or '2 hours ago', not \"%s\"",
			tags[tag].name, value);
	if (tag == OP_TAG_LABEL && (*value == '=' || !strchr(value, '=')))
		return op_fail(error, "label: takes KEY=VALUE, not \"%s\"", value);
	if (tags[tag].is_number && strcmp(value, "all") &&
	    (!op_parse_number(value, &from) || from >= UINT32_MAX))
		return op_fail(error, "%s takes numbers, not \"%s\"", tags[tag].name, value);
	if (tag == OP_TAG_TIME && (!op_parse_time_range(value, &from, &to) || from >= to))
		return op_fail(error,
			       "time: takes FROM-TO in seconds, such as 2.810-2.825, not \"%s\"",
			       value);
	if (tag == OP_TAG_WITHIN && (!op_take_seconds(&rest, &from) || *rest || !from))
		return op_fail(error, "within: takes seconds, such as 0.02, not \"%s\"", value);
	if (tag != OP_TAG_STATE || !strcmp(value, "all"))
		return 0;
	for (size_t i = 0; i < OP_NR_TASK_STATES; i++) {
		if (op_state_names[i] && !strcmp(value, op_state_names[i]))
			return 0;
	}
	return op_fail(
		error,
		"state: takes running, runnable, asleep, io, gil, suspended, dormant or all, not \"%s\"",
		value);
}

static bool takes_list(enum op_tag tag)
{
	return tag > OP_TAG_LABEL && tag < OP_TAG_TIME;
}

char *op_tagged_word(enum op_tag tag, const char *value)
{
	char *escaped = op_calloc(strlen(value) + 1, 2), *to = escaped, *word;

	for (; *value; value++) {
		if (*value == ',' && takes_list(tag))
			*to++ = '\\';
		*to++ = *value;
	}
	word = op_format("%s%s", tag == OP_TAG_PATH ? "" : tags[tag].name, escaped);
	free(escaped);
	return word;
}

static int add_tagged(struct op_words *values, enum op_tag tag, const char *text,
		      struct op_error *error)
{
	size_t first = values->count;

	if (takes_list(tag))
		op_words_add_list(values, text);
	else if (values->count && tag != OP_TAG_ARCHIVE && tag != OP_TAG_LABEL)
		return op_fail(error, "%s can be given only once", tags[tag].name);
	else if (*text)
		op_words_add(values, text);
	if (values->count == first)
		return op_fail(error, "%s needs a value", tags[tag].name);
	for (size_t i = first; i < values->count; i++) {
		if (check_value(tag, values->items[i], error))
			return -1;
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

int op_request_parse(struct op_request *request, char *const *words, size_t nr_words,
		     struct op_error *error)
{
	static const char form[] = "a comparison is written SHARED { OLD } { NEW }";
	unsigned int opened = 0, closed = 0;

	*request = (struct op_request){ 0 };
	for (size_t i = 0; i < nr_words; i++) {
		bool inside = opened > closed;

		if (!strcmp(words[i], "{")) {
			if (inside || ++opened > 2)
				return op_fail(error, "unexpected \"{\": %s", form);
		} else if (!strcmp(words[i], "}")) {
			if (!inside)
				return op_fail(error, "unexpected \"}\": %s", form);
			closed++;
		} else if ((!(inside && opened == 2) && add_word(&request->old, words[i], error)) ||
			   (!(inside && opened == 1) && add_word(&request->new, words[i], error))) {
			return -1;
		}
	}
	if (opened && closed != 2)
		return op_fail(error, "a brace is missing: %s", form);
	request->is_diff = opened;
	return 0;
}

void op_specification_copy(struct op_specification *to, const struct op_specification *from)
{
	*to = (struct op_specification){ 0 };
	for (enum op_tag tag = 0; tag < OP_NR_TAGS; tag++) {
		for (size_t i = 0; i < from->values[tag].count; i++)
			op_words_add(&to->values[tag], from->values[tag].items[i]);
	}
}

void op_specification_free(struct op_specification *specification)
{
	for (enum op_tag tag = 0; tag < OP_NR_TAGS; tag++)
		op_words_free(&specification->values[tag]);
}

void op_request_free(struct op_request *request)
{
	op_specification_free(&request->old);
	op_specification_free(&request->new);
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
