/* SPDX-License-Identifier: GPL-2.0 */
/* What to load, where its files are, and how to view it. */
#ifndef OP_OPTIONS_H
#define OP_OPTIONS_H

#include "profile/specification.h"
#include "symbols/binary.h"

#define OP_MERGE_CPU 1
#define OP_MERGE_LIB 2
#define OP_MERGE_TID 4
#define OP_MERGE_TGID 8
#define OP_MERGE_UNIT_MASK 16
#define OP_MERGE_ALL 31

/* Whom code is listed under, in place of the program. */
enum op_grouping {
	OP_BY_IMAGE,
	OP_BY_PROCESS,
	OP_BY_THREAD,
	OP_BY_PROCESS_TREE,
};

/* Whether code without symbols is listed function by function. */
enum op_splitting {
	/* Where callers are counted, or such a function is asked for by name. */
	OP_SPLIT_AS_NEEDED,
	OP_SPLIT_ALWAYS,
	OP_SPLIT_NEVER,
};

struct op_options {
	/* As it was typed, for reports that quote it. */
	char *command_line;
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
	enum op_grouping by;
	/* Leaves out the samples of idle CPUs. */
	bool no_idle;
	enum op_demangling demangling;
	enum op_splitting split_unnamed;
	/* Shows the kernel's functions although the profile was taken with --no-vmlinux. */
	bool kallsyms;
	/* Where sources are: see op_source_file_read(). */
	struct op_words search_dirs;
	struct op_words base_dirs;

	/* These are a tool's to set, from options of its own. */
	bool long_filenames;
	bool no_header;
	bool show_address;
	bool debug_info;
	/* Without this, each trace is only its leaf. */
	bool callers;
	/* The report counts callers, so stacks that stop short matter. */
	bool warns_of_cuts;
	/* --fold-python: a trace with Python frames loses those of the interpreter. */
	bool hides_interpreter;
	/* The same, if the session was recorded for Python's sake and no image is named. */
	bool follows_recording;
	/* The same, but for built-ins' names, if the session has scripts and no image is named. */
	bool prefers_scripts;
	/* No symbol is looked up: every function is "(no symbols)". */
	bool images_only;
	/* Callers and symbols are loaded after all if the session has wall time. */
	bool explains_waits;
	/* Threads that slept throughout are never left out. */
	bool keeps_dormant;
	/* Samples come from the timeline, even with no window. */
	bool needs_timeline;
	/* Column groups that differ in two ways are no error. */
	bool any_groups;
	/* Missing files and losses are not reported on stderr. */
	bool quiet;
};

#endif
