/* SPDX-License-Identifier: GPL-2.0 */
/* The runs on one side of a comparison, and what their spread says of its noise. */
#ifndef OP_RUNS_H
#define OP_RUNS_H

#include "profile/recording.h"

/* More would hardly narrow the noise, and the page holds the costs of each. */
#define OP_MAX_BATCHES 32
/* Fewer degrees of freedom would hide any change at all, so they count as this many. */
#define OP_LEAST_FREEDOM 4

/* Runs that are taken to be independent of all the others. */
struct op_batch {
	/* In op_runs.order. */
	size_t first;
	size_t count;
	/* Its part of the side's runs or seconds. */
	double fraction;
};

struct op_runs {
	/* Of the parts that counted the event: their runs and seconds, and their numbers. */
	double count;
	double seconds;
	uint32_t *order;
	/* Above 0 if batches are made of whole devices. */
	size_t nr_devices;
	/* What the side's costs are divided by. */
	double divisor;
	struct op_batch batches[OP_MAX_BATCHES];
	size_t nr_batches;
	/* How many equal batches they are worth. */
	double worth;
};

/* @events is as in struct op_part. Under OP_PER_AS_NEEDED the divisor is 1. Free runs.order. */
void op_gather_runs(struct op_runs *runs, const struct op_recording *recording, uint32_t events,
		    enum op_per per);

/* Over one side's batches, each of which cost x and has the fraction f. */
struct op_moments {
	double xx;
	double xf;
};

/* The standard deviation of the difference between two sides' @costs, by their batches. */
double op_spread(const struct op_runs runs[2], const struct op_moments moments[2],
		 const double costs[2]);

/* Student's t that is exceeded as seldom as a normal curve exceeds @deviations. */
double op_student(const struct op_runs runs[2], double deviations);

static inline double op_freedom(const struct op_runs runs[2])
{
	return runs[0].worth + runs[1].worth - 2;
}

#endif
