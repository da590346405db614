/* SPDX-License-Identifier: GPL-2.0 */
/* The command-line options that the report tools share. */
#ifndef OP_OPTIONS_H
#define OP_OPTIONS_H

#include <getopt.h>

#include "profile/specification.h"
#include "symbols/binary.h"

#define OP_MERGE_CPU 1
#define OP_MERGE_LIB 2
#define OP_MERGE_TID 4
#define OP_MERGE_TGID 8
#define OP_MERGE_UNIT_MASK 16
#define OP_MERGE_ALL 31

/* A tool's own options without a letter are numbered from here. */
#define OP_FIRST_TOOL_OPTION 512

struct op_options {
	/* NULL for the default. */
	const char *session_dir;
	struct op_search search;
	struct op_selection selection;
	/* -t, in percent. Applying it is up to each report. */
	double threshold;
	struct op_words include_symbols;
	struct op_words exclude_symbols;
	unsigned int merge;
	/* --separate: OP_SEPARATE_LIB and OP_SEPARATE_KERNEL, in place of the session's. */
	unsigned int separate;
	bool separate_given;
	bool exclude_dependent;
	enum op_demangling demangling;
	/* Shows the kernel's functions although the profile was taken with --no-vmlinux. */
	bool kallsyms;
	/* Where sources are: see op_source_read(). */
	struct op_words search_dirs;
	struct op_words base_dirs;

	/* These are a tool's to set, from options of its own. */
	bool long_filenames;
	bool no_header;
	bool show_address;
	bool debug_info;
	/* Without this, each trace is only its leaf. */
	bool callers;
	/* No symbol is looked up: every function is "(no symbols)". */
	bool images_only;
	/* Column groups that differ in two ways are no error. */
	bool any_groups;
	/* Missing files and losses are not reported on stderr. */
	bool quiet;
};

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

/* Adds the comma-separated directories of @list, and dies if one is not there. */
void op_parse_directories(struct op_words *directories, const char *option, const char *list);

/* The position of @word in the NULL-ended @choices. Dies, naming @option, if it is not there. */
unsigned int op_parse_choice(const char *option, const char *word, const char *const *choices);

#endif
