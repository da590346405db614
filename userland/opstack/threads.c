// SPDX-License-Identifier: GPL-2.0
/* Prints the last sample of each thread in a timeline, and the tasks of its event loop. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "live.h"
#include "profile/cuts.h"
#include "profile/inlines.h"
#include "profile/python.h"
#include "python/python.h"
#include "report/table.h"

static const char *const states[OP_NR_TASK_STATES] = {
	[OP_STATE_RUNNING] = "running",
	[OP_STATE_WAITING_FOR_CPU] = "waiting for a CPU",
	[OP_STATE_ASLEEP] = "asleep",
	[OP_STATE_DORMANT] = "asleep",
	[OP_STATE_WAITING_FOR_IO] = "waiting for I/O",
	[OP_STATE_WAITING_FOR_GIL] = "waiting for the GIL",
};

struct printer {
	const struct op_profile *profile;
	struct op_inlines inlines;
	uint64_t since_ns;
	/* The process whose heading came last. */
	uint32_t tgid;
	FILE *out;
};

static void print_frame(const struct printer *printer, const char *name, struct op_line line,
			uint32_t object)
{
	const struct op_profile *profile = printer->profile;

	if (line.file && line.number)
		op_print_line(printer->out, "",
			      op_format("    %s (%s:%u)", name,
					profile->options->long_filenames ? line.file :
									   op_base_name(line.file),
					line.number));
	else
		op_print_line(printer->out, "",
			      op_format("    %s (%s)", name, op_object_name(profile, object)));
}

static void print_location(struct printer *printer, uint32_t location)
{
	const struct op_profile *profile = printer->profile;
	const struct op_chain *chain = op_chain_at(&printer->inlines, location);
	uint32_t function = profile->locations[location].function;
	uint32_t object = profile->functions[function].object;

	for (size_t i = 0; i + 1 < chain->length; i++) {
		char *name = op_demangle(chain->links[i].name, profile->options->demangling);

		print_frame(printer, name, chain->links[i].line, object);
		free(name);
	}
	print_frame(printer, op_function_name(profile, function),
		    chain->links[chain->length - 1].line, object);
}

static bool has_python_frame(const struct op_profile *profile, const struct op_trace *trace)
{
	for (size_t i = 0; i < trace->nr_frames; i++) {
		if (op_is_python(profile, op_trace_function(profile, trace, i)))
			return true;
	}
	return false;
}

/* Python's own frames stand for the evaluator's, and for the unnamed code around it. */
static bool is_plumbing(const struct op_profile *profile, uint32_t number)
{
	const struct op_location *location = &profile->locations[number];
	const struct op_symbol *symbol = profile->functions[location->function].symbol;

	return profile->recording.session.images[location->image].facts.flags & OP_IMAGE_PYTHON &&
	       (!symbol || strstr(symbol->name, "PyEval_Eval"));
}

static void print_stack(struct printer *printer, const struct op_trace *trace)
{
	const struct op_profile *profile = printer->profile;
	uint32_t gap = op_trace_context(profile, trace)->python_gap;
	bool is_python = has_python_frame(profile, trace);

	for (size_t i = 0; i < trace->nr_frames; i++) {
		uint32_t function = op_trace_function(profile, trace, i);
		/* Code with no name is one function, unless it is split. */
		bool repeats = i && !op_function_extent(&profile->functions[function]) &&
			       function == op_trace_function(profile, trace, i - 1);

		if (!repeats && !(is_python && is_plumbing(profile, trace->frames[i])))
			print_location(printer, trace->frames[i]);
	}
	if (gap && gap != OP_GAP_NO_CODE)
		fprintf(printer->out, "    [no Python frames: %s]\n", op_gap_causes[gap].reason);
	else if (op_is_cut(profile, trace))
		fprintf(printer->out, "    [stack cut: %s]\n", op_cut_cause(trace->end)->reason);
}

static const struct op_context *context_at(const struct op_profile *profile,
					   const struct op_moment *moment)
{
	return op_trace_context(profile, op_moment_trace(profile, moment));
}

