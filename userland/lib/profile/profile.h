/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one model behind every report and export: the stacks that a specification selects from
 * sessions, in column groups, with every frame tied to a function. pipeline.c lists the steps
 * that make it, and aggregate.h adds it up. This folder lays out no report. Items refer to one
 * another by number.
 *
 * All text here is raw and untrusted. Pass it through op_printable() or an
 * output format's own escaping.
 */
#ifndef OP_PROFILE_H
#define OP_PROFILE_H

#include "bounds/bounds.h"
#include "profile/quality.h"
#include "profile/selection.h"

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
	/* See op_trace_stack(). */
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
	/* As in op_context, where options.metrics has a use for them; or else 0. */
	uint32_t counters;
	uint32_t thinning;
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

struct op_profile {
	const struct op_options *options;
	/* What it was made from. */
	struct op_recording recording;
	struct op_images images;
	struct op_selection selection;

	struct op_function *functions;
	size_t nr_functions;
	struct op_location *locations;
	size_t nr_locations;
	/* One for each selected stack, in the same order; by label, one for each of its values. */
	struct op_trace *traces;
	size_t nr_traces;
	/* At least one. Sorting uses the first. */
	struct op_group *groups;
	size_t nr_groups;
	/* What the groups differ in; and a second such way, or OP_AXIS_NONE. */
	enum op_axis axis;
	enum op_axis second_axis;
	struct op_quality quality;

	/* By image, and NULL unless unnamed code is split into functions. */
	struct op_bounds **bounds;
	/* What the traces' frames point into. */
	uint32_t *frame_store;
};

#define op_for_each_trace(trace, profile)                \
	for (struct op_trace *trace = (profile)->traces; \
	     trace < (profile)->traces + (profile)->nr_traces; trace++)

/*
 * Makes a profile of what @specification selects from @recording, which it takes over. It prints
 * no warning: those are in its quality. @options must outlive it. On failure it is left zeroed.
 */
int op_profile_make(struct op_profile *profile, struct op_recording *recording,
		    const struct op_options *options, const struct op_specification *specification,
		    struct op_error *error);
/* op_load_recording(), and then op_profile_make(). */
int op_profile_load(struct op_profile *profile, const struct op_options *options,
		    const struct op_specification *specification, struct op_error *error);
void op_profile_free(struct op_profile *profile);

/* Adds the warnings on files that are new: debug information, for one, is read on demand. */
void op_assess_files(struct op_quality *quality, const struct op_profile *profile);
/* Fails, saying what to do, if the groups cannot be shown side by side. */
int op_check_groups(const struct op_profile *profile, struct op_error *error);
/* Over all groups. */
uint64_t op_count_samples(const struct op_profile *profile);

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

static inline const struct op_object *op_function_object(const struct op_profile *profile,
							 uint32_t function)
{
	return &profile->images.objects[profile->functions[function].object];
}

static inline const struct op_image *op_location_image(const struct op_profile *profile,
						       uint32_t location)
{
	return &profile->recording.session.images[profile->locations[location].image];
}

/* As it was recorded, before any frame was checked or folded away. */
static inline const struct op_stack *op_trace_stack(const struct op_profile *profile,
						    const struct op_trace *trace)
{
	return op_stack_at(&profile->recording.session.stacks, trace->stored);
}

static inline const struct op_context *op_trace_context(const struct op_profile *profile,
							const struct op_trace *trace)
{
	return &profile->recording.session.contexts[op_trace_stack(profile, trace)->context];
}

/* A thinned sample of weight N is as uncertain as N times N that are not. */
static inline uint64_t op_trace_squares(const struct op_profile *profile,
					const struct op_trace *trace)
{
	return trace->count << op_trace_context(profile, trace)->thinning;
}

/* NULL if the specification did not select it. */
const struct op_trace *op_moment_trace(const struct op_profile *profile,
				       const struct op_moment *moment);

/* A new array that gives, by op_stack_id(), a trace of that stack, or OP_NOT_FOUND. */
uint32_t *op_index_traces(const struct op_profile *profile);

/* See op_task_name(). */
const char *op_process_name(const struct op_profile *profile, const struct op_context *context);
const char *op_thread_name(const struct op_profile *profile, const struct op_context *context);
/* "PROCESS/THREAD", or one name if they are the same. A new string. */
char *op_thread_label(const struct op_profile *profile, const struct op_context *context);

/* The "app name" of code in @object during @trace: the program if separated, else @object. */
uint32_t op_owner(const struct op_profile *profile, const struct op_trace *trace, uint32_t object);

/* The long or the short name, as the options ask. */
const char *op_object_name(const struct op_profile *profile, uint32_t object);
/* Demangled as the options ask, or one that starts with "(no symbols)". */
const char *op_function_name(const struct op_profile *profile, uint32_t function);
/* Where it starts in its source. The file is NULL if that is not known. */
struct op_line op_function_line(const struct op_profile *profile, uint32_t function);
struct op_line op_location_line(const struct op_profile *profile, uint32_t location);

/* Whether -t lets a report list a row, by any group's count. NULL @totals are the groups' own. */
bool op_is_hot(const struct op_profile *profile, const uint64_t *counts, const uint64_t *totals);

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
