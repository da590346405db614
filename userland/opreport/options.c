// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "opreport.h"
#include "report/timeline.h"

#define DEFAULT_WATCH_SECONDS 2

enum {
	TREE = OP_FIRST_TOOL_OPTION,
	CALLERS,
	CALLEES,
	FORMAT,
	FOLD_PYTHON,
	WATCH,
	ITERATIONS,
	LINES,
	METRICS,
	BY,
	NO_IDLE,
	TIMELINE,
	MARKS,
	WAITS,
	DIFF,
	PER,
	FAIL_ABOVE
};

static const char usage[] =
	"usage: opreport [OPTION...] [SPECIFICATION...] [{ OLD } { NEW }]\n"
	"Shows where the samples fell: by image, unless one of these says otherwise.\n"
	"  -l --symbols  by function    -d --details  by address  --lines  --waits\n"
	"  -c --callgraph --callers=FUNCTION --callees=FUNCTION --tree[=callers|callees]\n"
	"  --format=pstats|folded|callgrind|pprof|json|html|trace  -X --xml\n"
	"  --format=llvm-sample|bolt|symbol-order    --metrics  why a function is slow\n"
	"  --by=process|thread|process-tree|image|label:KEY|minute|hour|day  --no-idle\n"
	"  --diff[=function|image|process|inclusive|tree]  --fail-above=PERCENT\n"
	"  --per=run|second  --timeline[=ROWS] --marks  --watch[=SECONDS] --iterations=N\n"
	"Layout:\n"
	"  -g --debug-info  -w --show-address  -a --accumulated  -f --long-filenames\n"
	"  -s --sort=sample,inclusive,image,app-name,symbol,debug,vma  -r --reverse-sort\n"
	"  -n --no-header  -% --global-percent  -o --output-file=FILE  --fold-python[=no]\n"
	"Samples and files:\n";

static const struct option long_options[] = {
	{ "symbols", no_argument, NULL, 'l' },
	{ "details", no_argument, NULL, 'd' },
	{ "callgraph", no_argument, NULL, 'c' },
	{ "debug-info", no_argument, NULL, 'g' },
	{ "show-address", no_argument, NULL, 'w' },
	{ "accumulated", no_argument, NULL, 'a' },
	{ "long-filenames", no_argument, NULL, 'f' },
	{ "no-header", no_argument, NULL, 'n' },
	{ "global-percent", no_argument, NULL, '%' },
	{ "sort", required_argument, NULL, 's' },
	{ "reverse-sort", no_argument, NULL, 'r' },
	{ "output-file", required_argument, NULL, 'o' },
	{ "xml", no_argument, NULL, 'X' },
	{ "tree", optional_argument, NULL, TREE },
	{ "callers", required_argument, NULL, CALLERS },
	{ "callees", required_argument, NULL, CALLEES },
	{ "format", required_argument, NULL, FORMAT },
	{ "fold-python", optional_argument, NULL, FOLD_PYTHON },
	{ "watch", optional_argument, NULL, WATCH },
	{ "iterations", required_argument, NULL, ITERATIONS },
	{ "lines", no_argument, NULL, LINES },
	{ "metrics", no_argument, NULL, METRICS },
	{ "by", required_argument, NULL, BY },
	{ "no-idle", no_argument, NULL, NO_IDLE },
	{ "timeline", optional_argument, NULL, TIMELINE },
	{ "marks", no_argument, NULL, MARKS },
	{ "waits", no_argument, NULL, WAITS },
	{ "diff", optional_argument, NULL, DIFF },
	{ "per", required_argument, NULL, PER },
	{ "fail-above", required_argument, NULL, FAIL_ABOVE },
	{ 0 },
};

static bool has_order(const struct settings *settings, enum op_graph_order order)
{
	for (size_t i = 0; i < settings->nr_orders; i++) {
		if (settings->orders[i] == order)
			return true;
	}
	return false;
}

static void add_orders(struct settings *settings, const char *list)
{
	static const char *const names[NR_ORDERS + 1] = {
		[OP_ORDER_SELF] = "sample",	     [OP_ORDER_INCLUSIVE] = "inclusive",
		[OP_ORDER_SYMBOL] = "symbol",	     [OP_ORDER_IMAGE] = "image",
		[OP_ORDER_APPLICATION] = "app-name", [OP_ORDER_LINE] = "debug",
		[OP_ORDER_ADDRESS] = "vma",
	};
	struct op_words words = { 0 };

	op_words_add_list(&words, list);
	if (!words.count)
		op_words_add(&words, list);
	for (size_t i = 0; i < words.count; i++) {
		enum op_graph_order order = op_parse_choice("--sort", words.items[i], names);

		if (!has_order(settings, order))
			settings->orders[settings->nr_orders++] = order;
	}
	op_words_free(&words);
}

