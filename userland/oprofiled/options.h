/* SPDX-License-Identifier: GPL-2.0 */
/* The values of the rows of settings.def. Strings last as long as the process, and are not freed. */
#ifndef OPROFILED_OPTIONS_H
#define OPROFILED_OPTIONS_H

#include "base/words.h"

/* Who takes an option, or where a value came from. */
enum origin {
	OPCONTROL = 1,
	OPERF = 2,
	DAEMON = 4,
	EVERYWHERE = OPCONTROL | OPERF | DAEMON,
	DAEMONRC = 8,
};

/* Each CHOICE is in the order of its option's words. */
/* clang-format off */
enum { SOURCE_AUTO, SOURCE_PMU, SOURCE_PERF, SOURCE_TIMER };
enum { UNWIND_AUTO, UNWIND_FP, UNWIND_TABLES };
enum { PYTHON_ONLY, PYTHON_ALSO, PYTHON_AUTO, PYTHON_OFF };
enum column { DEFAULT_VALUE, SYNTAX, KEY, DRIVER_FILE, TITLE, HELP };
/* clang-format on */

/*
 * How each type is held. KILOBYTES are in bytes, SPACE in kilobytes, a PERCENTAGE in hundredths,
 * and "off" is 0.
 */
typedef uint32_t FLAG_value, SWITCH_value, CHOICE_value, NUMBER_value, SIZE_value, KILOBYTES_value,
	SPACE_value, ON_OR_NUMBER_value, PERCENTAGE_value, SEPARATION_value;
typedef const char *TEXT_value, *PATH_value, *KERNEL_value, *IMAGES_value, *RANGE_value,
	*TOPICS_value;
typedef struct op_words EVENTS_value, LABELS_value;
/* "on", or "auto". */
#define VALUE_ON UINT32_MAX

enum setting {
#define SETTING(field, ...) SETTING_##field,
#include "settings.def"
#undef SETTING
	NR_SETTINGS
};

struct options {
#define SETTING(field, type, ...) type##_value field;
#include "settings.def"
#undef SETTING
	/* On the command line, rather than by default or in daemonrc. */
	bool given[NR_SETTINGS];
	/* The daemon works these out. Each is 0 for no bound. */
	uint32_t timeline_seconds;
	size_t unwinder_memory_limit;
};

#define for_each_setting(setting) for (enum setting setting = 0; setting < NR_SETTINGS; setting++)

const char *column(enum setting setting, enum column which);
bool is_taken_by(enum setting setting, enum origin program);

void default_settings(struct options *options);
/* Checks @text and stores it, or for a list adds it. NULL stands for a bare option. */
int set_setting(struct options *options, enum setting setting, const char *text, enum origin origin,
		struct op_error *error);
/* The value as set_setting() takes it. Empty for a flag or a list. */
const char *setting_text(const struct options *options, enum setting setting);
/* NULL unless the setting is a list. */
const struct op_words *setting_list(const struct options *options, enum setting setting);

/* Of @words, which are "a|b|c". The index is -1 for a word that is not there. */
int word_index(const char *words, const char *word);
char *nth_word(const char *words, unsigned int index);
/* The words whose bits are set, with @gap between them; or "none". */
const char *words_of_bits(const char *words, uint32_t bits, const char *gap);

int parse_switch(const char *text, uint32_t *value, struct op_error *error);
int parse_decimal(const char *text, uint32_t lowest, uint32_t highest, uint32_t *value,
		  struct op_error *error);
char *trim(char *text);
bool has_control_character(const char *text);
/* Whether it needs no quotes, in daemonrc or in a shell. */
bool is_plain_word(const char *text, const char *punctuation);

#endif
