// SPDX-License-Identifier: GPL-2.0
#include "report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile/file_tree.h"
#include "symbols/debuginfod.h"
#include "tar/tar.h"

/* Shared options are told from a tool's letters by this bit. */
#define SHARED 256

enum {
	SESSION_DIR = SHARED | 1,
	VMLINUX,
	KALLSYMS,
	SEPARATE,
	SEARCH_DIRS,
	BASE_DIRS,
	SPLIT_UNNAMED,
	HELP,
};

static const char shared_letters[] = "p:R:t:i:e:xm:D:V::v";

static const struct option shared_options[] = {
	{ "session-dir", required_argument, NULL, SESSION_DIR },
	{ "vmlinux", required_argument, NULL, VMLINUX },
	{ "kallsyms", no_argument, NULL, KALLSYMS },
	{ "separate", required_argument, NULL, SEPARATE },
	{ "search-dirs", required_argument, NULL, SEARCH_DIRS },
	{ "base-dirs", required_argument, NULL, BASE_DIRS },
	{ "split-unnamed", optional_argument, NULL, SPLIT_UNNAMED },
	{ "help", no_argument, NULL, HELP },
	{ "image-path", required_argument, NULL, SHARED | 'p' },
	{ "root", required_argument, NULL, SHARED | 'R' },
	{ "threshold", required_argument, NULL, SHARED | 't' },
	{ "include-symbols", required_argument, NULL, SHARED | 'i' },
	{ "exclude-symbols", required_argument, NULL, SHARED | 'e' },
	{ "exclude-dependent", no_argument, NULL, SHARED | 'x' },
	{ "merge", required_argument, NULL, SHARED | 'm' },
	{ "demangle", required_argument, NULL, SHARED | 'D' },
	{ "verbose", optional_argument, NULL, SHARED | 'V' },
	{ "version", no_argument, NULL, SHARED | 'v' },
	{ 0 },
};

static const char shared_usage[] =
	"  --session-dir=DIR|FILE  -R --root=DIR  -p --image-path=DIRS  --vmlinux=FILE\n"
	"  -t --threshold=PERCENT  -i --include-symbols=LIST  -e --exclude-symbols=LIST\n"
	"  -m --merge=cpu,lib,tid,tgid,unitmask,all  --separate=none|lib|kernel\n"
	"  -x --exclude-dependent  -D --demangle=none|normal|smart|short  --kallsyms\n"
	"  --split-unnamed[=yes|no]  -V --verbose  -v --version  -? --help\n"
	"SPECIFICATION: a program, a library, a profile in one file, or archive: session:\n"
	"  several files, or TREE/, and among them since:DATE until:DATE label:KEY=VALUE\n"
	"  image: lib-image: image-exclude: session-exclude: event: count: unit-mask:\n"
	"  cpu: tid: tgid: process: thread: state: time:FROM-TO from: to: around: within:\n";

unsigned int op_parse_choice(const char *option, const char *word, const char *const *choices)
{
	struct op_words list = { 0 };

	for (unsigned int i = 0; choices[i]; i++) {
		if (!strcmp(word, choices[i]))
			return i;
	}
	while (*choices)
		op_words_add(&list, *choices++);
	op_die("%s takes %s; not \"%s\"", option, op_words_join(&list, ", "), word);
}

/* The union of the @flags of each of the @choices in @list. */
static unsigned int parse_flags(const char *option, const char *list, const char *const *choices,
				const unsigned int *flags)
{
	struct op_words words = { 0 };
	unsigned int result = 0;

	op_words_add_list(&words, list);
	if (!words.count)
		op_words_add(&words, list);
	for (size_t i = 0; i < words.count; i++)
		result |= flags[op_parse_choice(option, words.items[i], choices)];
	op_words_free(&words);
	return result;
}

static unsigned int parse_merge(const char *list)
{
	static const char *const names[] = { "cpu", "lib", "tid", "tgid", "unitmask", "all", NULL };
	static const unsigned int flags[] = { OP_MERGE_CPU,	  OP_MERGE_LIB,
					      OP_MERGE_TID,	  OP_MERGE_TGID | OP_MERGE_TID,
					      OP_MERGE_UNIT_MASK, OP_MERGE_ALL };

	return parse_flags("--merge", list, names, flags);
}