/* -c adds nothing to the other graph views, so it may come with one. */
static void choose_view(struct settings *settings, enum op_graph_view view, const char *function)
{
	if (settings->graph.view != OP_VIEW_BLOCKS)
		op_die("give only one of --tree, --callers and --callees");
	settings->graph.view = view;
	settings->graph.function = function;
	settings->graphs = true;
}

static double parse_seconds(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (end == text || *end || !(seconds >= 0.1 && seconds <= 3600))
		op_die("--watch takes seconds from 0.1 to 3600, not \"%s\"", text);
	return seconds;
}

static double parse_limit(const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%")) || !(percent >= 0 && isfinite(percent)))
		op_die("--fail-above takes a percentage, not \"%s\"", text);
	return percent;
}

/* A period and a label may both be given. */
static void take_grouping(struct op_options *options, const char *value)
{
	static const char *const names[] = { "image",	     "process",	  "thread",
					     "process-tree", "label:KEY", "minute",
					     "hour",	     "day",	  NULL };
	const char *key =
		strncmp(value, "label:", strlen("label:")) ? "" : value + strlen("label:");
	unsigned int choice = *key ? OP_BY_LABEL : op_parse_choice("--by", value, names);

	if (choice > OP_BY_LABEL)
		options->period = choice - OP_BY_LABEL;
	else
		options->by = choice;
	if (*key)
		options->label = key;
	/* Each image stands alone, whatever the session's --separate. */
	options->merge |= choice == OP_BY_IMAGE ? OP_MERGE_LIB : 0;
}

static void take_long(struct settings *settings, int option, const char *value)
{
	static const char *const directions[] = { "callers", "callees", NULL };
	static const char *const answers[] = { "yes", "no", NULL };

	switch (option) {
	case TREE:
		choose_view(settings,
			    value && op_parse_choice("--tree", value, directions) ?
				    OP_VIEW_TREE_CALLEES_FIRST :
				    OP_VIEW_TREE_CALLERS_FIRST,
			    NULL);
		break;
	case CALLERS:
		choose_view(settings, OP_VIEW_CALLERS_OF, value);
		break;
	case CALLEES:
		choose_view(settings, OP_VIEW_CALLEES_OF, value);
		break;
	case FORMAT:
		settings->format = op_parse_choice("--format", value, op_export_names);
		settings->exports = true;
		break;
	case FOLD_PYTHON:
		settings->options.folding =
			value && op_parse_choice("--fold-python", value, answers) ?
				OP_FOLD_IF_NAMED :
				OP_FOLD_ALWAYS;
		break;
	case WATCH:
		settings->watch_seconds = value ? parse_seconds(value) : DEFAULT_WATCH_SECONDS;
		break;
	case LINES:
		settings->lines = true;
		break;
	case METRICS:
		settings->metrics = settings->symbols = true;
		break;
	case BY:
		take_grouping(&settings->options, value);
		break;
	case PER:
		settings->options.per = 1 + op_parse_choice("--per", value, op_per_names + 1);
		break;
	case NO_IDLE:
		settings->options.no_idle = true;
		break;
	case TIMELINE:
		settings->slices = OP_DEFAULT_SLICES;
		if (value && (!op_parse_number(value, &settings->slices) || !settings->slices ||
			      settings->slices > OP_MAX_SLICES))
			op_die("--timeline takes a number of rows from 1 to %d, not \"%s\"",
			       OP_MAX_SLICES, value);
		break;
	case MARKS:
		settings->marks = true;
		break;
	case WAITS:
		settings->waits = true;
		break;
	case DIFF:
		settings->compares_costs = true;
		if (value)
			settings->diff_view = op_parse_choice("--diff", value, op_diff_view_names);
		break;
	case FAIL_ABOVE:
		settings->fail_above = parse_limit(value);
		settings->has_limit = true;
		break;
	case ITERATIONS:
		if (!op_parse_number(value, &settings->iterations) || !settings->iterations)
			op_die("--iterations takes a number above 0, not \"%s\"", value);
		break;
	}
}

