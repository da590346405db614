// SPDX-License-Identifier: GPL-2.0
/* How many of an interpreter's samples have Python's frames, and why the others have none. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"
#include "profile/python.h"
#include "python/python.h"

#define NOT_PYTHON OP_NR_GAP_CAUSES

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

static void warn_of_gaps(struct op_quality *quality, bool is_verbose)
{
	const struct op_python_audit *audit = &quality->python;

	for (size_t i = 0; i < OP_NR_GAP_CAUSES; i++) {
		const struct op_gap_cause *cause = &op_gap_causes[i];
		double share = op_percent(audit->samples[i], audit->total);

		if (cause->reason && audit->samples[i] &&
		    (is_verbose || (cause->least && share >= cause->least)))
			op_add_warning(quality, OP_ON_SAMPLES, share,
				       "%" PRIu64 " of the interpreter's %" PRIu64
				       " samples (%.2f%%) have no Python frames, because %s.",
				       audit->samples[i], audit->total, share, cause->reason);
	}
}

void op_audit_python(struct op_quality *quality, const struct op_profile *profile)
{
	const struct op_session *session = &profile->recording.session;
	struct op_python_audit *audit = &quality->python;
	bool *is_obstructed;

	if (!session->run.python)
		return;
	is_obstructed = op_calloc(session->nr_images, sizeof(bool));
	op_for_each_trace(trace, profile) {
		unsigned int cause =
			classify(session, op_trace_stack(profile, trace), is_obstructed);

		if (cause != NOT_PYTHON) {
			audit->total += trace->count;
			audit->samples[cause] += trace->count;
		}
	}
	for (size_t i = 0; i < session->nr_images; i++) {
		char *text;

		if (!is_obstructed[i])
			continue;
		text = op_describe_obstacle(session->images[i].name, &session->images[i].facts);
		op_add_warning(quality, OP_ON_SAMPLES, OP_WHOLE_PROFILE, "%s", text);
		free(text);
	}
	free(is_obstructed);
	warn_of_gaps(quality, profile->options->search.verbose);
}

/* Earlier releases kept in a note that a Python was not supported. */
static bool has_note_on_python(const struct op_session *session)
{
	for (size_t i = 0; i < session->nr_notes; i++) {
		if (strstr(session->notes[i], "CPython"))
			return true;
	}
	return false;
}

/* Where an interpreter was found, op_audit_python() says more. */
void op_assess_folding(struct op_quality *quality, const struct op_profile *profile)
{
	const struct op_session *session = &profile->recording.session;

	if (!op_has_python(profile) && !op_has_interpreter(session) && !has_note_on_python(session))
		op_add_warning(
			quality, OP_ON_STACKS, OP_WHOLE_PROFILE, "no stack has a Python function%s",
			session->run.python ? ", and no CPython was found in what was sampled." :
					      ". Record with --python, or with call graphs.");
}
