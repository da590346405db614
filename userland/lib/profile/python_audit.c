// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "profile/internal.h"
#include "python/python.h"

#define NOT_PYTHON OP_NR_GAP_CAUSES

const struct op_gap_cause op_gap_causes[OP_NR_GAP_CAUSES] = {
	[OP_GAP_NONE] = { "with_frames", NULL, 0 },
	[OP_GAP_NO_CODE] = { "no_python_code", "the thread was running native code alone", 0 },
	[OP_GAP_NO_THREAD] = { "thread_not_found",
			       "the thread was not among the interpreter's first 1,024, or this build keeps them in another way",
			       1 },
	/* 3.12 is half way through a call for 1.4% of its time. */
	[OP_GAP_CHANGING] = { "frames_changing",
			      "the interpreter was half way through a call, or this build lays out its frames in another way",
			      3 },
	[OP_GAP_UNREADABLE] = { "memory_unreadable",
				"its memory was paged out, or was being mapped or unmapped", 1 },
	[OP_GAP_NO_ROOM] = { "names_lost",
			     "there was no room for their functions' names. Raise --cpu-buffer-size or --memory-limit",
			     1 },
	[OP_GAP_NOT_YET_FOUND] = { "not_yet_found",
				   "they came before it had been found in their process", 1 },
	[OP_GAP_UNSUPPORTED] = { "unsupported", NULL, 0 },
};

static bool holds_python(const struct op_session *session, uint32_t image)
{
	return session->images[image].facts.flags & OP_IMAGE_PYTHON;
}

/* The interpreter that is in a stack, or is its program; or OP_NOT_FOUND. */
static uint32_t find_interpreter(const struct op_session *session, const struct op_stack *stack)
{
	uint32_t program = session->contexts[stack->context].application;

	for (size_t i = stack->nr_kernel; i < stack->nr_frames; i++) {
		if (holds_python(session, stack->frames[i].image))
			return stack->frames[i].image;
	}
	/* In the kernel it may be in exec(), where nothing is sought. */
	return stack->nr_kernel < stack->nr_frames && holds_python(session, program) ? program :
										       OP_NOT_FOUND;
}

static bool has_script_frame(const struct op_session *session, const struct op_stack *stack)
{
	for (size_t i = 0; i < stack->nr_frames; i++) {
		if (session->images[stack->frames[i].image].facts.kind == OP_IMAGE_SCRIPT)
			return true;
	}
	return false;
}

/* Marks in @is_obstructed the image that is to blame, if any. */
static unsigned int classify(const struct op_session *session, const struct op_stack *stack,
			     bool *is_obstructed)
{
	const struct op_context *context = &session->contexts[stack->context];
	uint32_t interpreter;

	if (session->events[context->event].unit == OP_UNIT_TASK_TIME ||
	    stack->end == OP_END_SHRUNK)
		return NOT_PYTHON;
	if (context->python_gap || has_script_frame(session, stack))
		return context->python_gap;
	interpreter = find_interpreter(session, stack);
	if (interpreter == OP_NOT_FOUND)
		return NOT_PYTHON;
	if (!session->images[interpreter].facts.obstacle)
		return OP_GAP_NOT_YET_FOUND;
	is_obstructed[interpreter] = true;
	return OP_GAP_UNSUPPORTED;
}

static void warn_of_gaps(struct op_profile *profile)
{
	const struct op_python_audit *audit = &profile->python_audit;

	for (size_t i = 0; i < OP_NR_GAP_CAUSES; i++) {
		const struct op_gap_cause *cause = &op_gap_causes[i];
		double share = op_percent(audit->samples[i], audit->total);

		if (cause->reason && audit->samples[i] &&
		    (profile->search.verbose || (cause->least && share >= cause->least)))
			op_add_quality_warning(
				profile, share,
				op_format("%" PRIu64 " of the interpreter's %" PRIu64
					  " samples (%.2f%%) have no Python frames, because %s.",
					  audit->samples[i], audit->total, share, cause->reason));
	}
}

void op_audit_python(struct op_profile *profile)
{
	const struct op_session *session = &profile->session;
	struct op_python_audit *audit = &profile->python_audit;
	bool *is_obstructed;

	if (!session->run.python)
		return;
	is_obstructed = op_calloc(session->nr_images, sizeof(bool));
	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_trace *trace = &profile->traces[i];
		unsigned int cause = classify(session, op_stack_at(&session->stacks, trace->stored),
					      is_obstructed);

		if (cause != NOT_PYTHON) {
			audit->total += trace->count;
			audit->samples[cause] += trace->count;
		}
	}
	for (size_t i = 0; i < session->nr_images; i++) {
		if (is_obstructed[i])
			op_add_quality_warning(profile, OP_WHOLE_PROFILE,
					       op_describe_obstacle(session->images[i].name,
								    &session->images[i].facts));
	}
	free(is_obstructed);
	warn_of_gaps(profile);
}
