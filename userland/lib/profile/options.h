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
	/* The value of options.label in the profile that the sample came from. */
	OP_BY_LABEL,
};

enum op_period {
	OP_NO_PERIOD,
	OP_MINUTE,
	OP_HOUR,
	OP_DAY,
};

/* What the costs of a comparison are divided by. */
enum op_per {
	/* Nothing for one run against another, unless they are periods of a rotation. */
	OP_PER_AS_NEEDED,
	OP_PER_RUN,
	OP_PER_SECOND,
};

/* Whether code without symbols is listed function by function. */
enum op_splitting {
	/* Where callers are counted, or such a function is asked for by name. */
	OP_SPLIT_AS_NEEDED,
	OP_SPLIT_ALWAYS,
	OP_SPLIT_NEVER,
};

/* How much of each sample a report needs. Each level costs more than the one before. */
enum op_detail {
	/* The innermost frame's image. No symbol is looked up. */
	OP_DETAIL_IMAGES,
	/* The innermost frame's function. */
	OP_DETAIL_FUNCTIONS,
	/* Every frame's function. */
	OP_DETAIL_STACKS,
	/* The same, for a report that counts callers, and so must warn of stacks that are cut. */
	OP_DETAIL_CALLERS,
};

/* When a trace with Python frames loses those of the interpreter. */
enum op_folding {
	/* The specification names a script. */
	OP_FOLD_IF_NAMED,
	/* Also if it names no image, and the session has scripts. */
	OP_FOLD_IF_SCRIPTS,
	/* Also if it names no image, and the session was recorded for Python's sake. */
	OP_FOLD_IF_FOREMOST,
	OP_FOLD_ALWAYS,
};

struct op_options {
	/* As it was typed, for reports that quote it. */
	char *command_line;
	struct op_request request;

	/* Loading. The directory is NULL for the default. */
	const char *session_dir;
	/* Samples come from the timeline, even with no window. */
	bool needs_timeline;
	/* The report takes the sum of several profiles apart again: see parts.h. */
	bool keeps_parts;
	/* A rotation's closed files are not read. */
	bool only_current;

	/* Finding files. For sources, see op_source_file_read(). */
	struct op_search search;
	struct op_words search_dirs;
	struct op_words base_dirs;
	/* Shows the kernel's functions although the profile was taken with --no-vmlinux. */
	bool kallsyms;

	/* Selecting. --separate has OP_SEPARATE_LIB and OP_SEPARATE_KERNEL, in place of the session's. */
	unsigned int separate;
	bool separate_given;
	bool exclude_dependent;
	/* Takes the events that are there for metrics too, and keeps kinds of core in groups apart. */
	bool metrics;
	/* Leaves out the samples of idle CPUs. */
	bool no_idle;
	/* Threads that slept throughout are never left out. */
	bool keeps_dormant;
	/* Adds the holders of the locks that the selected threads waited for. */
	bool keeps_holders;

	/* Resolving. The second is the least detail for a session that has wall time. */
	enum op_detail detail;
	enum op_detail wall_detail;
	enum op_splitting split_unnamed;
	unsigned int merge;

	/* Transforming. */
	enum op_grouping by;
	const char *label;
	/* A function is one row, whichever of several profiles' builds it ran in. */
	bool joins_builds;
	enum op_folding folding;
	struct op_words include_symbols;
	struct op_words exclude_symbols;

	/* Adding up. */
	enum op_period period;
	enum op_per per;

	/* Printing. The threshold is -t, in percent, and each report applies it. */
	double threshold;
	enum op_demangling demangling;
	bool long_filenames;
	bool no_header;
	bool show_address;
	bool debug_info;
	/* The report does not put groups side by side, so they may differ in several ways. */
	bool any_groups;
	/* Nothing is written to stderr. */
	bool quiet;
};

#endif
