// SPDX-License-Identifier: GPL-2.0
#include "profile/audit.h"

#include <math.h>

/* The share of the kernel's figure that the error in a CPU's measured speed may explain. */
#define TOLERANCE 0.025
/* Standard deviations allowed, were samples a Poisson process. Real ones fall more evenly. */
#define DEVIATIONS 4
/* At a dump, or at a window's edge, each thread may be owed so many wall ticks. */
#define TICKS_UNSAMPLED 3

/* The samples of one kind of time. */
struct sampled {
	double ns;
	/* The longest of their events' periods. */
	double period_ns;
	/* The same sum, with each sample's time multiplied by what the budget made it stand for. */
	double thinned_ns;
	/* Some are of cycles at a speed that is not known. */
	bool has_untimed;
};

static double stat_of(const struct op_session *session, enum op_stat stat)
{
	return op_session_stat(session, op_stat_names[stat]);
}

static double time_of(const struct op_session *session, enum op_time time)
{
	return op_session_stat(session, op_time_names[time]);
}

uint64_t op_count_lost(const struct op_session *session)
{
	static const enum op_stat losses[] = { OP_STAT_LOST_OVERFLOW, OP_STAT_LOST_NO_MM,
					       OP_STAT_LOST_NO_MAPPING, OP_STAT_LOST_INVALID_PC };
	uint64_t lost = op_session_stat(session, OP_STAT_NAME_DAEMON_LOST);

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++)
		lost += op_session_stat(session, op_stat_names[losses[i]]);
	return lost;
}

static bool is_wall_time(const struct op_event *event)
{
	return event->unit == OP_UNIT_WALL_TIME;
}

static struct sampled add_up(const struct op_session *session,
			     bool (*is_wanted)(const struct op_event *event))
{
	struct sampled sum = { 0 };

	for (size_t i = 0; i < session->nr_events; i++) {
		if (is_wanted(&session->events[i]))
			sum.period_ns = fmax(sum.period_ns, session->events[i].period_ns);
	}
	op_for_each_stack(stack, &session->stacks) {
		const struct op_context *context = &session->contexts[stack->context];
		double period_ns = op_context_period_ns(session, stack->context);

		if (!is_wanted(&session->events[context->event]) || op_is_idle(session, context))
			continue;
		sum.ns += stack->count * period_ns;
		sum.thinned_ns += stack->count * period_ns * (1 << context->thinning);
		sum.period_ns = fmax(sum.period_ns, period_ns);
		sum.has_untimed |= !period_ns;
	}
	return sum;
}

static struct op_account settle(double charged, double sampled, double explained, double noise)
{
	double gap = charged - sampled - explained;

	return (struct op_account){ fmin(charged, OP_MOST_NS), fmin(sampled, OP_MOST_NS),
				    fmin(explained, OP_MOST_NS), fmin(noise, OP_MOST_NS),
				    gap > noise ? fmin(gap, OP_MOST_NS) : 0 };
}

/* Losses are not counted by event, so each is taken to be of the one with the longest period. */
static struct op_account audit_cpu_time(const struct op_session *session)
{
	double charged = time_of(session, OP_TIME_CHARGED);
	double handler = stat_of(session, OP_STAT_HANDLER_NS);
	double received = stat_of(session, OP_STAT_RECEIVED);
	double weight = fmax(1, received / fmax(1, stat_of(session, OP_STAT_INTERRUPTS)));
	double absent = op_count_lost(session) + stat_of(session, OP_STAT_MISSED) +
			op_session_stat(session, OP_STAT_NAME_IMAGE_FILTERED);
	struct sampled sampled;

	if (!charged)
		return (struct op_account){ 0 };
	sampled = add_up(session, op_is_cpu_time);
	if (sampled.has_untimed || !sampled.period_ns)
		return (struct op_account){ 0 };
	/* Where weights differ, the heavy samples make most of the noise. */
	weight = fmax(weight, sampled.thinned_ns / fmax(1, sampled.ns));
	/* A counter stands still in the handler, whose time is only an estimate. */
	return settle(charged, sampled.ns, absent * sampled.period_ns + handler,
		      time_of(session, OP_TIME_DOUBT) + handler / 4 + TOLERANCE * charged +
			      DEVIATIONS * sqrt(charged * weight * sampled.period_ns));
}

static struct op_account audit_wall_time(const struct op_session *session)
{
	double charged = stat_of(session, OP_STAT_THREAD_NS);
	double absent = stat_of(session, OP_STAT_WALL_LOST) +
			op_session_stat(session, OP_STAT_NAME_IMAGE_FILTERED);
	double threads, unthrottled, tick_ns;
	struct sampled sampled;

	if (!charged)
		return (struct op_account){ 0 };
	sampled = add_up(session, is_wall_time);
	threads = 1 + charged / fmax(1, time_of(session, OP_TIME_ENABLED));
	unthrottled = charged - stat_of(session, OP_STAT_WALL_THROTTLED) * sampled.period_ns;
	tick_ns = sampled.period_ns * charged / fmax(unthrottled, sampled.period_ns);
	return settle(charged, sampled.ns, absent * sampled.period_ns,
		      TOLERANCE * charged + TICKS_UNSAMPLED * threads * tick_ns);
}

struct op_audit op_audit_session(const struct op_session *session)
{
	return (struct op_audit){ audit_cpu_time(session), audit_wall_time(session) };
}
