// SPDX-License-Identifier: GPL-2.0
/* Warnings on how the samples were taken: what was lost, estimated or not accounted for. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "arch/target.h"
#include "profile/internal.h"

/* The profiler's own cost is mentioned from this share, in a run long enough to spread its start. */
#define HIGH_COST 5.0
#define LEAST_JUDGED_NS 1e9

static const struct remark {
	const char *stat;
	double least;
	const char *text;
	/* Unless NULL, fewer samples are the remedy, and this follows the advice on that. */
	const char *other_remedy;
} remarks[] = {
	{ "sample_lost_overflow", 0, "were lost because a buffer was full.",
	  ", or raise --cpu-buffer-size." },
	{ "sample_lost_no_mm", 0, "were lost because the task had no address space left.", NULL },
	{ "sample_lost_no_mapping", 0, "were lost because the address was in no mapping.", NULL },
	{ "sample_invalid_eip", 0, "were lost because the program counter was not valid.", NULL },
	{ OP_STAT_NAME_DAEMON_LOST, 0,
	  "were lost because the daemon could not keep them: see oprofiled.log.", NULL },
	{ "sample_throttled", 0,
	  "are estimates: the rate was too high for this machine, so sampling was throttled and each sample stands for several.",
	  "." },
	{ "sample_late", OP_NOTICEABLE,
	  "were charged to later code, because their interrupt came more than a period late.",
	  NULL },
};

/* The timer has no count. */
static const char *how_to_sample_less(const struct op_session *session)
{
	for (size_t i = 0; i < session->nr_events; i++) {
		if (session->events[i].count)
			return "Raise the count";
	}
	return "Lower --timer-rate";
}

static void assess_counts(struct op_quality *quality, const struct op_session *session)
{
	uint64_t missed = op_session_stat(session, "period_missed");

	quality->received = op_session_stat(session, "sample_received");
	quality->throttled = op_session_stat(session, "sample_throttled");
	quality->lost = op_count_lost(session);
	for (size_t i = 0; i < ARRAY_SIZE(remarks); i++) {
		uint64_t count = op_session_stat(session, remarks[i].stat);
		double share = op_percent(count, quality->received);
		const char *other = remarks[i].other_remedy;

		if (count && share >= remarks[i].least)
			op_add_warning(quality, OP_ON_SAMPLES, share,
				       "%" PRIu64 " of %" PRIu64 " samples (%.2f%%) %s%s%s%s",
				       count, quality->received, share, remarks[i].text,
				       other ? " " : "", other ? how_to_sample_less(session) : "",
				       other ?: "");
	}
	if (op_percent(missed, quality->received) >= OP_NOTICEABLE)
		op_add_warning(quality, OP_ON_SAMPLES, op_percent(missed, quality->received),
			       "%" PRIu64 " periods passed with no sample, beside the %" PRIu64
			       " that were counted.",
			       missed, quality->received);
}

static void assess_detached(struct op_quality *quality, const struct op_session *session)
{
	uint64_t detached = op_session_stat(session, op_stat_names[OP_STAT_DETACHED]);
	uint64_t stored = op_session_stat(session, op_stat_names[OP_STAT_STORED]);
	double share = op_percent(detached, detached + stored);

	if (share >= OP_NOTICEABLE)
		op_add_warning(
			quality, OP_ON_SAMPLES, share,
			"%" PRIu64 " samples, beside the %" PRIu64
			" that were kept, fell in processes that detached unseen, and may descend from the profiled one. operf -s records those too.",
			detached, stored);
}

/* These count periods of wall time too, which the driver's other statistics leave out. */
static void assess_all_periods(struct op_quality *quality, const struct op_session *session)
{
	uint64_t shrunk = op_session_stat(session, OP_STAT_NAME_SHRUNK);
	uint64_t lost = op_session_stat(session, op_stat_names[OP_STAT_WALL_LOST]);
	uint64_t throttled = op_session_stat(session, op_stat_names[OP_STAT_WALL_THROTTLED]);
	uint64_t all = 0, wall = lost;

	op_for_each_stack(stack, &session->stacks) {
		all += stack->count;
		if (session->events[session->contexts[stack->context].event].unit ==
		    OP_UNIT_WALL_TIME)
			wall += stack->count;
	}
	if (shrunk)
		op_add_warning(
			quality, OP_ON_SAMPLES, op_percent(shrunk, all),
			"%" PRIu64 " of %" PRIu64
			" samples (%.2f%%) were kept in less detail, because the session reached its size limit.",
			shrunk, all, fmin(100, op_percent(shrunk, all)));
	if (op_percent(lost, wall) >= OP_NOTICEABLE)
		op_add_warning(
			quality, OP_ON_SAMPLES, op_percent(lost, wall),
			"%" PRIu64
			" periods of WALL are missing: threads moved as they were looked at, or memory ran short.",
			lost);
	if (op_percent(throttled, wall) >= OP_NOTICEABLE)
		op_add_warning(
			quality, OP_ON_SAMPLES, fmin(100, op_percent(throttled, wall)),
			"%" PRIu64
			" periods of WALL are estimates: looking at the threads so often would have cost too much.",
			throttled);
}

