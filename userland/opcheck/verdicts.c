// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/paths.h"
#include "verdicts.h"

/* By chance, a right figure is further out than so many deviations less than once in a million. */
#define DEVIATIONS 5
/* On top of chance: points of a share, and the part of a time. */
#define SHARE_SLACK 1.0
#define TIME_SLACK 0.05
/* With fewer, chance would excuse almost anything. */
#define FEWEST_SAMPLES 50
#define LEAST_WHOLE_PERCENT 95

static bool OP_PRINTF(3, 4) say(const char *topic, bool is_right, const char *format, ...)
{
	va_list arguments;

	printf("%-7s %-6s ", topic, is_right ? "ok" : "WRONG");
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
	return is_right;
}

/* Compares squares, so that the program needs no libm. */
static bool is_near(double seen, double truth, double slack, double variance)
{
	double excess = (seen > truth ? seen - truth : truth - seen) - slack;

	return excess <= 0 || excess * excess <= DEVIATIONS * DEVIATIONS * variance;
}

static uint64_t stat_of(const struct run *run, enum op_stat stat)
{
	return op_session_stat(&run->session, op_stat_names[stat]);
}

/* A sample that was late, throttled or thinned counts for several, and is no more evidence. */
static double mean_weight(const struct run *run)
{
	uint64_t taken = stat_of(run, OP_STAT_INTERRUPTS), weight = stat_of(run, OP_STAT_RECEIVED);

	return taken && weight > taken ? (double)weight / taken : 1;
}

static enum function function_of(const struct run *run, const struct op_frame *frame)
{
	const struct op_image *image = &run->session.images[frame->image];

	if (image->facts.kind != OP_IMAGE_FILE ||
	    strcmp(op_base_name(image->name), program_invocation_short_name))
		return NR_FUNCTIONS;
	return function_at(frame->offset);
}

bool judge_shares(const struct run *run)
{
	double seen[NR_LEAVES], truth[NR_LEAVES], samples;
	uint64_t counts[NR_LEAVES] = { 0 }, all = 0, all_ns = 0;
	bool is_right = true;

	op_for_each_stack(stack, &run->session.stacks) {
		enum function leaf = function_of(run, stack->frames);

		if (leaf < NR_LEAVES) {
			counts[leaf] += stack->count;
			all += stack->count;
		}
	}
	samples = all / mean_weight(run);
	if (samples < FEWEST_SAMPLES)
		return say("shares", false, "only %.0f samples fell in the workload", samples);
	for (int i = 0; i < NR_LEAVES; i++)
		all_ns += run->truth.leaf_cpu_ns[i];
	for (int i = 0; i < NR_LEAVES; i++) {
		seen[i] = op_percent(counts[i], all);
		truth[i] = op_percent(run->truth.leaf_cpu_ns[i], all_ns);
		is_right &= is_near(seen[i], truth[i], SHARE_SLACK,
				    truth[i] * (100 - truth[i]) / samples);
	}
	return say("shares", is_right,
		   "%.1f, %.1f and %.1f%% of %.0f samples; timed as %.1f, %.1f and %.1f%%", seen[0],
		   seen[1], seen[2], samples, truth[0], truth[1], truth[2]);
}

bool judge_totals(const struct run *run)
{
	uint64_t lost = stat_of(run, OP_STAT_RECEIVED) - stat_of(run, OP_STAT_STORED) -
			stat_of(run, OP_STAT_FILTERED) + stat_of(run, OP_STAT_MISSED);
	uint64_t periods = op_session_counted_weight(&run->session);
	double ns = 0, truth = run->truth.cpu_ns;
	bool is_right;

	op_for_each_stack(stack, &run->session.stacks)
		ns += stack->count * op_context_period_ns(&run->session, stack->context);
	/* A counter stands still in the handler, whose time the kernel charges to the task. */
	is_right = periods && periods == stat_of(run, OP_STAT_STORED) && lost <= periods / 100 &&
		   is_near(ns, truth, TIME_SLACK * truth + stat_of(run, OP_STAT_HANDLER_NS),
			   truth * truth * mean_weight(run) / periods);
	return say("totals", is_right,
		   "%.2f s sampled, of %.2f s that the kernel charged; %" PRIu64 " samples lost",
		   ns / 1e9, truth / 1e9, lost);
}

