// SPDX-License-Identifier: GPL-2.0
#include "profile/runs.h"

#include <math.h>
#include <stdlib.h>

#include "profile/aggregate.h"

/*
 * One device's runs resemble each other, so a fleet's spread is that between its devices. A few
 * boards are more likely a test bench, with the same ones on both sides.
 */
#define LEAST_DEVICES 5
/* A side that is worth less than one batch more than this has no spread of its own. */
#define SLIGHT 1e-6

static int by_device(const void *context, uint32_t a, uint32_t b)
{
	const struct op_part *parts = context;

	return op_compare(parts[a].labels, parts[b].labels) ?:
		       op_compare(parts[a].date, parts[b].date);
}

static bool is_new_device(const struct op_parts *parts, const uint32_t *order, size_t i)
{
	return !i || parts->items[order[i]].labels != parts->items[order[i - 1]].labels;
}

/* Neighbours in time share a batch, as they too resemble each other. */
static void make_batches(struct op_runs *runs, const struct op_recording *recording, size_t count,
			 enum op_per per)
{
	const struct op_parts *parts = &recording->parts;
	size_t nr_units = runs->nr_devices ?: count, seen = 0;
	double squares = 0;

	runs->nr_batches = nr_units < OP_MAX_BATCHES ? nr_units : OP_MAX_BATCHES;
	for (size_t i = 0; i < count; i++) {
		uint32_t part = runs->order[i];
		struct op_batch *batch;

		seen += !runs->nr_devices || is_new_device(parts, runs->order, i);
		batch = &runs->batches[(uint64_t)(seen - 1) * runs->nr_batches / nr_units];
		if (!batch->count++)
			batch->first = i;
		batch->fraction += per == OP_PER_SECOND ?
					   op_part_ns(recording, part) / 1e9 / runs->seconds :
					   parts->items[part].runs / runs->count;
	}
	for (size_t i = 0; i < runs->nr_batches; i++)
		squares += runs->batches[i].fraction * runs->batches[i].fraction;
	runs->worth = 1 / squares;
}

void op_gather_runs(struct op_runs *runs, const struct op_recording *recording, uint32_t events,
		    enum op_per per)
{
	const struct op_parts *parts = &recording->parts;
	size_t count = 0;

	*runs = (struct op_runs){ .order = op_calloc(parts->count, sizeof(uint32_t)) };
	for (size_t i = 0; i < parts->count; i++) {
		if (!(parts->items[i].events & events))
			continue;
		runs->order[count++] = i;
		runs->count += parts->items[i].runs;
		runs->seconds += op_part_ns(recording, i) / 1e9;
	}
	runs->divisor = per == OP_PER_SECOND ? runs->seconds : per == OP_PER_RUN ? runs->count : 1;
	op_sort_numbers(runs->order, count, by_device, parts->items);
	for (size_t i = 0; i < count; i++)
		runs->nr_devices += is_new_device(parts, runs->order, i);
	if (runs->nr_devices < LEAST_DEVICES)
		runs->nr_devices = 0;
	if (runs->divisor > 0)
		make_batches(runs, recording, count, per);
}

/*
 * The larger of two estimates. One variance for both sides is exact if nothing changed, and
 * serves a side with one run. Each side's own is safer where a small group holds an outlier.
 */
double op_spread(const struct op_runs runs[2], const struct op_moments moments[2],
		 const double costs[2])
{
	double pooled = 0, apart = 0;

	if (op_freedom(runs) < SLIGHT)
		return 0;
	for (size_t side = 0; side < 2; side++) {
		double worth = runs[side].worth, cost = costs[side];
		double residue = fmax(
			moments[side].xx - 2 * cost * moments[side].xf + cost * cost / worth, 0);

		pooled += residue * worth * worth;
		apart += worth - 1 < SLIGHT ? 0 : residue * worth / (worth - 1);
	}
	pooled *= (1 / runs[0].worth + 1 / runs[1].worth) / op_freedom(runs);
	return sqrt(fmax(pooled, apart));
}

/* The chance of |t| beyond @t, for even @freedom: Abramowitz and Stegun, 26.7.4. */
static double student_tails(double t, unsigned int freedom)
{
	double cosine_squared = freedom / (freedom + t * t), term = 1, sum = 1;

	for (unsigned int k = 2; k < freedom; k += 2) {
		term *= cosine_squared * (k - 1) / k;
		sum += term;
	}
	return 1 - t / sqrt(freedom + t * t) * sum;
}

double op_student(const struct op_runs runs[2], double deviations)
{
	unsigned int freedom =
		2 * (unsigned int)(fmax(op_freedom(runs) + SLIGHT, OP_LEAST_FREEDOM) / 2);
	double tails = erfc(deviations / M_SQRT2), low = deviations, high = 1e4;

	while (high - low > 1e-6) {
		double middle = (low + high) / 2;

		*(student_tails(middle, freedom) > tails ? &low : &high) = middle;
	}
	return high;
}
