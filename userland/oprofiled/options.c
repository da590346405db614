// SPDX-License-Identifier: GPL-2.0
/* Turns the text of each type of setting into its value, and back. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "options.h"
#include "session/session.h"

#define MAX_PATH_LENGTH 4000
/* With those that are added, well within the 30 that Pyroscope takes. */
#define MAX_LABELS 20
#define MAX_LABEL_LENGTH 255

/* clang-format off */
enum type {
	FLAG, SWITCH, CHOICE, NUMBER, SIZE, KILOBYTES, SPACE, ON_OR_NUMBER, PERCENTAGE, SEPARATION,
	TEXT, PATH, KERNEL, IMAGES, RANGE, TOPICS,
	EVENTS, LABELS,
};
/* clang-format on */

static const struct row {
	/* The columns are one string, as each pointer costs a relocation. */
	const char *columns;
	uint32_t lowest, highest;
	uint16_t offset;
	uint8_t type, programs;
} rows[] = {
#define SETTING(field, type, lowest, highest, initial, programs, syntax, key, file, title, help) \
	{ initial "\0" syntax "\0" key "\0" file "\0" title "\0" help,                           \
	  lowest,                                                                                \
	  highest,                                                                               \
	  offsetof(struct options, field),                                                       \
	  type,                                                                                  \
	  programs },
#include "settings.def"
};

const char *column(enum setting setting, enum column which)
{
	const char *text = rows[setting].columns;

	while (which--)
		text += strlen(text) + 1;
	return text;
}

bool is_taken_by(enum setting setting, enum origin program)
{
	return rows[setting].programs & program;
}

static const char *words_of(enum setting setting)
{
	return strchr(column(setting, SYNTAX), '=') + 1;
}

int word_index(const char *words, const char *word)
{
	for (int index = 0;; index++) {
		size_t length = strcspn(words, "|]");

		if (length && length == strlen(word) && !memcmp(words, word, length))
			return index;
		if (words[length] != '|')
			return -1;
		words += length + 1;
	}
}

char *nth_word(const char *words, unsigned int index)
{
	while (index--)
		words = strchr(words, '|') + 1;
	return op_format("%.*s", (int)strcspn(words, "|]"), words);
}

const char *words_of_bits(const char *words, uint32_t bits, const char *gap)
{
	const char *text = "";

	for (unsigned int bit = 0; bits >> bit; bit++) {
		if (bits >> bit & 1)
			text = op_format("%s%s%s", text, *text ? gap : "", nth_word(words, bit));
	}
	return *text ? text : "none";
}

char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \t\n\v\f\r");
}

bool has_control_character(const char *text)
{
	while (*text && !iscntrl((unsigned char)*text))
		text++;
	return *text;
}

bool is_plain_word(const char *text, const char *punctuation)
{
	while (*text && (isalnum((unsigned char)*text) || strchr(punctuation, *text)))
		text++;
	return !*text;
}

static int parse_choice(const char *words, const char *text, uint32_t *value,
			struct op_error *error)
{
	char *list;

	*value = word_index(words, text);
	if (*value != UINT32_MAX)
		return 0;
	list = op_format("%.*s", (int)strcspn(words, "]"), words);
	for (char *bar; (bar = strchr(list, '|'));)
		*bar = ' ';
	return op_fail(error, "\"%s\" is not one of: %s.", text, list);
}

int parse_switch(const char *text, uint32_t *value, struct op_error *error)
{
	int index = word_index("0|1|off|on|no|yes|false|true", text);

	*value = index & 1;
	return index < 0 ? parse_choice("on|off", text, value, error) : 0;
}

int parse_decimal(const char *text, uint32_t lowest, uint32_t highest, uint32_t *value,
		  struct op_error *error)
{
	char *end;
	unsigned long long number = strtoull(text, &end, 10);

	*value = number;
	if (isdigit((unsigned char)*text) && !*end && number >= lowest && number <= highest)
		return 0;
	return op_fail(error, "\"%s\" is not a number from %u to %u.", text, lowest, highest);
}

static int parse_percentage(const char *text, const struct row *row, uint32_t *value,
			    struct op_error *error)
{
	const char *at = text;
	uint32_t unit = 100;

	*value = strcmp(text, "auto") ? 0 : VALUE_ON;
	if (word_index("auto|off", text) >= 0)
		return 0;
	for (; isdigit((unsigned char)*at) && *value <= row->highest; at++)
		*value = *value * 10 + (*at - '0') * unit;
	for (at += *at == '.'; isdigit((unsigned char)*at) && (unit /= 10); at++)
		*value += (*at - '0') * unit;
	if (!*at && *value >= row->lowest && *value <= row->highest)
		return 0;
	return op_fail(error, "\"%s\" is not auto, off, or a percentage from 0.01 to %u.", text,
		       row->highest / 100);
}

