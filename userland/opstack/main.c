// SPDX-License-Identifier: GPL-2.0
/*
 * opstack: each function's own samples and its callees', between its callers and callees. Or
 * the present stacks of a process.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "live.h"
#include "report/callgraph.h"
#include "report/table.h"

enum {
	FOLD_PYTHON = OP_FIRST_TOOL_OPTION,
	PID
};

struct settings {
	struct op_options options;
	struct op_graph_options graph;
	const char *output;
	const char *process;
};

static const char usage[] =
	"usage: opstack [OPTION...] [SPECIFICATION...]\n"
	"       opstack [OPTION...] -p|--pid PID|NAME\n"
	"Shows each function's own samples (self) and those of all that it calls (child),\n"
	"with its callers above it and its callees below. With a process, shows what\n"
	"each of its threads is doing now, without stopping it.\n"
	"Layout:\n"
	"  -g --debug-info  -w --show-address  -c --accumulated  -f --long-filenames\n"
	"  -s --sort=sample|inclusive  -r --reverse-sort  -n --no-header\n"
	"  -o --output-file=FILE  --fold-python\n"
	"Samples and files:\n";

static const struct option long_options[] = {
	{ "accumulated", no_argument, NULL, 'c' },
	{ "debug-info", no_argument, NULL, 'g' },
	{ "fold-python", no_argument, NULL, FOLD_PYTHON },
	{ "long-filenames", no_argument, NULL, 'f' },
	{ "no-header", no_argument, NULL, 'n' },
	{ "output-file", required_argument, NULL, 'o' },
	{ "pid", required_argument, NULL, PID },
	{ "reverse-sort", no_argument, NULL, 'r' },
	{ "show-address", no_argument, NULL, 'w' },
	{ "sort", required_argument, NULL, 's' },
	{ 0 },
};

/* In every report tool, -p is short for --image-path, and here it still is for a directory. */
static bool is_image_path(const char *value)
{
	struct stat status;

	return strchr(value, ',') || (value[strspn(value, "0123456789")] && !stat(value, &status) &&
				      S_ISDIR(status.st_mode));
}

static void take(void *data, int option, const char *value)
{
	static const char *const orders[] = {
		[OP_ORDER_SELF] = "sample", [OP_ORDER_INCLUSIVE] = "inclusive", NULL
	};
	struct settings *settings = data;

	settings->graph.accumulated |= option == 'c';
	settings->graph.reverse |= option == 'r';
	settings->options.debug_info |= option == 'g';
	settings->options.long_filenames |= option == 'f';
	settings->options.no_header |= option == 'n';
	settings->options.show_address |= option == 'w';
	if (option == 'p' && is_image_path(value))
		op_add_image_path(&settings->options.search, value);
	else if (option == 'p' || option == PID)
		settings->process = value;
	else if (option == FOLD_PYTHON)
		settings->options.folding = OP_FOLD_ALWAYS;
	else if (option == 'o')
		settings->output = value;
	else if (option == 's')
		settings->graph.order = op_parse_choice("--sort", value, orders);
}

int main(int argc, char **argv)
{
	static struct settings settings = { .graph.view = OP_VIEW_OPSTACK };
	static struct op_profile profile;
	const struct op_tool tool = { usage, "cgfno:p:rws:", long_options, take, &settings };
	uint64_t since_ns = 0;
	FILE *out;

	op_parse_options(&settings.options, &tool, argc, argv);
	if (settings.options.request.is_diff)
		op_die("call graphs cannot be compared here: use opreport --diff=tree");
	if (settings.process && (settings.options.session_dir ||
				 settings.options.request.new.values[OP_TAG_ARCHIVE].count ||
				 settings.options.request.new.values[OP_TAG_SESSION].count))
		op_die("\"%s\" is no directory, and a process does not go with a stored profile",
		       settings.process);
	if (settings.process) {
		since_ns = record_moment(&profile, &settings.options, settings.process);
	} else {
		settings.options.detail = OP_DETAIL_CALLERS;
		op_profile_load_or_exit(&profile, &settings.options, &settings.options.request.new);
	}

	out = op_open_output(settings.output);
	if (settings.process)
		print_threads(&profile, since_ns, out);
	else
		op_print_graph(&profile, &settings.graph, out);
	op_close_output(out, settings.output);
	op_profile_finish(&profile);
	return 0;
}
