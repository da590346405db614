/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Why code is slow: figures that are made from several events' samples, each with its margin.
 * The profile must have been loaded with options.metrics.
 */
#ifndef OP_METRICS_H
#define OP_METRICS_H

#include "profile/formula.h"
#include "profile/profile.h"

enum op_metric {
	OP_METRIC_IPC,
	/* Misses in 1,000 instructions. */
	OP_METRIC_L1D,
	OP_METRIC_L2,
	OP_METRIC_LLC,
	OP_METRIC_L1I,
	OP_METRIC_DTLB,
	OP_METRIC_ITLB,
	OP_METRIC_BRANCH,
	/* Percentages of the cycles. */
	OP_METRIC_FRONT,
	OP_METRIC_BACK,
	OP_METRIC_WASTED,
	OP_METRIC_USEFUL,
	OP_NR_METRICS
};

static inline bool op_is_share_of_cycles(enum op_metric metric)
{
	return metric >= OP_METRIC_FRONT;
}

struct op_metric_name {
	/* For JSON and for a column; and what it counts. */
	const char *key;
	const char *title;
	const char *meaning;
};

extern const struct op_metric_name op_metric_names[OP_NR_METRICS];

/* A row of formulas.def. */
struct op_metric_row {
	enum op_metric metric;
	const char *cpu_types;
	const char *expression;
	const char *source;
};

/* One kind of core, with one set of events. Samples of different kinds are never added up. */
struct op_core_kind {
	const struct op_profile *profile;
	char *cpu_type;
	/* Such as "ARM Cortex-A53", with one of its CPUs if another kind would read the same. */
	char *title;
	/* The samples of cycles. */
	uint64_t total;
	/* NULL for a metric that it cannot give. */
	const struct op_metric_row *rows[OP_NR_METRICS];
	struct op_formula formulas[OP_NR_METRICS];

	/* The events that the formulas may read. Cycles are the first, and instructions the second. */
	const struct op_event *inputs[OP_MAX_EVENTS];
	size_t nr_inputs;
	/* By group: its input, or -1. */
	int *input_of;
};

struct op_metrics {
	struct op_core_kind *kinds;
	size_t nr_kinds;
};

/* Fails, saying what to record, if the profile gives none. Free @metrics whatever the result. */
int op_find_metrics(struct op_metrics *metrics, const struct op_profile *profile,
		    struct op_error *error);
void op_metrics_free(struct op_metrics *metrics);

#define op_for_each_kind(kind, metrics)                          \
	for (const struct op_core_kind *kind = (metrics)->kinds; \
	     kind < (metrics)->kinds + (metrics)->nr_kinds; kind++)

#define op_for_each_metric(metric, kind)                                  \
	for (enum op_metric metric = 0; metric < OP_NR_METRICS; metric++) \
		if ((kind)->rows[metric])

struct op_measure {
	/* False if there is no formula, or next to no samples to divide by. */
	bool is_bounded;
	/* Its margin is narrow enough for it to be shown. */
	bool is_known;
	double value;
	/* Three standard deviations. */
	double margin;
};

struct op_figures {
	/* Of cycles. */
	uint64_t samples;
	struct op_measure of[OP_NR_METRICS];
};

/* Of the code that has these @counts, one for each of the profile's groups. */
struct op_figures op_work_out(const struct op_core_kind *kind, const uint64_t *counts);

/* verdict.c. What slows that code, and what to try, as a new string; or NULL if that is not sure. */
char *op_diagnose(const struct op_core_kind *kind, const struct op_figures *figures);

#endif