static unsigned int parse_separate(const char *list)
{
	static const char *const names[] = { "none", "lib", "library", "kernel", NULL };
	static const unsigned int flags[] = { 0, OP_SEPARATE_LIB, OP_SEPARATE_LIB,
					      OP_SEPARATE_LIB | OP_SEPARATE_KERNEL };

	return parse_flags("--separate", list, names, flags);
}

static double parse_threshold(const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%")) || !(percent >= 0 && percent <= 100))
		op_die("--threshold takes a percentage from 0 to 100, not \"%s\"", text);
	return percent;
}

const char *op_checked_directory(const char *option, const char *path)
{
	struct stat status;

	if (stat(path, &status))
		op_die("%s: %s: %s", option, path, strerror(errno));
	if (!S_ISDIR(status.st_mode))
		op_die("%s: %s is not a directory", option, path);
	return path;
}

void op_parse_directories(struct op_words *directories, const char *option, const char *list)
{
	op_words_add_list(directories, list);
	for (size_t i = 0; i < directories->count; i++)
		op_checked_directory(option, directories->items[i]);
}

void op_add_image_path(struct op_search *search, const char *list)
{
	struct op_words directories = { 0 };
	char *earlier = (char *)search->image_path;

	op_parse_directories(&directories, "--image-path", list);
	op_words_free(&directories);
	search->image_path = earlier ? op_format("%s,%s", earlier, list) : op_strdup(list);
	free(earlier);
}

/* C++ names hold commas, so the whole list is a name too. */
static void add_symbols(struct op_words *symbols, const char *list)
{
	op_words_add_list(symbols, list);
	op_words_add(symbols, list);
}

static void take_shared(struct op_options *options, int option, const char *value)
{
	static const char *const styles[] = { "normal", "none", "smart", "short", NULL };
	static const char *const answers[] = { "yes", "no", NULL };
	struct op_error error;

	switch (option) {
	case SPLIT_UNNAMED:
		options->split_unnamed =
			value && op_parse_choice("--split-unnamed", value, answers) ?
				OP_SPLIT_NEVER :
				OP_SPLIT_ALWAYS;
		break;
	case SESSION_DIR:
		if (!*value)
			op_die("--session-dir needs a directory");
		options->session_dir = value;
		break;
	case VMLINUX:
		if (op_check_vmlinux(value, &error))
			op_die("%s", error.text);
		options->search.vmlinux = value;
		break;
	case KALLSYMS:
		options->kallsyms = true;
		break;
	case SEPARATE:
		options->separate = parse_separate(value);
		options->separate_given = true;
		break;
	case SEARCH_DIRS:
		op_parse_directories(&options->search_dirs, "--search-dirs", value);
		break;
	case BASE_DIRS:
		op_words_add_list(&options->base_dirs, value);
		break;
	case SHARED | 'p':
		op_add_image_path(&options->search, value);
		break;
	case SHARED | 'R':
		options->search.root = op_checked_directory("--root", value);
		break;
	case SHARED | 't':
		options->threshold = parse_threshold(value);
		break;
	case SHARED | 'i':
		add_symbols(&options->include_symbols, value);
		break;
	case SHARED | 'e':
		add_symbols(&options->exclude_symbols, value);
		break;
	case SHARED | 'x':
		options->exclude_dependent = true;
		break;
	case SHARED | 'm':
		options->merge |= parse_merge(value);
		break;
	case SHARED | 'D':
		options->demangling = op_parse_choice("--demangle", value, styles);
		break;
	case SHARED | 'V':
		options->search.verbose = true;
		break;
	case SHARED | 'v':
		op_print_version();
		exit(0);
	}
}

static bool has_option(const struct option *options, const char *name)
{
	while (options->name && strcmp(options->name, name))
		options++;
	return options->name;
}

static struct option *join_options(const struct option *own)
{
	struct option *all = NULL;
	size_t count = 0;

	for (const struct option *option = own; option->name; option++)
		*op_append(all, count) = *option;
	for (const struct option *option = shared_options; option->name; option++) {
		if (!has_option(own, option->name))
			*op_append(all, count) = *option;
	}
	return op_grow(all, count, sizeof(*all));
}

