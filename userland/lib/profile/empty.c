// SPDX-License-Identifier: GPL-2.0
/* Says why a session has no samples. */
#include <inttypes.h>

#include "profile/selection.h"

#define EMPTY "No sample file found: the profile is empty, because "

int op_explain_empty(const struct op_session *session, struct op_error *error)
{
	uint64_t received = op_session_stat(session, "sample_received");
	uint64_t by_image = op_session_stat(session, OP_STAT_NAME_IMAGE_FILTERED);
	uint64_t by_process = op_session_stat(session, "sample_filtered");
	uint64_t detached = op_session_stat(session, op_stat_names[OP_STAT_DETACHED]);
	uint64_t enabled_ns = op_session_stat(session, OP_STAT_NAME_ENABLED_NS);

	if (session->damage)
		return op_fail(error, EMPTY "its file is damaged: %s", session->damage);
	if (by_image)
		return op_fail(error,
			       EMPTY "the filter --image=%s matched none of %" PRIu64
				     " samples. It takes whole paths.",
			       session->run.image_filter, by_image);
	if (op_count_lost(session))
		return op_fail(error,
			       EMPTY "%" PRIu64 " of %" PRIu64
				     " samples were lost, and no others were kept.",
			       op_count_lost(session), received);
	if (detached)
		return op_fail(
			error,
			EMPTY
			"the process took no sample. %" PRIu64
			" fell in processes that detached unseen, and may descend from it: operf -s records those too.",
			detached);
	if (by_process)
		return op_fail(
			error,
			EMPTY
			"all %" PRIu64
			" samples fell outside the profiled process or mode. It may have run too briefly for this count.",
			by_process);
	/* Only operf records a command, and its daemon has gone. */
	if (!enabled_ns || !session->nr_events)
		return op_fail(error, EMPTY "sampling has not been on since the last reset%s.",
			       *session->run.command ? "" : ": run opcontrol --start");
	if (!session->events[0].count)
		return op_fail(
			error,
			EMPTY
			"sampling was on for only %.3f seconds, and the timer took no sample.",
			enabled_ns / 1e9);
	return op_fail(
		error,
		EMPTY "%s did not happen %" PRIu32
		      " times in the %.3f seconds of sampling. Lower the count, or run for longer.",
		session->events[0].name, session->events[0].count, enabled_ns / 1e9);
}
