/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one model behind every report and export: the stacks that a specification
 * selects from sessions, in column groups, with every frame tied to a function.
 * The other headers here add those stacks up by function, arc or line. This folder
 * lays out no report. Items refer to one another by number.
 *
 * All text here is raw and untrusted. Pass it through op_printable() or an
 * output format's own escaping.
 */
#ifndef OP_PROFILE_H
#define OP_PROFILE_H

#include "bounds/bounds.h"
#include "profile/audit.h"
#include "profile/options.h"
#include "profile/python_audit.h"
#include "timeline/timeline.h"

/* What reports list as an image or an application. Several recorded images may be one. */
struct op_object {
	/* A path, or a name such as "/no-vmlinux" or "anon (tgid:7 range:0x1000-0x2000)". */
	char *name;
	/* Points into name. */
	const char *short_name;
	enum op_image_kind kind;
	/* For a script: the specification names it; and if as a file on this machine, its path. */
	bool is_named;
	char *named_file;
};

struct op_function {
	uint32_t object;
	/* NULL for unnamed code. */
	const struct op_symbol *symbol;
	/* NULL where op_function_extent() is. */
	struct op_binary *binary;
	/* "(no symbols)+0x...". With neither, this is all the rest of the object's unnamed code. */
	const struct op_symbol *unnamed;
	bool listed;
	/* One of Python's, under the name that cProfile gives it. */
	bool is_built_in;

	/* Filled on demand: use op_function_name() and op_function_line(). */
	char *name;
	struct op_line line;
	bool line_known;
};

/* One sampled instruction, or one call. */
struct op_location {
	uint32_t function;
	/* The number of its image in the session, and so of its binary. */
	uint32_t image;
	uint64_t offset;
	uint64_t address;
	/* False when the address is only an offset, and means nothing to the binary. */
	bool in_file;
};

/* One stack. Equal ones may appear more than once. */
struct op_trace {
	uint64_t count;
	/* The time that those samples stand for; 0 if their event is not time or cycles. */
	uint64_t ns;
	uint32_t group;
	/* As an object: the program that was running or, under options.by, its process or thread. */
	uint32_t application;
	/* Where the stack that it came from is, for op_stack_at(). */
	uint32_t stored;
	/* Locations, leaf first: nr_kernel kernel frames, then user frames. At least one. */
	uint32_t *frames;
	uint16_t nr_frames;
	uint8_t nr_kernel;
	/* An op_stack_end. */
	uint8_t end;
};

/* One set of side-by-side columns. */
struct op_group {
	const struct op_event *event;
	/* OP_ALL where merged or not separated. */
	uint32_t tgid;
	uint32_t tid;
	uint32_t cpu;
	/* "CPU_CYCLES:100000", "cpu:1" and the like. */
	char *title;
	uint64_t total;
};

enum op_axis {
	OP_AXIS_NONE,
	OP_AXIS_EVENT,
	OP_AXIS_TGID,
	OP_AXIS_TID,
	OP_AXIS_CPU,
};

struct op_warning {
	char *text;
	/* The percentage of the samples that it concerns. */
	double share;
	size_t order;
};

/* How far the profile can be relied on. Counts are in periods, over the session or window. */
struct op_quality {
	/* As in op_event, for the first group. */
	const char *source;
	const char *interrupt;
	uint64_t received;
	uint64_t lost;
	uint64_t throttled;
	/* Of the selected samples, those that fell in no symbol. */
	uint64_t unnamed;
	/* Sentences: losses, throttling, fallbacks and damage. */
	struct op_words warnings;
	/* Sentences: missing, mismatched and unreadable files. */
	struct op_words file_problems;
	/* Their texts are those sentences. */
	struct op_warning *shares;
	size_t nr_shares;
	/* Of both kinds, and on cut stacks: those that are yet to be printed. */
	struct op_warning *pending;
	size_t nr_pending;
};

struct op_profile {
	const struct op_options *options;
	/* What was asked for: see subject.h. */
	struct op_specification specification;
	struct op_search search;
	/* Every selected session, merged. */
	struct op_session session;
	/* One for each of the session's images. */
	struct op_binary **binaries;
	/* Likewise; but NULL unless unnamed code is split into functions. */
	struct op_bounds **bounds;
	uint32_t *object_of;

	struct op_object *objects;
	size_t nr_objects;
	struct op_function *functions;
	size_t nr_functions;
	struct op_location *locations;
	size_t nr_locations;
	struct op_trace *traces;
	size_t nr_traces;
	/* At least one. Sorting uses the first. */
	struct op_group *groups;
	size_t nr_groups;
	enum op_axis axis;
	/* OP_SEPARATE_LIB and OP_SEPARATE_KERNEL: see op_owner(). */
	unsigned int separate;
	/* The kernel and its modules are all "/no-vmlinux". */
	bool hides_kernel;
	struct op_quality quality;
	struct op_audit audit;
	struct op_python_audit python_audit;
	/* As the options ask, or as options.explains_waits needs. */
	bool has_callers;
	bool has_symbols;
	/* The specification names a script, which selects the stacks that pass through it. */
	bool names_scripts;