enum stack_verdict {
	WHOLE,
	CUT,
	FALSE,
	NR_VERDICTS
};

/* A candidate is a guess from the link register, which the reports check against symbols. */
static enum stack_verdict judge_callers(const struct run *run, const struct op_stack *stack)
{
	enum function next = INNER;

	for (int i = stack->nr_kernel + 1; i < stack->nr_frames && next < NR_FUNCTIONS; i++) {
		enum function found = function_of(run, &stack->frames[i]);

		if (found == next)
			next++;
		else if (!stack->frames[i].flags &&
			 !(stack->frames[i - 1].flags && found == next - 1))
			return FALSE;
	}
	return next == NR_FUNCTIONS ? WHOLE : CUT;
}

bool judge_stacks(const struct run *run)
{
	uint64_t counts[NR_VERDICTS] = { 0 }, all = 0, unwalked = 0;
	bool is_whole;

	op_for_each_stack(stack, &run->session.stacks) {
		if (stack->nr_kernel || function_of(run, stack->frames) >= NR_LEAVES)
			continue;
		counts[judge_callers(run, stack)] += stack->count;
		unwalked += stack->end == OP_END_ARCHITECTURE ? stack->count : 0;
		all += stack->count;
	}
	is_whole = op_percent(counts[WHOLE], all) >= LEAST_WHOLE_PERCENT;
	if (all && !is_whole && (unwalked == all || run->session.run.unwind == OP_UNWIND_FP)) {
		printf("%-7s %-6s %s\n", "stacks", "none",
		       unwalked == all ?
			       "they are not walked on this architecture" :
			       "frame pointers do not give them here, and opunwind is missing");
		return true;
	}
	return say("stacks", is_whole && !counts[FALSE],
		   "%.1f%% whole, %.1f%% cut and %.1f%% false", op_percent(counts[WHOLE], all),
		   op_percent(counts[CUT], all), op_percent(counts[FALSE], all));
}

bool judge_clock(const struct run *run)
{
	double ns = 0, asleep_ns = 0, period_ns = 0, truth_asleep = run->truth.asleep_ns;
	double truth = run->truth.working_ns + truth_asleep;

	op_for_each_stack(stack, &run->session.stacks) {
		const struct op_context *context = &run->session.contexts[stack->context];
		const struct op_event *event = &run->session.events[context->event];

		if (event->unit != OP_UNIT_WALL_TIME)
			continue;
		period_ns = event->period_ns;
		ns += stack->count * period_ns;
		asleep_ns += context->state == OP_STATE_ASLEEP ? stack->count * period_ns : 0;
	}
	return say("clock",
		   is_near(ns, truth, TIME_SLACK * truth, period_ns * period_ns) &&
			   is_near(asleep_ns, truth_asleep, TIME_SLACK * truth_asleep,
				   truth_asleep * period_ns / 4),
		   "%.2f s of wall time, %.2f s of it asleep; timed as %.2f and %.2f s", ns / 1e9,
		   asleep_ns / 1e9, truth / 1e9, truth_asleep / 1e9);
}

void print_cost(const char *of_what, const struct run *run, const struct truth *unprofiled)
{
	double pace = (double)run->truth.working_ns / run->truth.turns;
	uint64_t own_ns = stat_of(run, OP_STAT_HANDLER_NS) +
			  op_session_stat(&run->session, op_time_names[OP_TIME_DAEMON]);

	printf("%-7s %-6s the work took %+.1f%% longer; the profiler counts its own time as %.1f%%\n",
	       "cost", of_what, 100 * (pace * unprofiled->turns / unprofiled->working_ns - 1),
	       op_percent(own_ns, run->truth.cpu_ns));
}
