// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "budget.h"
#include "session/session.h"

#define MAX_SAVE_INTERVAL 604800
#define MAX_TIMELINE_SECONDS 3600
#define DEFAULT_WALL_RATE 100
#define MAX_WALL_RATE 10000
#define MIN_LIMIT_KB 64
#define MAX_LIMIT_KB 1048576

const char *const python_frames_names[] = { "auto", "off", "also", "only" };

static const char usage[] =
	"usage: oprofiled [OPTION...]                 record; opcontrol runs this\n"
	"       oprofiled [OPTION...] --replay FILE   read a capture of the buffer\n"
	"\n"
	"  --session-dir=DIR        where samples go (" OP_DEFAULT_SESSION_DIR ")\n"
	"  --separate=LIST          of lib, kernel, thread, cpu, all and none\n"
	"  --image=PATH,...         keep only these programs and libraries\n"
	"  --vmlinux=FILE           have reports name kernel code from this file\n"
	"  --no-vmlinux             have reports show the kernel as one image\n"
	"  --command=TEXT           what is being profiled, for reports to show\n"
	"  --save-interval=SECONDS  save this often while sampling (600; 0 for never)\n"
	"  --memory-limit=KB        give up detail to stay within this (65536, or\n"
	"                           less on a small board)\n"
	"  --disk-limit=KB          the same for the session's file (16384)\n"
	"  --timeline[=SECONDS]     keep each sample's time; or only the latest, in memory\n"
	"  --timeline-limit=KB      the most that it, or a run's snapshots, may take (16384)\n"
	"  --wall[=HZ]              also sample threads by elapsed time (100)\n"
	"  --python[=only|also|auto|off]   record Python's frames (auto: with call graphs)\n"
	"  --root=DIR, --image-path=DIRS   with --replay: where to find unwind tables\n"
	"  --foreground  --verbose  --version  --help\n";

