/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two profiles compared by cost, in events or in time. Shares would mislead: when one
 * function grows, the share of every other falls.
 */
#ifndef OP_COMPARISON_H
#define OP_COMPARISON_H

#include "profile/aggregate.h"
#include "profile/pairing.h"
#include "profile/runs.h"

/* A change is noise unless it exceeds so many standard deviations. */
#define OP_NOISE_DEVIATIONS 3
/* Of a period drawn evenly from half to one and a half times its mean, relative to that mean. */
#define OP_PERIOD_VARIANCE (1.0 / 12)

enum op_diff_view {
	OP_DIFF_FUNCTIONS,
	OP_DIFF_IMAGES,
	OP_DIFF_PROGRAMS,
	OP_DIFF_INCLUSIVE,
	/* Inclusive costs of paths, from the outermost caller in, or from the leaf out. */
	OP_DIFF_TREE,
	OP_DIFF_CALLEES_TREE,
	/* Paths under their programs. Only the item that ends a stack has its cost. */
	OP_DIFF_STACKS,
};

/* In that order, for op_parse_choice(). Those after the first tree have no name. */
extern const char *const op_diff_view_names[];

struct op_cost {
	/* Events, or nanoseconds: in all, or as comparison.per says. */
	double amount;
	uint64_t samples;
	/* See op_trace_squares(). */
	uint64_t squares;
};

struct op_change {
	/* In a tree; otherwise OP_NOT_FOUND, as for a root. */
	uint32_t parent;
	/* Of the pairing. An image's row has no name, and a cut's no image: OP_NOT_FOUND. */
	uint32_t image;
	uint32_t name;
	struct op_cost costs[OP_NR_SIDES];
	/* Sampling alone, or the spread between runs, explains a change up to this. */
	double noise;
	/* One standard deviation of the change, by that spread; 0 with one run a side. */
	double spread;
	/* Whether -i and -e let it be shown. */
	bool listed;
};

struct op_comparison {
	struct op_pairing pairing;
	const struct op_event *events[OP_NR_SIDES];
	bool in_time;
	/* OP_PER_AS_NEEDED here means totals. Per second, idle time is left out. */
	enum op_per per;
	struct op_runs runs[OP_NR_SIDES];
	/* op_student() at OP_NOISE_DEVIATIONS. */
	double student;
	struct op_change total;
	/* The samples that the event's counter took, whether selected or not. */
	double nr_taken[OP_NR_SIDES];
	/* The amount that one interrupt stands for, thinning apart: over a period if throttled. */
	double grains[OP_NR_SIDES];
	/* What turns add to the variance of an amount, for each unit of it. */
	double turn_grains[OP_NR_SIDES];
	/* The old profile's events and then the new one's, in one numbering. */
	struct op_columns columns[OP_NR_SIDES];
	size_t first_new_column;
	/* By column, the amount of one sample; 0 for an event that is not compared. */
	double *units;
};

struct op_changes {
	enum op_diff_view view;
	struct op_change *items;
	size_t count;
	/* Their numbers: largest change first, and in a tree each before its children. */
	uint32_t *order;
	/* With several runs: trace N of a side counts for links[starts[N]] up to links[starts[N + 1]]. */
	uint32_t *links[OP_NR_SIDES];
	size_t *starts[OP_NR_SIDES];
};

/* By enum op_per. */
extern const char *const op_per_names[];

/* Load the profiles with options.keeps_parts. Fails if no event can be compared. */
int op_comparison_init(struct op_comparison *comparison, const struct op_profile *old,
		       const struct op_profile *new, struct op_error *error);
void op_comparison_free(struct op_comparison *comparison);

void op_find_changes(struct op_changes *changes, struct op_comparison *comparison,
		     enum op_diff_view view);
void op_changes_free(struct op_changes *changes);

/* A new array, by change: what one batch of a side's runs adds to its amount. */
double *op_batch_costs(const struct op_comparison *comparison, const struct op_changes *changes,
		       enum op_side side, size_t batch);

static inline bool op_has_spread(const struct op_comparison *comparison)
{
	return comparison->runs[OP_OLD].nr_batches + comparison->runs[OP_NEW].nr_batches > 2;
}

static inline double op_growth(const struct op_change *change)
{
	return change->costs[OP_NEW].amount - change->costs[OP_OLD].amount;
}

/* As a percentage of the old total. */
static inline double op_growth_share(const struct op_comparison *comparison,
				     const struct op_change *change)
{
	return 100 * op_growth(change) / comparison->total.costs[OP_OLD].amount;
}

/* The mean weight that thinning gave to those samples; 1 if there are none. */
static inline double op_thinned_weight(const struct op_cost *cost)
{
	return cost->samples ? (double)cost->squares / cost->samples : 1;
}

/* "grew", "shrank", or "unchanged" if it is within noise. */
const char *op_verdict(const struct op_change *change);
/* The largest change that chance explains, at so many standard deviations. */
double op_noise(const struct op_comparison *comparison, const struct op_change *change,
		double deviations);
/* The deviations at which any of @count changes is as seldom past noise as one usually is. */
double op_deviations_for(size_t count);
/* Each is NULL if the change has none. */
const char *op_change_image(const struct op_comparison *comparison, const struct op_change *change);
const char *op_change_function(const struct op_comparison *comparison,
			       const struct op_change *change);

#endif