/* The moments of one walk through a loop's tasks have one time, and equal stacks are together. */
static void print_tasks(struct printer *printer, const struct op_moment *moment,
			const struct op_moment *end)
{
	const struct op_profile *profile = printer->profile;
	uint64_t walked_ns = 0;

	for (size_t count; moment < end && moment->ns >= printer->since_ns; moment += count) {
		for (count = 1; moment + count < end && moment[count].ns == moment->ns &&
				moment[count].stack == moment->stack;)
			count++;
		if (moment->ns < walked_ns ||
		    context_at(profile, moment)->state != OP_STATE_SUSPENDED)
			continue;
		walked_ns = moment->ns;
		fprintf(printer->out, "  %zu asyncio task%s, suspended\n", count,
			count > 1 ? "s" : "");
		print_stack(printer, op_moment_trace(profile, moment));
	}
}

/* Its latest, unless that caught Python half way through a call and an earlier one did not. */
static const struct op_moment *choose_sample(const struct op_profile *profile,
					     const struct op_moment *moment,
					     const struct op_moment *end)
{
	const struct op_moment *latest = NULL;

	for (; moment < end; moment++) {
		if (op_moment_event(&profile->recording.session, moment)->unit != OP_UNIT_WALL_TIME)
			continue;
		if (context_at(profile, moment)->python_gap != OP_GAP_CHANGING)
			return moment;
		latest = latest ?: moment;
	}
	return latest;
}

/* From @first to @end are one thread's moments, from the latest. */
static void print_thread(struct printer *printer, const struct op_moment *first,
			 const struct op_moment *end)
{
	const struct op_profile *profile = printer->profile;
	const struct op_moment *moment = choose_sample(profile, first, end);
	const struct op_context *context;

	if (!moment || (first->ns < printer->since_ns && kill(moment->tid, 0)))
		return;
	context = context_at(profile, moment);
	if (printer->tgid != moment->tgid) {
		if (printer->tgid)
			putc('\n', printer->out);
		op_print_line(printer->out, "",
			      op_format("Process %" PRIu32 " \"%s\"", moment->tgid,
					op_process_name(profile, context)));
		printer->tgid = moment->tgid;
	}
	op_print_line(printer->out, "",
		      op_format("  Thread %" PRIu32 " \"%s\", %s", moment->tid,
				op_thread_name(profile, context),
				states[context->state] ?: "in no known state"));
	print_stack(printer, op_moment_trace(profile, moment));
	print_tasks(printer, first, end);
}

static int by_thread_latest_first(const void *left, const void *right)
{
	const struct op_moment *a = left, *b = right;

	return op_compare(a->tgid, b->tgid)	  ?:
		       op_compare(a->tid, b->tid) ?:
		       op_compare(b->ns, a->ns)	  ?:
						    op_compare(a->stack, b->stack);
}

static void warn_of_obstacles(const struct op_session *session)
{
	for (const struct op_image *image = session->images;
	     image < session->images + session->nr_images; image++) {
		if (image->facts.flags & OP_IMAGE_PYTHON && image->facts.obstacle) {
			char *sentence = op_describe_obstacle(image->name, &image->facts);

			op_warn("%s", sentence);
			free(sentence);
		}
	}
}

void print_threads(const struct op_profile *profile, uint64_t since_ns, FILE *out)
{
	struct op_moment *moments =
		op_calloc(profile->recording.timeline.nr_moments, sizeof(*moments));
	struct printer printer = { .profile = profile, .since_ns = since_ns, .out = out };
	size_t count = 0;

	warn_of_obstacles(&profile->recording.session);
	op_inlines_init(&printer.inlines, profile);
	for (size_t i = 0; i < profile->recording.timeline.nr_moments; i++) {
		if (op_moment_trace(profile, &profile->recording.timeline.moments[i]))
			moments[count++] = profile->recording.timeline.moments[i];
	}
	qsort(moments, count, sizeof(*moments), by_thread_latest_first);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && moments[end].tid == moments[first].tid)
			end++;
		print_thread(&printer, moments + first, moments + end);
	}
	op_inlines_free(&printer.inlines);
	free(moments);
}
