// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>

#include "daemonrc.h"

/* The items of a list have the keys KEY0 to KEY39. */
#define MAX_ITEMS 40
#define CLASSIC_KEYS "XENIMAGE|XEN_RANGE|ACTIVE_DOMAINS|NOTE_SIZE"

struct reader {
	struct options *options;
	char *place;
	bool is_utf16;
	uint32_t nr_chosen;
	/* They may come in any order, so they are added at the end. */
	const char *items[NR_SETTINGS][MAX_ITEMS];
};

/* Takes off quotes and a comment. NULL if a quotation mark is not closed. */
static char *unquote(char *text)
{
	char *end = text;

	if (*text != '"' && *text != '\'') {
		while (*end && !(*end == '#' && (end == text || isspace((unsigned char)end[-1]))))
			end++;
		*end = '\0';
		return trim(text);
	}
	end += strlen(text) - 1;
	if (*end != *text)
		end = memrchr(text, *text, (strrchr(text, '#') ?: text) - text);
	if (!end || end == text)
		return NULL;
	*end = '\0';
	return text + 1;
}

static int take_key(struct reader *reader, const char *key, const char *value,
		    struct op_error *error)
{
	struct options *options = reader->options, trial = { 0 };
	uint32_t number;

	if (!strcmp(key, "NR_CHOSEN"))
		return parse_decimal(value, 0, MAX_ITEMS, &reader->nr_chosen, error);
	for_each_setting(setting) {
		const char *keys = column(setting, KEY);
		int index = word_index(keys, key);

		if (setting_list(options, setting)) {
			if (!*keys || strncmp(key, keys, strlen(keys)) ||
			    parse_decimal(key + strlen(keys), 0, MAX_ITEMS - 1, &number, error))
				continue;
			if (*value)
				reader->items[setting][number] = value;
			return *value ? set_setting(&trial, setting, value, DAEMONRC, error) : 0;
		} else if (index >= 0 && setting == SETTING_separate) {
			if (parse_switch(value, &number, error))
				return -1;
			options->separate = (options->separate & ~(1u << index)) | number << index;
			return 0;
		} else if (index >= 0) {
			return set_setting(options, setting, value, DAEMONRC, error);
		}
	}
	if (word_index(CLASSIC_KEYS, key) < 0 && strncmp(key, "S390_", 5))
		op_warn("%s: ignoring the unknown setting \"%s\".", reader->place, key);
	return 0;
}

static int take_line(struct reader *reader, char *line, struct op_error *error)
{
	char *key;

	/* Byte order marks. With its NULs gone, the ASCII of UTF-16 reads like any other. */
	line += strncmp(line, "\xef\xbb\xbf", 3) ? 0 : 3;
	if (!strncmp(line, "\xff\xfe", 2) || !strncmp(line, "\xfe\xff", 2)) {
		reader->is_utf16 = true;
		line += 2;
	}
	for (const char *byte = line; reader->is_utf16 && *line != '#' && *byte; byte++) {
		if (!isprint((unsigned char)*byte) && !isspace((unsigned char)*byte))
			return op_fail(error, "this is UTF-16; save the file as UTF-8.");
	}
	line = trim(line);
	if (!*line || *line == '#' || *line == ';')
		return 0;
	line += !strncmp(line, "export", 6) && isspace((unsigned char)line[6]) ? 7 : 0;
	key = trim(strsep(&line, "="));
	if (!line)
		return op_fail(error, "expected KEY=value.");
	line = unquote(trim(line));
	if (!line)
		return op_fail(error, "a quotation mark is not closed.");
	if (has_control_character(key) || has_control_character(line))
		return op_fail(error, "the line holds a control character.");
	for (char *letter = key; *letter; letter++)
		*letter = toupper((unsigned char)*letter);
	return take_key(reader, key, line, error);
}

int parse_daemonrc(struct options *options, char *text, size_t size, const char *path,
		   struct op_error *error)
{
	struct reader reader = { .options = options, .nr_chosen = MAX_ITEMS };
	struct op_error cause;
	char *end = text;

	/* Drops NULs, and the LF of each CRLF. */
	for (char *from = text, last = 0; from < text + size; last = *from ?: last, from++) {
		if (*from && !(*from == '\n' && last == '\r'))
			*end++ = *from;
	}
	*end = '\0';
	for (unsigned int number = 1; text; number++) {
		reader.place = op_format("%s, line %u", path, number);
		if (take_line(&reader, strsep(&text, "\r\n"), &cause))
			return op_fail(error, "%s: %s", reader.place, cause.text);
	}
	for_each_setting(setting) {
		for (uint32_t i = 0; i < MAX_ITEMS; i++) {
			if (!reader.items[setting][i])
				continue;
			if (setting == SETTING_events && i >= reader.nr_chosen)
				op_warn("%s: ignoring CHOSEN_EVENTS_%u, as NR_CHOSEN is %u.", path,
					i, reader.nr_chosen);
			else
				set_setting(options, setting, reader.items[setting][i], DAEMONRC,
					    &cause);
		}
	}
	return 0;
}

static const char *add_line(const char *text, const char *key, const char *value)
{
	const char *quote = is_plain_word(value, "_:,./+-") ? "" : "\"";

	return op_format("%s%s=%s%s%s\n", text, key, quote, value, quote);
}

const char *format_daemonrc(const struct options *options)
{
	const char *text = "";

	for_each_setting(setting) {
		const struct op_words *list = setting_list(options, setting);
		const char *key = column(setting, KEY);

		for (size_t i = 0; *key && list && i < list->count; i++)
			text = add_line(text, op_format("%s%zu", key, i), list->items[i]);
		if (setting == SETTING_events) {
			text = add_line(text, "NR_CHOSEN", op_format("%zu", options->events.count));
		} else if (setting == SETTING_separate) {
			for (unsigned int bit = 0; bit < 4; bit++)
				text = add_line(text, nth_word(key, bit),
						options->separate >> bit & 1 ? "1" : "0");
		} else if (*key && !list) {
			text = add_line(text, key, setting_text(options, setting));
		}
	}
	return text;
}