static void take(void *data, int option, const char *value)
{
	struct settings *settings = data;

	settings->symbols |= option == 'l' || option == 'd';
	settings->details |= option == 'd';
	settings->graphs |= option == 'c';
	settings->xml |= option == 'X';
	settings->options.debug_info |= option == 'g';
	settings->options.show_address |= option == 'w' || option == 'd';
	settings->options.long_filenames |= option == 'f';
	settings->options.no_header |= option == 'n';
	settings->graph.accumulated |= option == 'a';
	settings->graph.global_percent |= option == '%';
	settings->graph.reverse |= option == 'r';
	if (option == 's')
		add_orders(settings, value);
	else if (option == 'o')
		settings->output = value;
	else
		take_long(settings, option, value);
}

static void refuse_if(bool wrong, const char *message)
{
	if (wrong)
		op_die("%s", message);
}

static void check_combination(const struct settings *settings)
{
	const struct op_options *options = &settings->options;
	bool watches = settings->watch_seconds > 0, is_diff = options->request.is_diff;
	bool summary = !settings->symbols && !settings->graphs && !settings->exports && !watches &&
		       !settings->lines && !settings->xml;
	bool is_tree = settings->graph.view == OP_VIEW_TREE_CALLERS_FIRST ||
		       settings->graph.view == OP_VIEW_TREE_CALLEES_FIRST;

	refuse_if(summary && options->debug_info, "--debug-info needs --symbols");
	refuse_if(summary && options->show_address, "--show-address needs --symbols");
	refuse_if(summary && settings->graph.accumulated, "--accumulated needs --symbols");
	refuse_if(summary && options->include_symbols.count, "--include-symbols needs --symbols");
	refuse_if(summary && options->exclude_symbols.count, "--exclude-symbols needs --symbols");
	refuse_if(summary && has_order(settings, OP_ORDER_ADDRESS), "--sort=vma needs --symbols");
	refuse_if(summary && settings->inclusive, "--sort=inclusive needs --symbols");
	refuse_if(summary && is_diff, "comparing two profiles needs --symbols, or --diff");
	refuse_if(settings->graphs && settings->details,
		  "a call graph cannot be combined with --details");
	refuse_if(
		is_diff && (settings->graphs || settings->details || settings->exports ||
			    settings->inclusive),
		"two profiles cannot be compared with a call graph, --details, --format or --sort=inclusive, except by --diff");
	refuse_if(
		settings->graph.global_percent && settings->symbols && !settings->details &&
			!settings->graphs,
		"--global-percent changes nothing in --symbols: its percentages are of the total already");
	refuse_if(settings->exports && settings->graph.view != OP_VIEW_BLOCKS,
		  "--format cannot be combined with --tree, --callers or --callees");
	refuse_if(
		settings->exports && (options->threshold > 0 || options->include_symbols.count ||
				      options->exclude_symbols.count),
		"--format writes the whole profile: leave -t, -i and -e to the program that reads it");
	refuse_if(
		is_tree &&
			(settings->graph.accumulated || settings->nr_orders > settings->inclusive),
		"--tree is in order of inclusive samples, and takes neither --sort nor --accumulated");
	refuse_if(
		watches && (settings->graphs || settings->details || settings->exports || is_diff ||
			    settings->output || settings->nr_orders || settings->graph.reverse ||
			    settings->graph.accumulated || options->debug_info ||
			    options->show_address),
		"--watch has one layout, and takes only the options that select samples and find files");
	refuse_if(
		settings->lines &&
			(settings->graphs || settings->details || settings->exports ||
			 settings->xml || watches || is_diff ||
			 settings->nr_orders > settings->inclusive || settings->graph.accumulated),
		"--lines is a report of its own, hottest first, and takes neither --sort nor --accumulated, except for --sort=inclusive");
	refuse_if(
		settings->xml &&
			(settings->exports || settings->graph.view != OP_VIEW_BLOCKS || watches ||
			 is_diff || settings->graph.accumulated || settings->graph.global_percent),
		"--xml goes with --symbols, --details or --callgraph, and has neither percentages nor running totals");
	refuse_if(settings->has_limit, "--fail-above needs --diff");
	refuse_if(options->per, "--per needs --diff");
	refuse_if(!watches && settings->iterations, "--iterations needs --watch");
}