static void assess_account(struct op_quality *quality, const struct op_account *account,
			   const char *what)
{
	double share = op_percent(account->unaccounted_ns, account->charged_ns);

	if (account->unaccounted_ns)
		op_add_warning(
			quality, OP_ON_SAMPLES, share,
			"%.1f%% of %s cannot be accounted for: the kernel counted %.3f s, and the samples stand for %.3f s.",
			share, what, account->charged_ns / 1e9, account->sampled_ns / 1e9);
}

/* Such an event has no column, which would look as if it had not been counted. */
static void assess_silent_events(struct op_quality *quality, const struct op_session *session)
{
	bool *is_sampled = op_calloc(session->nr_events, sizeof(bool));

	op_for_each_stack(stack, &session->stacks)
		is_sampled[session->contexts[stack->context].event] |= !!stack->count;
	for (size_t i = 0; i < session->nr_events; i++) {
		if (!is_sampled[i] && session->events[i].count &&
		    !session->events[i].is_for_metrics)
			op_add_warning(quality, OP_ON_SAMPLES, OP_WHOLE_PROFILE,
				       "%s was counted, and has 0 samples at a count of %" PRIu32
				       ".",
				       session->events[i].name, session->events[i].count);
	}
	free(is_sampled);
}

static bool could_use_frame_pointers(const struct op_run *run)
{
	return run->depth && run->unwind != OP_UNWIND_FP &&
	       !op_target_named(run->machine)->has_poor_frame_pointers;
}

/* The CPU time that the samples stand for; or, where that is unknown, how long sampling was on. */
static double profiled_ns(const struct op_session *session)
{
	const struct op_event *event = session->events;

	if (session->nr_events == 1 && event->period_ns)
		return (double)event->period_ns * op_session_stat(session, "sample_received");
	return op_session_stat(session, OP_STAT_NAME_ENABLED_NS);
}

static void assess_cost(struct op_quality *quality, const struct op_session *session)
{
	double handler =
		op_session_stat(session, "handler_ns") + op_session_stat(session, "wall_ns");
	double daemon = op_session_stat(session, op_time_names[OP_TIME_DAEMON]);
	double profiled = profiled_ns(session), share;

	if (profiled < LEAST_JUDGED_NS)
		return;
	share = 100 * (handler + daemon) / profiled;
	if (share > HIGH_COST)
		op_add_warning(
			quality, OP_ON_SAMPLES, share,
			"the profiler itself took about %.0f%% as much CPU time as it profiled, which may have changed what it saw. %s%s.",
			share, how_to_sample_less(session),
			could_use_frame_pointers(&session->run) && daemon > handler ?
				", or build with frame pointers and give --unwind=fp" :
				"");
}

void op_assess_recording(struct op_quality *quality, const struct op_recording *recording)
{
	assess_counts(quality, &recording->session);
	assess_detached(quality, &recording->session);
	assess_all_periods(quality, &recording->session);
	assess_account(quality, &recording->audit.cpu, "the CPU time");
	assess_account(quality, &recording->audit.wall, "the threads' lifetimes");
	assess_silent_events(quality, &recording->session);
	assess_cost(quality, &recording->session);
}

void op_assess_sources(struct op_quality *quality, const struct op_profile *profile)
{
	const struct op_session *session = &profile->recording.session;
	const struct op_event *first = profile->groups[0].event;
	bool is_mixed = false;

	quality->source = first->source;
	quality->interrupt = first->interrupt;
	op_for_each_trace(trace, profile) {
		const struct op_context *context = op_trace_context(profile, trace);
		const struct op_event *event = &session->events[context->event];

		if (!op_is_elapsed_time(event)) {
			quality->taken += trace->count >> context->thinning;
			quality->taken_for += trace->count;
		}
		is_mixed |= event != first && !op_is_elapsed_time(event) &&
			    (strcmp(event->source, first->source) ||
			     strcmp(event->interrupt, first->interrupt));
	}
	if (is_mixed)
		op_add_warning(
			quality, OP_ON_SAMPLES, OP_WHOLE_PROFILE,
			"this session mixes runs that took their samples in different ways.");
	for (size_t i = 0; i < session->nr_notes; i++)
		op_add_warning(quality, OP_ON_SAMPLES, OP_WHOLE_PROFILE, "%s", session->notes[i]);
}