/* Bytes, or with a suffix their multiples. */
static int parse_space(const struct row *row, const char *text, uint32_t *kilobytes,
		       struct op_error *error)
{
	char *end;
	uint64_t number = strtoull(text, &end, 10);
	int suffix = *end ? word_index("K|k|KB|kB|M|m|MB|mb|G|g|GB|gb", end) : -1;
	bool is_number = isdigit((unsigned char)*text) && !(number >> 41) && (!*end || suffix >= 0);

	number = suffix < 0 ? number >> 10 : number << suffix / 4 * 10;
	*kilobytes = number;
	if (is_number && number >= row->lowest && number <= row->highest)
		return 0;
	return op_fail(error, "\"%s\" is not a size from %uK to %uG.", text, row->lowest,
		       row->highest >> 20);
}

static int parse_label(char *text, struct op_words *labels, struct op_error *error)
{
	char *equals = strchrnul(text, '=');

	if (!strcmp(text, "none"))
		return 0;
	if (!isalpha((unsigned char)*text) || !*equals || has_control_character(text) ||
	    !is_plain_word(op_format("%.*s", (int)(equals - text), text), "_.-"))
		return op_fail(error, "\"%s\" is not KEY=VALUE, with a key like fw_version.", text);
	if (labels->count == MAX_LABELS || strlen(text) > MAX_LABEL_LENGTH)
		return op_fail(error, "the limit is %d labels of %d bytes.", MAX_LABELS,
			       MAX_LABEL_LENGTH);
	op_words_add(labels, text);
	return 0;
}

static int parse_separation(char *list, uint32_t *value, struct op_error *error)
{
	static const uint8_t flags[] = { 0,
					 OP_SEPARATE_LIB,
					 OP_SEPARATE_LIB,
					 OP_SEPARATE_LIB | OP_SEPARATE_KERNEL,
					 OP_SEPARATE_THREAD,
					 OP_SEPARATE_CPU,
					 2 * OP_SEPARATE_CPU - 1 };

	*value = 0;
	for (uint32_t index; list; *value = index ? *value | flags[index] : 0) {
		if (parse_choice("none|lib|library|kernel|thread|cpu|all", trim(strsep(&list, ",")),
				 &index, error))
			return -1;
	}
	return 0;
}

/* Only an option's path may be relative, and "~" reaches us if the shell left it alone. */
static int make_absolute(char **path, enum origin origin, struct op_error *error)
{
	const char *here = **path == '/' ? "" : get_current_dir_name();
	size_t length;

	if (!**path)
		return op_fail(error, "the path is empty.");
	if (**path != '/' && (origin == DAEMONRC || **path == '~' || !here))
		return op_fail(error,
			       "\"%s\" is not a full path; ~ and variables are not expanded.",
			       *path);
	if (*here)
		*path = op_format("%s/%s", here + !here[1],
				  *path + (strncmp(*path, "./", 2) ? 0 : 2));
	length = strlen(*path);
	if (length > MAX_PATH_LENGTH)
		return op_fail(error, "the path is longer than %d characters.", MAX_PATH_LENGTH);
	if (length > 1 && (*path)[length - 1] == '/')
		(*path)[length - 1] = '\0';
	return 0;
}

/* The driver names a file by its real path, so the links in an option are resolved. */
static int resolve_images(char **list, enum origin origin, struct op_error *error)
{
	char *rest = *list;
	struct stat status;

	for (*list = ""; rest;) {
		char *path = trim(strsep(&rest, ",")), *real;

		if (!strcmp(path, "all") || (!*path && origin == DAEMONRC))
			continue;
		if (make_absolute(&path, origin, error))
			return -1;
		if (origin != DAEMONRC && (stat(path, &status) || !S_ISREG(status.st_mode)))
			return op_fail(error, "\"%s\" is not a file.", path);
		real = origin == DAEMONRC ? NULL : realpath(path, NULL);
		*list = op_format("%s%s%s", *list, **list ? "," : "", real ?: path);
	}
	return 0;
}

/* Returns what follows it, or NULL. */
static const char *skip_address(const char *text, char terminator)
{
	size_t digits = strspn(text += strncmp(text, "0x", 2) ? 0 : 2, "0123456789abcdefABCDEF");

	return digits && digits <= 16 && text[digits] == terminator ? text + digits + 1 : NULL;
}

/* The daemon takes its text as it is: a capture's paths are another machine's. */
static int parse_text(enum type type, char *text, enum origin origin, const char **value,
		      struct op_error *error)
{
	uint32_t ignored;