/* --tree and --sort=inclusive choose the same views as they do for one profile. */
static void choose_diff_view(struct settings *settings)
{
	bool from_leaf = settings->graph.view == OP_VIEW_TREE_CALLEES_FIRST;
	enum op_diff_view view = settings->inclusive ? OP_DIFF_INCLUSIVE : settings->diff_view;

	if (from_leaf || settings->graph.view == OP_VIEW_TREE_CALLERS_FIRST)
		view = OP_DIFF_TREE;
	else
		refuse_if(settings->graphs, "of the call graphs, --diff takes only --tree");
	refuse_if(settings->diff_view != OP_DIFF_FUNCTIONS && settings->diff_view != view,
		  "--diff shows one view at a time");
	settings->diff_view = from_leaf ? OP_DIFF_CALLEES_TREE : view;
}

static void settle_diff(struct settings *settings)
{
	struct op_options *options = &settings->options;
	struct op_specification *old = &options->request.old;
	bool has_stacks = settings->exports && (settings->format == OP_EXPORT_FOLDED ||
						settings->format == OP_EXPORT_HTML);
	bool lists_symbols = options->include_symbols.count || options->exclude_symbols.count;

	refuse_if(settings->details || settings->lines || settings->xml ||
			  settings->watch_seconds > 0 || settings->iterations ||
			  options->debug_info || options->show_address ||
			  settings->graph.accumulated || settings->graph.global_percent ||
			  settings->graph.reverse || settings->nr_orders > settings->inclusive,
		  "--diff has one layout, with the largest change first");
	refuse_if(settings->exports && !has_stacks && settings->format != OP_EXPORT_JSON,
		  "--diff writes --format=html, --format=json or --format=folded");
	refuse_if(
		settings->exports && (options->threshold > 0 || lists_symbols),
		"--format writes the whole comparison: leave -t, -i and -e to the program that reads it");
	choose_diff_view(settings);
	refuse_if(lists_symbols && (settings->diff_view == OP_DIFF_IMAGES ||
				    settings->diff_view == OP_DIFF_PROGRAMS),
		  "-i and -e need a view of functions");
	/* operf keeps the run before the last under this name. */
	if (!options->request.is_diff) {
		refuse_if(old->values[OP_TAG_SESSION].count || old->values[OP_TAG_ARCHIVE].count,
			  "--diff needs two profiles: { OLD } { NEW }");
		op_words_add(&old->values[OP_TAG_SESSION], "previous");
		options->request.is_diff = true;
	}
	if (has_stacks || settings->diff_view >= OP_DIFF_INCLUSIVE)
		options->detail = OP_DETAIL_CALLERS;
	else if (settings->has_limit || settings->diff_view == OP_DIFF_FUNCTIONS)
		options->detail = OP_DETAIL_FUNCTIONS;
}

/* The views of many profiles. */
static void settle_periods(struct settings *settings, bool has_other_view)
{
	struct op_options *options = &settings->options;
	bool is_page = settings->exports && settings->format == OP_EXPORT_HTML;
	bool by_label = options->by == OP_BY_LABEL,
	     is_diff = settings->compares_costs || options->request.is_diff;

	refuse_if(
		options->period &&
			((has_other_view && !is_page) || is_diff || (options->by && !by_label)),
		"--by=minute, hour or day is a report of its own, or a page; since: and until: select a period in any other");
	refuse_if(
		by_label && (is_diff || settings->watch_seconds > 0),
		"--by=label does not go with --watch or a comparison: select with label:KEY=VALUE");
	settings->periods = (options->period || by_label) && !has_other_view;
	refuse_if(settings->periods && (settings->nr_orders || settings->graph.reverse),
		  "--by takes neither --sort nor --reverse-sort");
	if (!by_label)
		options->label = NULL;
	/* The table divides the profiles itself. */
	if (settings->periods)
		options->by = OP_BY_IMAGE;
	options->keeps_parts = by_label || options->period || is_page || settings->compares_costs;
	options->only_current = settings->watch_seconds > 0;
	/* These show addresses, which belong to one build. */
	options->joins_builds = !options->show_address && !settings->xml &&
				!(settings->exports && op_is_for_toolchain(settings->format));
}

