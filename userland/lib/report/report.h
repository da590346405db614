/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the report programs share between a loaded profile and the user: their
 * command line (here), the cells of the classic text layouts (table.h), and the
 * call-graph reports (callgraph.h). Counting belongs in profile/, not here.
 */
#ifndef OP_REPORT_H
#define OP_REPORT_H

#include <getopt.h>

#include "profile/profile.h"

/* A tool's own options without a letter are numbered from here. */
#define OP_FIRST_TOOL_OPTION 512

struct op_tool {
	/* For --help: the text before the shared options. */
	const char *usage;
	/* For getopt_long(). A letter that a shared option also has is the tool's. */
	const char *letters;
	const struct option *options;
	void (*take)(void *settings, int option, const char *value);
	void *settings;
};

/*
 * Parses the tool's options, the shared ones and the specification into the
 * zeroed @options. Handles --help and --version, and dies on a bad argument.
 */
void op_parse_options(struct op_options *options, const struct op_tool *tool, int argc,
		      char **argv);

/* Gives @path back, and dies if it is no directory. */
const char *op_checked_directory(const char *option, const char *path);

/* Adds the comma-separated directories of @list, and dies if one is not there. */
void op_parse_directories(struct op_words *directories, const char *option, const char *list);

/* The same for --image-path. */
void op_add_image_path(struct op_search *search, const char *list);

/* The position of @word in the NULL-ended @choices. Dies, naming @option, if it is not there. */
unsigned int op_parse_choice(const char *option, const char *word, const char *const *choices);

/* Loads a profile and prints its warnings. If that fails, gives the classic message and status 1. */
void op_profile_load_or_exit(struct op_profile *profile, const struct op_options *options,
			     const struct op_specification *specification);
/* Prints the warnings on files that have come to light since. */
void op_print_new_warnings(struct op_profile *profile);
/* After the report: dies if a file changed while it was read, prints new warnings, and frees. */
void op_profile_finish(struct op_profile *profile);

#endif