static const struct option long_options[] = {
	{ "session-dir", required_argument, NULL, 'd' },
	{ "separate", required_argument, NULL, 'p' },
	{ "image", required_argument, NULL, 'i' },
	{ "vmlinux", required_argument, NULL, 'k' },
	{ "no-vmlinux", no_argument, NULL, 'n' },
	{ "kernel-range", required_argument, NULL, 'r' },
	{ "command", required_argument, NULL, 'c' },
	{ "save-interval", required_argument, NULL, 's' },
	{ "memory-limit", required_argument, NULL, 'm' },
	{ "disk-limit", required_argument, NULL, 'D' },
	{ "timeline", optional_argument, NULL, 't' },
	{ "timeline-limit", required_argument, NULL, 'T' },
	{ "wall", optional_argument, NULL, 'w' },
	{ "python", optional_argument, NULL, 'Y' },
	{ "replay", required_argument, NULL, 'y' },
	{ "root", required_argument, NULL, 'R' },
	{ "image-path", required_argument, NULL, 'P' },
	{ "foreground", no_argument, NULL, 'f' },
	{ "verbose", optional_argument, NULL, 'V' },
	{ "version", no_argument, NULL, 'v' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static uint64_t number_for(const char *option, uint64_t lowest, uint64_t highest)
{
	uint64_t value;

	if (!op_parse_number(optarg, &value) || value < lowest || value > highest)
		op_die("--%s: \"%s\" is not a number from %" PRIu64 " to %" PRIu64, option, optarg,
		       lowest, highest);
	return value;
}

static uint32_t separation_named(const char *name)
{
	static const struct {
		const char *name;
		uint32_t flags;
	} separations[] = {
		{ "none", 0 },
		{ "lib", OP_SEPARATE_LIB },
		{ "library", OP_SEPARATE_LIB },
		{ "kernel", OP_SEPARATE_LIB | OP_SEPARATE_KERNEL },
		{ "thread", OP_SEPARATE_THREAD },
		{ "cpu", OP_SEPARATE_CPU },
		{ "all",
		  OP_SEPARATE_LIB | OP_SEPARATE_KERNEL | OP_SEPARATE_THREAD | OP_SEPARATE_CPU },
	};

	for (size_t i = 0; i < ARRAY_SIZE(separations); i++) {
		if (!strcmp(name, separations[i].name))
			return separations[i].flags;
	}
	op_die("--separate: \"%s\" is not one of lib, kernel, thread, cpu, all and none", name);
}

static uint32_t parse_separations(const char *list)
{
	char *copy = op_strdup(list);
	uint32_t flags = 0;

	for (char *rest = copy; rest;)
		flags |= separation_named(strsep(&rest, ","));
	free(copy);
	return flags;
}

static enum python_frames parse_python(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(python_frames_names); i++) {
		if (!strcmp(text, python_frames_names[i]))
			return i;
	}
	op_die("--python takes only, also, auto or off, not \"%s\"", text);
}

static void take_option(int letter, const char *name, struct options *options)
{
	if (optarg && !*optarg && letter != 'V')
		op_die("--%s needs a value", name);
	switch (letter) {
	case 'd':
		options->session_dir = optarg;
		break;
	case 'p':
		options->separate = parse_separations(optarg);
		break;
	case 'i':
		options->image_filter = strcmp(optarg, "all") ? optarg : "";
		break;
	case 'k':
		options->vmlinux = optarg;
		break;
	case 'n':
		options->vmlinux = "none";
		break;
	case 'c':
		options->command = op_format("%.*s", OP_MAX_COMMAND_TEXT, optarg);
		break;
	case 'r':
		/* Accepted for old scripts: the driver knows the range. */
		break;
	case 's':
		options->save_interval = number_for(name, 0, MAX_SAVE_INTERVAL);
		break;
	case 'm':
		options->memory_limit = number_for(name, MIN_LIMIT_KB, MAX_LIMIT_KB) << 10;
		options->memory_limit_given = true;
		break;
	case 'D':
		options->disk_limit = number_for(name, MIN_LIMIT_KB, MAX_LIMIT_KB) << 10;
		break;
	case 't':
		options->timeline = true;
		if (optarg && strcmp(optarg, "on"))
			options->timeline_seconds = number_for(name, 1, MAX_TIMELINE_SECONDS);
		break;
	case 'T':
		options->timeline_limit = number_for(name, MIN_LIMIT_KB, OP_MAX_SESSION_BYTES >> 10)
					  << 10;
		break;
	case 'w':
		options->wall_rate = optarg && strcmp(optarg, "on") ?
					     number_for(name, 1, MAX_WALL_RATE) :
					     DEFAULT_WALL_RATE;
		break;
	case 'Y':
		options->python = parse_python(optarg ?: "only");
		break;
	case 'y':
		options->replay = optarg;
		break;
	case 'R':
		options->root = optarg;
		break;
	case 'P':
		options->image_path = optarg;
		break;
	case 'f':
		options->foreground = true;
		break;
	case 'V':
		options->verbose = true;
		break;
	case 'v':
		op_print_version();
		exit(0);
	case 'h':
		fputs(usage, stdout);
		exit(0);
	}
}

void parse_options(int argc, char **argv, struct options *options)
{
	int letter, which = 0;

	*options = (struct options){ .session_dir = OP_DEFAULT_SESSION_DIR,
				     .vmlinux = "",
				     .image_filter = "",
				     .save_interval = 600,
				     .memory_limit = DEFAULT_MEMORY_LIMIT,
				     .timeline_limit = 16 << 20,
				     .disk_limit = 16 << 20 };
	while ((letter = getopt_long(argc, argv, ":", long_options, &which)) != -1) {
		if (letter == ':')
			op_die("%s needs a value", argv[optind - 1]);
		if (letter == '?')
			op_die("unknown option \"%s\"; see --help", argv[optind - 1]);
		take_option(letter, long_options[which].name, options);
	}
	if (optind < argc)
		op_die("unexpected argument \"%s\"; a capture is given with --replay",
		       argv[optind]);
	if (!options->replay && (options->root || options->image_path))
		op_die("--root and --image-path go with --replay");
	if (options->replay && (options->timeline || options->wall_rate))
		op_die("--timeline and --wall do not go with --replay, which takes what the capture has");
	if (options->disk_limit > OP_MAX_SESSION_BYTES)
		options->disk_limit = OP_MAX_SESSION_BYTES;
}