	/* Empty unless a window or options.needs_timeline asks for it. Then the window's part alone. */
	struct op_timeline timeline;
	uint64_t from_ns;
	uint64_t to_ns;

	/* The directory that holds samples/. */
	char *session_dir;
	/* The directory of the first session that was loaded. */
	char *first_session;
	struct op_words named_files;
	/* By image: the percentage of the samples that pass through it and a listed function. */
	double *image_shares;
	bool *problem_reported;
	uint32_t *frame_store;
};

/*
 * Loads and resolves what @specification selects, and reports the quality warnings
 * and file problems on stderr. Fails, saying why, if that is no sample at all.
 * Free @profile whatever the result. It must not be moved, and @options must outlive it.
 */
int op_profile_load(struct op_profile *profile, const struct op_options *options,
		    const struct op_specification *specification, struct op_error *error);
/* Fails if a file was rewritten while open. Names and lines are read late, so ask last. */
int op_profile_check_files(const struct op_profile *profile, struct op_error *error);
/* Those that have come to light since loading, such as unreadable debug information. */
void op_report_file_problems(struct op_profile *profile);
/* Does that first. */
void op_profile_free(struct op_profile *profile);

/* The percentage of the samples that one of @quality's own sentences concerns. */
double op_sentence_share(const struct op_quality *quality, const char *sentence);

static inline uint32_t op_group_number(const struct op_group *group, enum op_axis axis)
{
	return axis == OP_AXIS_CPU ? group->cpu : axis == OP_AXIS_TID ? group->tid : group->tgid;
}

/* Where the function starts and ends, named or not; NULL if it is no one function. */
static inline const struct op_symbol *op_function_extent(const struct op_function *function)
{
	return function->symbol ?: function->unnamed;
}

static inline uint64_t op_function_address(const struct op_profile *profile, uint32_t function)
{
	const struct op_symbol *extent = op_function_extent(&profile->functions[function]);

	return extent ? extent->address : 0;
}

static inline uint32_t op_trace_function(const struct op_profile *profile,
					 const struct op_trace *trace, size_t frame)
{
	return profile->locations[trace->frames[frame]].function;
}

static inline const struct op_context *op_trace_context(const struct op_profile *profile,
							const struct op_trace *trace)
{
	return &profile->session
			.contexts[op_stack_at(&profile->session.stacks, trace->stored)->context];
}

/* NULL if the specification did not select it. */
const struct op_trace *op_moment_trace(const struct op_profile *profile,
				       const struct op_moment *moment);

/* The names of a context's process and thread, or of its program where those were not recorded. */
const char *op_process_name(const struct op_profile *profile, const struct op_context *context);
const char *op_thread_name(const struct op_profile *profile, const struct op_context *context);
/* "PROCESS/THREAD", or one name if they are the same. A new string. */
char *op_thread_label(const struct op_profile *profile, const struct op_context *context);
bool op_is_idle(const struct op_profile *profile, const struct op_context *context);

/* The "app name" of code in @object during @trace: the program if separated, else @object. */
uint32_t op_owner(const struct op_profile *profile, const struct op_trace *trace, uint32_t object);

bool op_is_c_library(const struct op_object *object);

/* The long or the short name, as the options ask. */
const char *op_object_name(const struct op_profile *profile, uint32_t object);
/* Demangled as the options ask, or one that starts with "(no symbols)". */
const char *op_function_name(const struct op_profile *profile, uint32_t function);
/* Where it starts in its source. The file is NULL if that is not known. */
struct op_line op_function_line(const struct op_profile *profile, uint32_t function);
struct op_line op_location_line(const struct op_profile *profile, uint32_t location);

/* Whether -t lets a report list a row with @counts, one for each group: any column will do. */
bool op_is_hot_in_any_group(const struct op_profile *profile, const uint64_t *counts);

/* Whether -i and -e let a report list @function. Traces and totals are not filtered. */
static inline bool op_function_is_listed(const struct op_profile *profile, uint32_t function)
{
	return profile->functions[function].listed;
}

/* The name without the mark of a compiler's copy, such as ".isra.0". A new string. */
char *op_function_stem(const struct op_profile *profile, uint32_t function,
		       enum op_demangling style);
/*
 * A new array that says, for each function, whether one of @names means it: mangled or in
 * any style, with or without parameters and that mark, by an alias, or as a shell wildcard.
 */
bool *op_match_functions(const struct op_profile *profile, const struct op_words *names);

#endif