static void __attribute__((noreturn)) refuse_option(int result, const char *word)
{
	char letter[] = { '-', optopt, '\0' };
	bool is_long = !strncmp(word, "--", 2) && (result == ':' || !optopt || strchr(word, '='));

	if (result == ':')
		op_die("%s needs a value", is_long ? word : letter);
	op_die("unknown option \"%s\": see --help", is_long ? word : letter);
}

static bool is_elf(const char *path)
{
	char magic[SELFMAG] = "";
	struct op_error error;
	int fd = op_open_regular(path, 0, &error);

	return fd >= 0 && op_close_and_return(fd, read(fd, magic, SELFMAG)) == SELFMAG &&
	       !memcmp(magic, ELFMAG, SELFMAG);
}

static int stop_at_profile(void *unused, const char *path, int failure)
{
	(void)unused;
	(void)path;
	return !failure;
}

static bool is_profile_file(const char *word)
{
	const char *suffix = strrchr(word, '.');

	/* A tree needs its slash, as a program may have its name. Without profiles it is sources. */
	if (word[strlen(word) - 1] == '/')
		return op_walk_profiles(word, NULL, stop_at_profile, NULL);
	/* By its name too, so that a damaged one is not taken for a program. */
	return (suffix && !strcmp(suffix, ".op") && !is_elf(word) && !access(word, F_OK)) ||
	       op_is_tar(word);
}

/* A profile in one file may be given as a plain word, or as the path of a session. */
static void find_profile_file(struct op_specification *specification)
{
	static const enum op_tag tags[] = { OP_TAG_PATH, OP_TAG_SESSION };
	struct op_words *archive = &specification->values[OP_TAG_ARCHIVE];

	for (size_t i = 0; i < ARRAY_SIZE(tags); i++) {
		struct op_words *words = &specification->values[tags[i]], kept = { 0 };

		for (size_t j = 0; j < words->count; j++) {
			const char *word = words->items[j];
			bool is_path = tags[i] == OP_TAG_PATH || *word == '.' || *word == '/';
			bool is_session_dir =
				tags[i] == OP_TAG_SESSION && word[strlen(word) - 1] == '/';

			op_words_add(is_path && !is_session_dir && is_profile_file(word) ? archive :
											   &kept,
				     word);
		}
		op_words_free(words);
		*words = kept;
	}
}

static char *join_arguments(int argc, char **argv)
{
	struct op_words words = { 0 };

	op_words_add(&words, program_invocation_short_name);
	for (int i = 1; i < argc; i++)
		op_words_add(&words, argv[i]);
	return op_words_join(&words, " ");
}

void op_parse_options(struct op_options *options, const struct op_tool *tool, int argc, char **argv)
{
	struct option *all = join_options(tool->options);
	char *letters = op_format(":%s%s", tool->letters, shared_letters);
	struct op_error error;
	int option;

	/* Were stderr closed, a file would take its number, and the warnings with it. */
	while (fcntl(STDERR_FILENO, F_GETFD) < 0 && open("/dev/null", O_RDONLY) >= 0)
		;
	op_use_debuginfod(&options->search);
	options->command_line = join_arguments(argc, argv);
	while ((option = getopt_long(argc, argv, letters, all, NULL)) != -1) {
		if (option == HELP || (option == '?' && optopt == '?')) {
			printf("%s%s", tool->usage, shared_usage);
			exit(0);
		}
		if (option == '?' || option == ':')
			refuse_option(option, argv[optind - 1]);
		if (option >= OP_FIRST_TOOL_OPTION ||
		    (option < SHARED && strchr(tool->letters, option)))
			tool->take(tool->settings, option, optarg);
		else
			take_shared(options, option | SHARED, optarg);
	}
	free(letters);
	free(all);
	if (op_request_parse(&options->request, argv + optind, argc - optind, &error))
		op_die("%s", error.text);
	find_profile_file(&options->request.old);
	find_profile_file(&options->request.new);
	if (options->exclude_dependent && options->merge & OP_MERGE_LIB)
		op_die("--exclude-dependent cannot be combined with --merge=lib");
}
