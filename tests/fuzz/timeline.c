// SPDX-License-Identifier: GPL-2.0
/* Whatever is read from a timeline is in order, and adds up to the counts of its stacks. */
#include <stdlib.h>

#include "timeline/timeline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const struct op_timeline *timeline, const struct op_session *session)
{
	uint64_t total = 0;

	for (size_t i = 0; i < timeline->nr_moments; i++) {
		struct op_moment moment = timeline->moments[i];

		if (i && moment.ns < timeline->moments[i - 1].ns)
			abort();
		total += moment.weight;
		op_clip_moment(&moment, op_moment_event(session, &moment), moment.ns / 2,
			       moment.ns - moment.ns / 4);
	}
	op_for_each_stack(stack, &session->stacks)
		total -= stack->count;
	if (total)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct op_timeline timeline = { 0 };
	struct op_session session;
	struct op_error error;

	if (!op_timeline_decode(&timeline, &session, data, size, &error))
		check(&timeline, &session);
	op_timeline_free(&timeline);
	op_session_free(&session);
	return 0;
}
