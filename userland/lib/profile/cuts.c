// SPDX-License-Identifier: GPL-2.0
#include "profile/cuts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "profile/aggregate.h"
#include "profile/internal.h"

/* Causes after the first are listed from this share, in percent. */
#define SMALLEST_CAUSE 0.1

static const struct op_cut_cause causes[OP_NR_STACK_ENDS] = {
	[OP_END_NOT_WALKED] = { "not-walked", "they were taken while call graphs were off",
				"Run opcontrol --reset after changing --callgraph.", false },
	[OP_END_DEPTH] = { "depth", "they reached the depth limit",
			   "Raise opcontrol's --callgraph.", false },
	[OP_END_BAD_FRAME] = { "bad-frame", "a frame led to no caller",
			       "Give assembly and generated code frame pointers or unwind tables.",
			       true },
	[OP_END_UNREADABLE] = { "unreadable", "the stack was paged out or its process was changing",
				"Some of this is normal around exec, exit and mmap.", false },
	[OP_END_KERNEL_UNWINDER] = { "kernel-unwinder", "the kernel's stack could not be followed",
				     "Some of this is normal in entry code; if it is all of them, build the kernel with an unwinder.",
				     true },
	[OP_END_NO_FRAME_POINTER] = { "no-frame-pointer", "a function keeps no frame pointer",
				      "Record with opunwind installed and --unwind=auto or tables, or build with -fno-omit-frame-pointer.",
				      true },
	[OP_END_NO_TABLES] = { "no-tables", "a function has no unwind table",
			       "Build it with -fasynchronous-unwind-tables.", true },
	[OP_END_NO_FILE] = { "no-file", "the file that was profiled could not be read",
			     "Keep it in place while recording, and give reports --root or --image-path.",
			     true },
	[OP_END_COPY_TOO_SHORT] = { "copy-too-short", "the stack was larger than its copy",
				    "Raise opcontrol's --stack-copy-size.", true },
	[OP_END_NO_UNWINDER] = { "no-unwinder", "nothing unwound the copy of the stack",
				 "Install opunwind beside oprofiled, and see oprofiled.log.",
				 true },
	[OP_END_SIGNAL] = { "signal", "they are in a signal handler",
			    "The code that a signal interrupted is not its caller, so nothing is missing.",
			    false },
	[OP_END_SHRUNK] = { "folded", "the session had reached its size limit",
			    "Raise opcontrol's --memory-limit and --disk-limit.", false },
	[OP_END_UNKNOWN] = { "unknown", "the cause is one that a later release added",
			     "Report with that release's tools to see it.", false },
	[OP_END_UNWINDER_BUSY] = { "unwinder-busy", "opunwind was stopped, or could not keep up",
				   "Raise the event's count, or lower --stack-copy-size.", false },
	[OP_END_INTERPRETER] = { "interpreter",
				 "Python's frames could not be read, or not be placed among the native ones",
				 "A little is normal, as it changes them at each call. --fold-python needs no places.",
				 false },
	[OP_END_EXCEPTION] = { "exception", "an exception was being handed to its handler",
			       "The C++ runtime overwrites its own return address then, so a little is normal.",
			       false },
	[OP_END_ARCHITECTURE] = { "architecture", "stacks cannot be walked on this architecture",
				  "Self counts are right, so record without call graphs.", false },
};

const struct op_cut_cause *op_cut_cause(enum op_stack_end end)
{
	return &causes[end];
}

static int most_samples_first(const void *left, const void *right)
{
	const struct op_cut *a = left, *b = right;

	return op_compare(b->samples, a->samples)	?:
		       op_compare(a->object, b->object) ?:
							  (int)(a->cause - b->cause);
}

static uint32_t blamed_object(const struct op_profile *profile, const struct op_trace *trace)
{
	size_t outermost = trace->nr_frames - 1;

	if (!causes[trace->end].blames_image)
		return OP_NOT_FOUND;
	/* Interpreted frames are kept beyond the native one at which a stack was cut. */
	while (outermost &&
	       op_location_image(profile, trace->frames[outermost])->facts.kind == OP_IMAGE_SCRIPT)
		outermost--;
	return profile->functions[op_trace_function(profile, trace, outermost)].object;
}

void op_find_cuts(struct op_cuts *cuts, const struct op_profile *profile)
{
	struct op_columns columns;
	struct op_aggregate aggregate = { .columns = &columns };

	*cuts = (struct op_cuts){ 0 };
	op_columns_by_event(&columns, profile);
	op_for_each_trace(trace, profile) {
		struct op_key key = { 0, trace->end, blamed_object(profile, trace) };
		uint32_t item;

		cuts->total += trace->count;
		cuts->walked += trace->end == OP_END_NOT_WALKED ? 0 : trace->count;
		if (!op_is_cut(profile, trace))
			continue;
		item = op_aggregate_add(&aggregate, key, trace, false);
		if (item == cuts->count)
			*op_append(cuts->items, cuts->count) =
				(struct op_cut){ &causes[trace->end], key.detail, 0 };
		cuts->items[item].samples += trace->count;
		cuts->cut += trace->count;
	}
	if (cuts->count)
		qsort(cuts->items, cuts->count, sizeof(*cuts->items), most_samples_first);
	op_aggregate_free(&aggregate);
	op_columns_free(&columns);
}

/* The largest cause also gives the total. */
static void add_cut_warning(struct op_quality *quality, const struct op_profile *profile,
			    const struct op_cuts *cuts, const struct op_cut *cut)
{
	double share = op_percent(cut->samples, cuts->total),
	       all = op_percent(cuts->cut, cuts->total);
	bool blames = cut->object != OP_NOT_FOUND, is_first = cut == cuts->items;
	char *start;

	if (!is_first && share < SMALLEST_CAUSE && !profile->options->search.verbose)
		return;
	start = is_first ?
			op_format(
				"%" PRIu64 " of %" PRIu64
				" stacks (%.2f%%) are cut, and their outer callers are not counted.",
				cuts->cut, cuts->total, all) :
			op_strdup("stacks cut,");
	op_add_warning(quality, OP_ON_STACKS, is_first ? all : share, "%s %.2f%%%s%s: %s. %s",
		       start, share, blames ? " in " : "",
		       blames ? profile->images.objects[cut->object].name : "", cut->cause->reason,
		       cut->cause->remedy);
	free(start);
}

void op_assess_cuts(struct op_quality *quality, const struct op_profile *profile)
{
	struct op_cuts cuts;

	op_find_cuts(&cuts, profile);
	if (!cuts.walked && !cuts.cut)
		op_add_warning(
			quality, OP_ON_STACKS, OP_WHOLE_PROFILE,
			"this profile has no call graphs. Record with opcontrol --callgraph=DEPTH or operf -g.");
	for (size_t i = 0; i < cuts.count; i++)
		add_cut_warning(quality, profile, &cuts, &cuts.items[i]);
	free(cuts.items);
}