/* The views of who ran and when, which have one layout each. */
static void settle_tasks(struct settings *settings)
{
	struct op_options *options = &settings->options;
	bool has_other_view = settings->symbols || settings->graphs || settings->exports ||
			      settings->lines || settings->xml || settings->watch_seconds > 0 ||
			      settings->compares_costs || options->request.is_diff;
	bool is_timed = settings->slices || settings->marks;

	refuse_if(settings->waits && (has_other_view || is_timed || options->by),
		  "--waits is a report of its own");
	if (settings->waits)
		options->by = OP_BY_THREAD;
	settle_periods(settings, has_other_view || is_timed);
	settings->tasks = options->by && !has_other_view;
	refuse_if(
		is_timed &&
			(has_other_view || options->by || (settings->slices && settings->marks)),
		"--timeline and --marks are each a report of their own; time:FROM-TO selects a window in any other");
	refuse_if(options->by == OP_BY_PROCESS_TREE && has_other_view,
		  "--by=process-tree is a report of its own");
	refuse_if((is_timed || settings->tasks) && (settings->nr_orders || settings->graph.reverse),
		  "--by, --waits, --timeline and --marks take neither --sort nor --reverse-sort");
	options->needs_timeline =
		is_timed || (settings->exports && settings->format == OP_EXPORT_TRACE);
	/* These show where in the program a thread waited. */
	if (settings->lines || (settings->tasks && options->by != OP_BY_PROCESS_TREE))
		options->wall_detail = OP_DETAIL_STACKS;
}

static void settle_metrics(struct settings *settings)
{
	struct op_options *options = &settings->options;
	bool has_columns =
		settings->exports && !settings->compares_costs &&
		(settings->format == OP_EXPORT_JSON || settings->format == OP_EXPORT_HTML);

	settings->metrics &= !has_columns;
	refuse_if(
		settings->metrics && (settings->details || settings->graphs || settings->exports ||
				      settings->lines || settings->xml ||
				      settings->watch_seconds > 0 || settings->compares_costs ||
				      options->request.is_diff || settings->nr_orders ||
				      settings->graph.reverse || settings->graph.accumulated),
		"--metrics is a report of its own, hottest first; opannotate --metrics gives lines");
	options->metrics = settings->metrics || has_columns;
}

static void settle_report(struct settings *settings)
{
	struct op_options *options = &settings->options;

	settings->sorts_by_line = has_order(settings, OP_ORDER_LINE) || options->debug_info;
	check_combination(settings);
	add_orders(settings, "sample,image,app-name,symbol,debug,vma");
	settings->graph.order = settings->orders[0];
	if (settings->lines) {
		settings->graph.view = OP_VIEW_LINES;
		options->debug_info = true;
	}
	/* The page leaves them out by itself, for each selection. */
	options->keeps_dormant = settings->exports && settings->format == OP_EXPORT_HTML;
	options->keeps_holders = settings->waits || options->keeps_dormant;
	if (settings->exports && op_is_for_toolchain(settings->format))
		options->detail = OP_DETAIL_FUNCTIONS;
	else if (settings->graphs || settings->exports || settings->inclusive)
		options->detail = OP_DETAIL_CALLERS;
	else if (settings->slices || settings->symbols || settings->lines || settings->xml ||
		 settings->watch_seconds > 0 || settings->periods)
		options->detail = OP_DETAIL_FUNCTIONS;
}

void parse_settings(struct settings *settings, int argc, char **argv)
{
	const struct op_tool tool = { usage, "ldcgwafn%s:ro:X", long_options, take, settings };
	struct op_options *options = &settings->options;

	options->folding = OP_FOLD_IF_FOREMOST;
	op_parse_options(options, &tool, argc, argv);
	settings->inclusive = has_order(settings, OP_ORDER_INCLUSIVE);
	settle_metrics(settings);
	settle_tasks(settings);
	if (settings->compares_costs)
		settle_diff(settings);
	else
		settle_report(settings);
	/* Call graphs and exports show Python among the native frames. Two sides must be alike. */
	if (options->folding == OP_FOLD_IF_FOREMOST &&
	    (settings->graphs || settings->exports || settings->xml || settings->details ||
	     options->request.is_diff))
		options->folding = OP_FOLD_IF_NAMED;
	if (options->folding == OP_FOLD_ALWAYS && options->detail < OP_DETAIL_STACKS)
		options->detail = OP_DETAIL_STACKS;
	options->any_groups = settings->exports || settings->xml || settings->compares_costs ||
			      settings->tasks || settings->periods || options->needs_timeline ||
			      settings->metrics;
}