	if (origin == DAEMON) {
		text = type == IMAGES && !strcmp(text, "all") ? "" : text;
	} else if (type == PATH || (type == KERNEL && *text && strcmp(text, "none"))) {
		if (make_absolute(&text, origin, error))
			return -1;
	} else if (type == IMAGES) {
		if (resolve_images(&text, origin, error))
			return -1;
	} else if (type == RANGE && *text && !skip_address(skip_address(text, ',') ?: "", '\0')) {
		return op_fail(error, "\"%s\" is not START,END in hexadecimal.", text);
	} else if (type == TOPICS) {
		for (char *rest = *text ? text : NULL; rest;) {
			if (parse_choice("all|sfile|arcs|samples|module|misc|ext",
					 trim(strsep(&rest, ",")), &ignored, error))
				return -1;
		}
		text = "all";
	}
	*value = text;
	return 0;
}

static int parse_value(enum setting setting, char *text, enum origin origin, void *value,
		       struct op_error *error)
{
	const struct row *row = &rows[setting];
	uint32_t *number = value;

	switch (row->type) {
	case FLAG:
	case SWITCH:
		return parse_switch(text, number, error);
	case CHOICE:
		return parse_choice(words_of(setting), text, number, error);
	case SEPARATION:
		return parse_separation(text, number, error);
	case ON_OR_NUMBER:
		*number = strcmp(text, "on") ? 0 : VALUE_ON;
		if (word_index("on|off|0", text) >= 0)
			return 0;
		return parse_decimal(text, row->lowest, row->highest, number, error);
	case PERCENTAGE:
		return parse_percentage(text, row, number, error);
	case SIZE:
		if (!parse_decimal(text, 0, 0, number, error) ||
		    !parse_decimal(text, row->lowest, row->highest, number, error))
			return 0;
		return op_fail(error, "\"%s\" is not a number from %u to %u%s.", text, row->lowest,
			       row->highest, row->lowest ? ", or 0" : "");
	case NUMBER:
	case KILOBYTES:
		if (parse_decimal(text, row->lowest, row->highest, number, error))
			return -1;
		*number <<= row->type == KILOBYTES ? 10 : 0;
		return 0;
	case SPACE:
		return parse_space(row, text, number, error);
	case LABELS:
		return parse_label(text, value, error);
	case EVENTS:
		if (!*text || *text == '-' || !is_plain_word(text, "_:.-"))
			return op_fail(error, "No such event \"%s\"", text);
		if (origin == DAEMONRC || strcmp(text, "default"))
			op_words_add(value, text);
		return 0;
	default:
		return parse_text(row->type, text, origin, value, error);
	}
}

int set_setting(struct options *options, enum setting setting, const char *text, enum origin origin,
		struct op_error *error)
{
	void *value = (char *)options + rows[setting].offset;

	text = text ?: rows[setting].type == FLAG ? "on" : nth_word(words_of(setting), 0);
	/* The first item on a command line replaces the list that was kept. */
	if (setting_list(options, setting) && origin != DAEMONRC && !options->given[setting])
		op_words_free(value);
	if (parse_value(setting, op_strdup(text), origin, value, error))
		return -1;
	/* A size of 0 leaves the driver's own, as if none was given. */
	if (origin != DAEMONRC)
		options->given[setting] = rows[setting].type != SIZE || *(uint32_t *)value;
	if (setting == SETTING_frequency)
		options->timer_rate = options->frequency;
	if (setting == SETTING_no_vmlinux || setting == SETTING_kallsyms) {
		options->vmlinux = setting == SETTING_no_vmlinux ? "none" : "";
		options->kernel_range = NULL;
	}
	return 0;
}

void default_settings(struct options *options)
{
	struct op_error ignored;

	*options = (struct options){ .vmlinux = "", .image_filter = "" };
	for_each_setting(setting) {
		if (*column(setting, DEFAULT_VALUE))
			set_setting(options, setting, column(setting, DEFAULT_VALUE), DAEMONRC,
				    &ignored);
	}
}

const struct op_words *setting_list(const struct options *options, enum setting setting)
{
	const void *value = (const char *)options + rows[setting].offset;

	return rows[setting].type >= EVENTS ? value : NULL;
}

const char *setting_text(const struct options *options, enum setting setting)
{
	const void *value = (const char *)options + rows[setting].offset;
	enum type type = rows[setting].type;
	uint32_t number;

	if (type == FLAG || type >= EVENTS)
		return "";
	if (type >= TEXT)
		return *(const char *const *)value ?: "";
	number = *(const uint32_t *)value;
	if (type == CHOICE)
		return nth_word(words_of(setting), number);
	if (type == SPACE)
		return number % 1024 ? op_format("%uK", number) : op_format("%uM", number / 1024);
	if (type == SEPARATION)
		return words_of_bits("lib|kernel|thread|cpu", number, ",");
	if (type == ON_OR_NUMBER && (!number || number == VALUE_ON))
		return number ? "on" : "off";
	if (type == PERCENTAGE && (!number || number == VALUE_ON))
		return number ? "auto" : "off";
	if (type == PERCENTAGE)
		return op_format("%u.%02u", number / 100, number % 100);
	return op_format("%u", type == KILOBYTES ? number >> 10 : number);
}
