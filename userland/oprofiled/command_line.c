// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "command_line.h"
#include "session/session.h"

#define UNSUPPORTED "--xen|--active-domains|--s390hwsampbufsize|--note-table-size"

static const char daemon_usage[] = "usage: oprofiled [OPTION...]     record; opcontrol runs this\n"
				   "  --help  --version\n";

struct parser {
	enum origin program;
	/* Shows the options that are not settings, each after two blanks. */
	const char *usage;
	char **words;
	/* The latest option: its row or else NR_SETTINGS, its long name, and its value or NULL. */
	enum setting setting;
	const char *name, *value;
};

static char *long_name(const char *syntax)
{
	const char *name = strstr(syntax, "--") ?: "";

	return op_format("%.*s", (int)strcspn(name, "=[ \n"), name);
}

/* @syntax begins with "-x, --name" or with "--name". */
static bool describes(const char *syntax, const char *option)
{
	if (strlen(option) == 2 && option[1] != '-')
		return !strncmp(syntax, option, 2) && syntax[2] == ',';
	return !strcmp(long_name(syntax), option);
}

static const char *find_syntax(struct parser *parser, const char *option)
{
	for_each_setting(setting) {
		parser->setting = setting;
		if (is_taken_by(setting, parser->program) &&
		    describes(column(setting, SYNTAX), option))
			return column(setting, SYNTAX);
	}
	parser->setting = NR_SETTINGS;
	for (const char *own = parser->usage; (own = strstr(own, "  -"));) {
		if (describes(own += 2, option))
			return own;
	}
	if (parser->program != OPCONTROL)
		op_die("unknown option \"%s\"; see --help", option);
	if (word_index(UNSUPPORTED, option) >= 0)
		op_refuse("Option \"%s\" is not supported by this OProfile.", option);
	op_refuse("Unknown option \"%s\". See opcontrol --help", option);
}

static void complain(const struct parser *parser, const char *fault)
{
	if (parser->program == OPCONTROL)
		op_refuse("Option \"%s\" %s. See opcontrol --help", parser->name, fault);
	op_die("%s %s", parser->name, fault);
}

/* False at the first operand. Only operf joins letters to each other and to their values. */
static bool next_option(struct parser *parser)
{
	const char *word = *parser->words, *syntax;
	bool joined;
	int length;
	char form;

	if (!word || (parser->program != OPCONTROL && (word[0] != '-' || !word[1])))
		return false;
	parser->words++;
	if (parser->program != OPCONTROL && !strcmp(word, "--"))
		return false;
	joined = parser->program == OPERF && word[1] != '-';
	length = joined ? 2 : strcspn(word, "=");
	syntax = find_syntax(parser, op_format("%.*s", length, word));
	parser->name = long_name(syntax);
	parser->value = word[length] ? word + length + !joined : NULL;
	form = strstr(syntax, "--")[strlen(parser->name)];
	if (form != '=' && joined && parser->value) {
		*--parser->words = op_format("-%s", parser->value);
		parser->value = NULL;
	}
	if (form == '=' && !parser->value && *parser->words)
		parser->value = *parser->words++;
	if (form == '=' && (!parser->value || !*parser->value))
		complain(parser, "needs a value");
	if (form != '=' && form != '[' && parser->value)
		complain(parser, "takes no value");
	if (parser->program != DAEMON && parser->setting != SETTING_command && parser->value &&
	    has_control_character(parser->value))
		complain(parser, "holds a control character");
	return true;
}

/* opcontrol's help must fit one screen, so it has the options alone, several to a line. */
void print_help(enum origin program)
{
	size_t width = 0;

	for_each_setting(setting) {
		const char *syntax = column(setting, SYNTAX),
			   *initial = column(setting, DEFAULT_VALUE);

		if (!is_taken_by(setting, program))
			continue;
		if (program != OPCONTROL) {
			printf("  %-23s  %s%s%s%s\n", syntax, column(setting, HELP),
			       *initial ? " (" : "", initial, *initial ? ")" : "");
			continue;
		}
		if (width + 2 + strlen(syntax) > 80)
			width = !putchar('\n');
		width += printf("  %s", syntax);
	}
	if (width)
		putchar('\n');
}

void take_options(struct options *options, enum origin program, char **words)
{
	struct parser parser = { .program = program, .usage = daemon_usage, .words = words };
	struct op_error error;

	while (next_option(&parser)) {
		if (!strcmp(parser.name, "--version")) {
			op_print_version();
			exit(0);
		} else if (!strcmp(parser.name, "--help")) {
			fputs(daemon_usage, stdout);
			print_help(program);
			exit(0);
		} else if (set_setting(options, parser.setting, parser.value, program, &error)) {
			(program == DAEMON ? op_die : op_refuse)("%s: %s", parser.name, error.text);
		}
	}
	if (*parser.words)
		op_die("unexpected argument \"%s\"; a capture is given with --replay",
		       *parser.words);
}

static void print_word(FILE *out, const char *word)
{
	if (*word && is_plain_word(word, "_@%+=:,./-")) {
		fprintf(out, " %s", word);
	} else if (strchr(word, '\'') && !strpbrk(word, "\"$`\\")) {
		fprintf(out, " \"%s\"", word);
	} else {
		for (fputs(" '", out); *word; word++)
			fprintf(out, *word == '\'' ? "'\\''" : "%c", *word);
		fputc('\'', out);
	}
}

static void print_option(const char *name, const char *value)
{
	print_word(stdout, value ? op_format("%s=%s", name, value) : name);
}

/* operf also gets its own command line, for the session to record, and "--" and its operands. */
void print_long_options(enum origin program, const char *usage, char **words)
{
	struct parser parser = { .program = program, .usage = usage, .words = words };
	char line[OP_MAX_COMMAND_TEXT + 1] = "operf";
	FILE *out = program == OPERF ? fmemopen(line, OP_MAX_COMMAND_TEXT, "a") : NULL;

	if (out) {
		for (char **word = words; *word; word++)
			print_word(out, *word);
		fclose(out);
		print_option("--command", line);
	}
	while (next_option(&parser))
		print_option(parser.name, parser.value);
	if (program == OPERF)
		print_word(stdout, "--");
	while (*parser.words)
		print_word(stdout, *parser.words++);
}

/*
 * The daemon leaves a driver's file alone unless it is given its value, so those are all given.
 * A limit that is left at its default is the daemon's to fit to the board.
 */
void print_daemon_options(const struct options *options)
{
	if (!options->events.count)
		print_option("--event", "default");
	for_each_setting(setting) {
		const char *name = long_name(column(setting, SYNTAX));
		const struct op_words *list = setting_list(options, setting);
		const char *text = setting_text(options, setting);

		if (!is_taken_by(setting, DAEMON))
			continue;
		for (size_t i = 0; list && i < list->count; i++)
			print_option(name, list->items[i]);
		if (*column(setting, DRIVER_FILE) || strcmp(text, column(setting, DEFAULT_VALUE)))
			print_option(name, text);
	}
}
