// SPDX-License-Identifier: GPL-2.0
/* The page's last line is a command, so its words are written ready for a POSIX shell. */
#include <stdlib.h>
#include <string.h>

#include "page/internal.h"
#include "profile/subject.h"

#define PLAIN "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=:,./@%"
#define LONGEST_QUOTED_BYTE "'\"$(printf '\\377')\"'"

/* The page cannot show what is not printable, so printf makes those bytes. It drops a newline. */
static char *quote(const char *word)
{
	char *printable = op_printable(word), *quoted, *to;
	bool is_printable = !strcmp(printable, word);

	free(printable);
	if (!word[strspn(word, PLAIN)])
		return op_strdup(word);
	to = quoted = op_calloc(strlen(word) + 1, sizeof(LONGEST_QUOTED_BYTE));
	*to++ = '\'';
	for (const uint8_t *at = (const uint8_t *)word; *at; at++) {
		if (*at == '\'')
			to = stpcpy(to, "'\\''");
		else if (*at == '\n')
			to = stpcpy(to, "'$'\\n''");
		else if (!is_printable && (*at < ' ' || *at > '~'))
			to += sprintf(to, "'\"$(printf '\\%03o')\"'", *at);
		else
			*to++ = *at;
	}
	*to = '\'';
	return quoted;
}

void op_write_shell_word(struct op_json *json, const char *key, const char *word)
{
	char *quoted = quote(word);

	op_json_text(json, key, quoted);
	free(quoted);
}

void op_write_shell_words(struct op_json *json, const char *key, struct op_words *words)
{
	op_json_open(json, key, '[');
	for (size_t i = 0; i < words->count; i++)
		op_write_shell_word(json, NULL, words->items[i]);
	op_json_close(json, ']');
	op_words_free(words);
}

void op_write_new_text(struct op_json *json, const char *key, char *text)
{
	op_json_text(json, key, text);
	free(text);
}

void op_write_subject(struct op_json *json, const struct op_profile *profile)
{
	/* What is chosen in the page takes the place of the tags of its kind. */
	static const struct {
		const char *key;
		enum op_tag first;
		enum op_tag last;
	} kinds[] = {
		{ "samples", OP_TAG_ARCHIVE, OP_TAG_LIB_IMAGE },
		{ "event", OP_TAG_EVENT, OP_TAG_EVENT },
		{ "count", OP_TAG_COUNT, OP_TAG_COUNT },
		{ "unit_mask", OP_TAG_UNIT_MASK, OP_TAG_UNIT_MASK },
		{ "numbers", OP_TAG_CPU, OP_TAG_TGID },
		{ "process", OP_TAG_PROCESS, OP_TAG_PROCESS },
		{ "thread", OP_TAG_THREAD, OP_TAG_THREAD },
		{ "state", OP_TAG_STATE, OP_TAG_STATE },
		{ "window", OP_TAG_TIME, OP_TAG_WITHIN },
		{ "paths", OP_TAG_PATH, OP_TAG_PATH },
	};
	struct op_words words = { 0 };

	op_json_open(json, "subject", '{');
	op_json_text(json, "session", profile->recording.first_session);
	op_write_new_text(json, "recorded", op_describe_run(&profile->recording.session));
	op_write_new_text(json, "labels", op_describe_labels(&profile->recording.session.run));
	op_write_new_text(json, "selection", op_describe_selection(profile));
	op_repeat_options(&words, profile);
	op_write_shell_words(json, "options", &words);
	op_json_open(json, "tags", '{');
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		for (enum op_tag tag = kinds[i].first; tag <= kinds[i].last; tag++)
			op_repeat_tag(&words, profile, tag);
		op_write_shell_words(json, kinds[i].key, &words);
	}
	op_json_close(json, '}');
	op_json_close(json, '}');
}
