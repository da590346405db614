// SPDX-License-Identifier: GPL-2.0
/* opannotate: samples beside each line of source, or each instruction. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "opannotate.h"

enum {
	INCLUDE_FILE = OP_FIRST_TOOL_OPTION,
	EXCLUDE_FILE,
	METRICS,
	INCLUSIVE,
	OBJDUMP,
	OBJDUMP_PARAMS
};

static const char usage[] =
	"usage: opannotate --source|--assembly [OPTION...] [SRCDIR/] [SPECIFICATION...]\n"
	"Shows the samples beside each line of source, each instruction, or both.\n"
	"  -s --source  -a --assembly\n"
	"  --metrics              misses and stalls, of a profile recorded with --metrics\n"
	"  --inclusive            also count what each source line calls\n"
	"  -C --context=N         only what lies within N lines of a sample\n"
	"  -o --output-dir=DIR    write one annotated copy of each source under DIR\n"
	"  -d --search-dirs=DIRS  look for sources here\n"
	"  -b --base-dirs=DIRS    take these off the front of a source's path first\n"
	"  --include-file=GLOBS  --exclude-file=GLOBS\n"
	"  --objdump=PROGRAM  --objdump-params=OPTIONS\n"
	"Samples and files:\n";

static const struct option long_options[] = {
	{ "source", no_argument, NULL, 's' },
	{ "assembly", no_argument, NULL, 'a' },
	{ "metrics", no_argument, NULL, METRICS },
	{ "inclusive", no_argument, NULL, INCLUSIVE },
	{ "context", required_argument, NULL, 'C' },
	{ "output-dir", required_argument, NULL, 'o' },
	{ "search-dirs", required_argument, NULL, 'd' },
	{ "base-dirs", required_argument, NULL, 'b' },
	{ "include-file", required_argument, NULL, INCLUDE_FILE },
	{ "exclude-file", required_argument, NULL, EXCLUDE_FILE },
	{ "objdump", required_argument, NULL, OBJDUMP },
	{ "objdump-params", required_argument, NULL, OBJDUMP_PARAMS },
	{ 0 },
};

static void add_params(struct op_words *params, const char *text)
{
	char *copy = op_strdup(text), *rest = copy;

	for (const char *word; (word = strtok_r(rest, " \t", &rest));)
		op_words_add(params, word);
	free(copy);
}

static void take(void *data, int option, const char *value)
{
	struct settings *settings = data;

	switch (option) {
	case 's':
		settings->source = true;
		break;
	case 'a':
		settings->assembly = true;
		break;
	case METRICS:
		settings->options.metrics = settings->options.any_groups = true;
		break;
	case INCLUSIVE:
		settings->inclusive = true;
		break;
	case 'C':
		if (!op_parse_number(value, &settings->context) || settings->context > UINT32_MAX)
			op_die("--context takes a number of lines, not \"%s\"", value);
		settings->has_context = true;
		break;
	case 'o':
		if (!*value)
			op_die("--output-dir needs a directory");
		settings->output_dir = value;
		break;
	case 'd':
		op_parse_directories(&settings->options.search_dirs, "--search-dirs", value);
		break;
	case 'b':
		op_words_add_list(&settings->options.base_dirs, value);
		break;
	case INCLUDE_FILE:
		op_words_add_list(&settings->include_files, value);
		break;
	case EXCLUDE_FILE:
		op_words_add_list(&settings->exclude_files, value);
		break;
	case OBJDUMP:
		settings->objdump.program = value;
		break;
	case OBJDUMP_PARAMS:
		add_params(&settings->objdump.parameters, value);
		break;
	}
}

/*
 * Old guides write "--source SRCDIR/". Without its slash, a bare word may be a
 * program that shares its name with a directory, so it stays a specification.
 */
static void take_source_dirs(struct op_options *options)
{
	struct op_words *words = &options->request.new.values[OP_TAG_PATH], kept = { 0 };

	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->items[i];
		struct stat status;
		bool is_directory = !stat(word, &status) && S_ISDIR(status.st_mode);

		if (is_directory && (strchr(word, '/') || *word == '.'))
			op_words_add(&options->search_dirs, word);
		else if (word[strlen(word) - 1] == '/')
			op_die("the source directory %s does not exist", word);
		else
			op_words_add(&kept, word);
	}
	op_words_free(words);
	*words = kept;
}

static void parse_settings(struct settings *settings, int argc, char **argv)
{
	const struct op_tool tool = { usage, "saC:o:d:b:", long_options, take, settings };
	struct op_options *options = &settings->options;

	op_parse_options(options, &tool, argc, argv);
	take_source_dirs(options);
	if (!settings->source && !settings->assembly)
		op_die("give --source, --assembly or both");
	if (settings->assembly && settings->output_dir)
		op_die("--output-dir cannot be combined with --assembly");
	if (settings->has_context && settings->output_dir)
		op_die("--context cannot be combined with --output-dir, whose copies keep their line numbers");
	if (!settings->assembly &&
	    (settings->objdump.program || settings->objdump.parameters.count))
		op_die("--objdump and --objdump-params need --assembly");
	if (!settings->source && (settings->include_files.count || settings->exclude_files.count))
		op_die("--include-file and --exclude-file need --source");
	if (options->base_dirs.count && !options->search_dirs.count)
		op_die("--base-dirs needs --search-dirs");
	if (options->request.is_diff)
		op_die("two profiles cannot be compared here: use opreport --diff");
	if (settings->inclusive && settings->assembly)
		op_die("--inclusive cannot be combined with --assembly");
	options->detail = settings->inclusive ? OP_DETAIL_CALLERS : OP_DETAIL_FUNCTIONS;
	if (!settings->assembly) {
		options->wall_detail = OP_DETAIL_STACKS;
		options->folding = OP_FOLD_IF_SCRIPTS;
	}
}

static void add_up(struct annotation *annotation)
{
	const struct op_profile *profile = &annotation->profile;

	annotation->location_counts = new_counts(annotation, profile->nr_locations);
	annotation->function_counts = new_counts(annotation, profile->nr_functions);
	op_for_each_trace(trace, profile) {
		size_t location = trace->frames[0], function = op_trace_function(profile, trace, 0);

		annotation->location_counts[location * profile->nr_groups + trace->group] +=
			trace->count;
		annotation->function_counts[function * profile->nr_groups + trace->group] +=
			trace->count;
	}
}

int main(int argc, char **argv)
{
	static struct settings settings;
	static struct annotation annotation = { .settings = &settings };

	parse_settings(&settings, argc, argv);
	op_profile_load_or_exit(&annotation.profile, &settings.options,
				&settings.options.request.new);
	if (settings.options.metrics)
		op_find_metrics_or_exit(&annotation.metrics, &annotation.profile);
	add_up(&annotation);
	annotation.out = stdout;
	annotation.to_terminal = !settings.output_dir && isatty(STDOUT_FILENO);
	if (settings.assembly)
		annotate_assembly(&annotation);
	else
		annotate_sources(&annotation);
	op_close_output(stdout, NULL);
	op_metrics_free(&annotation.metrics);
	op_profile_finish(&annotation.profile);
	return 0;
}
