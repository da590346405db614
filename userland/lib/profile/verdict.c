// SPDX-License-Identifier: GPL-2.0
/* Names what slows a function. A cause counts only if it is past its limit by more than its margin. */
#include "profile/metrics.h"

/* In percent of the cycles. Less of a profile is not worth advice. */
#define HOT 1.0
/* Misses that stall their end of the pipeline for less than this were hidden, as by a prefetcher. */
#define LEAST_STALL 10
#define LOW_IPC 0.5

/* At its limit, each kind of miss costs a typical core some tenths of a cycle for each instruction. */
static const struct cause {
	enum op_metric metric;
	double limit;
	/* The share that it must show in, if the core can tell; or the metric itself. */
	enum op_metric stall;
	const char *finding;
	const char *advice;
} misses[] = {
	{ OP_METRIC_LLC, 3, OP_METRIC_BACK, "waits for memory",
	  "Try smaller data, visiting it in order, or prefetching" },
	{ OP_METRIC_L2, 5, OP_METRIC_BACK, "waits for memory",
	  "Try smaller data, visiting it in order, or prefetching" },
	{ OP_METRIC_L1D, 40, OP_METRIC_BACK, "waits for the data cache",
	  "Try working in blocks that fit it, and keeping hot fields together" },
	{ OP_METRIC_DTLB, 15, OP_METRIC_BACK, "waits for address translation",
	  "Try huge pages, or touching fewer pages" },
	{ OP_METRIC_L1I, 20, OP_METRIC_FRONT, "waits for its code",
	  "Try -Os, less inlining, or --format=symbol-order" },
	{ OP_METRIC_ITLB, 15, OP_METRIC_FRONT, "waits for its code's pages",
	  "Try --format=symbol-order, or static linking" },
	{ OP_METRIC_BRANCH, 15, OP_METRIC_BRANCH, "mispredicts branches",
	  "Try sorted data, code without branches, or --format=llvm-sample" },
}, stalls[] = {
	{ OP_METRIC_BACK, 40, OP_METRIC_BACK, "waits for results",
	  "Try shorter chains of dependent loads, divisions and floating-point steps" },
	{ OP_METRIC_FRONT, 30, OP_METRIC_FRONT, "waits for instructions",
	  "Try fewer taken branches and calls, or --format=llvm-sample" },
	{ OP_METRIC_WASTED, 20, OP_METRIC_WASTED, "throws work away",
	  "Try sorted data, or code without branches" },
};

static bool is_below(const struct op_measure *measure, double limit)
{
	return measure->is_bounded && measure->value + measure->margin < limit;
}

/* The one that is surely the most times over its limit, or NULL. */
static const struct cause *worst_of(const struct cause *causes, size_t count,
				    const struct op_figures *figures)
{
	const struct cause *worst = NULL;
	double most = 1;

	for (const struct cause *cause = causes; cause < causes + count; cause++) {
		const struct op_measure *measure = &figures->of[cause->metric];
		double times = (measure->value - measure->margin) / cause->limit;

		if (measure->is_known && times > most &&
		    !is_below(&figures->of[cause->stall], LEAST_STALL)) {
			worst = cause;
			most = times;
		}
	}
	return worst;
}

/* How many of them the core measures; or -1 unless each of those is surely within its limit. */
static int count_ruled_out(const struct cause *causes, size_t count,
			   const struct op_core_kind *kind, const struct op_figures *figures)
{
	int measured = 0;

	for (const struct cause *cause = causes; cause < causes + count; cause++) {
		if (!kind->rows[cause->metric])
			continue;
		if (!is_below(&figures->of[cause->metric], cause->limit))
			return -1;
		measured++;
	}
	return measured;
}

char *op_diagnose(const struct op_core_kind *kind, const struct op_figures *figures)
{
	const struct op_measure *ipc = &figures->of[OP_METRIC_IPC];
	const struct cause *cause = worst_of(misses, ARRAY_SIZE(misses), figures);
	bool has_few_misses = count_ruled_out(misses, ARRAY_SIZE(misses), kind, figures) > 0;

	if (op_percent(figures->samples, kind->total) < HOT)
		return NULL;
	if (cause)
		return op_format("%s: %.0f %s in 1,000 instructions. %s.", cause->finding,
				 figures->of[cause->metric].value,
				 op_metric_names[cause->metric].meaning, cause->advice);
	/* Until misses are ruled out, they may be what it stalls for. */
	if (!has_few_misses)
		return NULL;
	cause = worst_of(stalls, ARRAY_SIZE(stalls), figures);
	if (cause)
		return op_format("%s: %.0f%% of its cycles are %s. %s.", cause->finding,
				 figures->of[cause->metric].value,
				 op_metric_names[cause->metric].meaning, cause->advice);
	if (ipc->is_known && is_below(ipc, LOW_IPC))
		return op_format(
			"is slow with few misses: %.2f instructions a cycle. Look for divisions, barriers, atomics and uncached memory.",
			ipc->value);
	if (ipc->is_known && ipc->value - ipc->margin > LOW_IPC &&
	    count_ruled_out(stalls, ARRAY_SIZE(stalls), kind, figures) >= 0)
		return op_format(
			"runs freely: %.2f instructions a cycle, and few misses. Try doing less work, or SIMD.",
			ipc->value);
	return NULL;
}
