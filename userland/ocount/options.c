// SPDX-License-Identifier: GPL-2.0
#include "options.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/ranges.h"

#define MAX_RUNS 100000
#define SHORTEST_INTERVAL_MS 10

enum {
	REPEAT = 256,
	JSON,
	SOURCE,
	METRICS,
};

static const char usage[] =
	"usage: ocount [OPTION...] COMMAND [ARGUMENT...]\n"
	"       ocount [OPTION...] -s | -C CPUS | -p PIDS | -r TIDS [COMMAND...]\n"
	"\n"
	"Counts hardware events until the command or the tasks end, or until Ctrl-C.\n"
	"\n"
	"  -e, --events=SPEC,...       EVENT[:UNITMASK[:KERNEL[:USER]]], or EVENT:u or EVENT:k;\n"
	"                              ophelp lists them (default: cycles,instructions)\n"
	"      --metrics               add the events that show why code is slow on this CPU\n"
	"  -s, --system-wide           count every CPU\n"
	"  -C, --cpu-list=CPUS         count those CPUs, as in 0,2-3\n"
	"  -p, --process-list=PID,...  count those processes\n"
	"  -r, --thread-list=TID,...   count those threads\n"
	"  -c, --separate-cpu          give each CPU's counts\n"
	"  -t, --separate-thread       give each thread's counts, with -p or -r\n"
	"  -i, --time-interval=MS[:N]  give counts every MS milliseconds, at most N times\n"
	"      --repeat=N              run the command N times; give the mean and the spread\n"
	"  -b, --brief-format          print EVENT,count,percent_enabled\n"
	"      --json                  print JSON\n"
	"  -f, --output-file=FILE      print there, and not to standard output\n"
	"      --source=pmu|perf       count with the driver, or with the kernel's perf\n"
	"  -V, --verbose; -h, --help; -v, --version\n";

static const struct option long_options[] = {
	{ "events", required_argument, NULL, 'e' },
	{ "metrics", no_argument, NULL, METRICS },
	{ "system-wide", no_argument, NULL, 's' },
	{ "cpu-list", required_argument, NULL, 'C' },
	{ "process-list", required_argument, NULL, 'p' },
	{ "thread-list", required_argument, NULL, 'r' },
	{ "separate-cpu", no_argument, NULL, 'c' },
	{ "separate-thread", no_argument, NULL, 't' },
	{ "time-interval", required_argument, NULL, 'i' },
	{ "repeat", required_argument, NULL, REPEAT },
	{ "brief-format", no_argument, NULL, 'b' },
	{ "json", no_argument, NULL, JSON },
	{ "output-file", required_argument, NULL, 'f' },
	{ "source", required_argument, NULL, SOURCE },
	{ "verbose", no_argument, NULL, 'V' },
	{ "help", no_argument, NULL, 'h' },
	{ "usage", no_argument, NULL, 'u' },
	{ "version", no_argument, NULL, 'v' },
	{},
};

static unsigned int number_for(const char *what, const char *text, unsigned int lowest,
			       unsigned int highest)
{
	uint64_t value;

	if (!op_parse_number(text, &value) || value < lowest || value > highest)
		op_die("%s must be a number from %u to %u, not \"%s\"", what, lowest, highest,
		       text);
	return value;
}

static void take_ids(struct count_options *options)
{
	struct op_words words = {};

	op_words_add_list(&words, options->list);
	for (size_t i = 0; i < words.count; i++) {
		pid_t id = number_for("a process's or thread's id", words.items[i], 1, INT_MAX);

		for (size_t j = 0; j < options->nr_ids; j++)
			if (options->ids[j] == id)
				op_die("%d is listed twice", id);
		*op_append(options->ids, options->nr_ids) = id;
	}
	if (!options->nr_ids)
		op_die("the list of ids is empty");
	op_words_free(&words);
}

static void take_target(struct count_options *options, enum target target)
{
	if (options->target != TARGET_COMMAND)
		op_die("give only one of -s, -C, -p and -r, and only once");
	options->target = target;
	options->list = optarg;
	if (counts_tasks(options))
		take_ids(options);
	else if (target == TARGET_CPUS && op_ranges_highest(optarg) < 0)
		op_die("\"%s\" is not a list of CPUs, such as 0,2-3", optarg);
}

static void take_interval(struct count_options *options, char *text)
{
	options->interval_ms = number_for("the interval in milliseconds", strsep(&text, ":"),
					  SHORTEST_INTERVAL_MS, INT_MAX);
	options->max_intervals = text ? number_for("the number of intervals", text, 1, INT_MAX) : 0;
}

static void take_layout(struct count_options *options, enum layout layout)
{
	if (options->layout != LAYOUT_TABLE && options->layout != layout)
		op_die("give only one of --brief-format and --json");
	options->layout = layout;
}

static void take_option(struct count_options *options, int option, const char *word)
{
	switch (option) {
	case 'e':
		op_words_add_list(&options->events, optarg);
		break;
	case METRICS:
		options->metrics = true;
		break;
	case 's':
		take_target(options, TARGET_SYSTEM);
		break;
	case 'C':
		take_target(options, TARGET_CPUS);
		break;
	case 'p':
		take_target(options, TARGET_PROCESSES);
		break;
	case 'r':
		take_target(options, TARGET_THREADS);
		break;
	case 'c':
		options->separate_cpu = true;
		break;
	case 't':
		options->separate_thread = true;
		break;
	case 'i':
		take_interval(options, optarg);
		break;
	case REPEAT:
		options->runs = number_for("--repeat", optarg, 1, MAX_RUNS);
		break;
	case 'b':
		take_layout(options, LAYOUT_BRIEF);
		break;
	case JSON:
		take_layout(options, LAYOUT_JSON);
		break;
	case 'f':
		options->output_file = optarg;
		break;
	case SOURCE:
		if (strcmp(optarg, "pmu") && strcmp(optarg, "perf"))
			op_die("--source is pmu or perf, not \"%s\"", optarg);
		options->source = strcmp(optarg, "pmu") ? SOURCE_PERF : SOURCE_PMU;
		break;
	case 'V':
		options->verbose = true;
		break;
	case 'h':
	case 'u':
		fputs(usage, stdout);
		exit(0);
	case 'v':
		op_print_version();
		exit(0);
	case ':':
		op_die("%s needs a value", word);
	default:
		op_die("unknown option \"%s\"; see --help", word);
	}
}

void parse_count_options(int argc, char *argv[], struct count_options *options)
{
	int option;

	*options = (struct count_options){ .runs = 1 };
	for (int word = optind;; word = optind) {
		option = getopt_long(argc, argv, "+:e:sC:p:r:cti:bf:Vhuv", long_options, NULL);
		if (option == -1)
			break;
		take_option(options, option, argv[word]);
	}
	options->command = optind < argc ? argv + optind : NULL;

	if (!options->command && options->target == TARGET_COMMAND)
		op_die("give a command to run, or one of -s, -C, -p and -r; see --help");
	if (options->separate_thread && !options->nr_ids)
		op_die("--separate-thread needs --process-list or --thread-list");
	if (options->runs > 1 && !options->command)
		op_die("--repeat needs a command");
	if (options->runs > 1 &&
	    (options->interval_ms || options->separate_cpu || options->separate_thread))
		op_die("--repeat gives totals, so it does not go with -i, -c or -t");
}
